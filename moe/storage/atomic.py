"""Writes that either happen whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def write_file(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".partial")
    partial.write_bytes(content)
    _flush(partial)
    partial.replace(path)


@contextmanager
def new_folder(target: Path, overwrite: bool) -> Iterator[Path]:
    """A scratch folder beside `target`, which takes its place once the block has succeeded."""
    target = target.resolve()
    scratch = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")
    scratch.mkdir(parents=True)
    try:
        yield scratch
        for path in scratch.rglob("*"):
            if path.is_file():
                _flush(path)
        old = scratch.with_suffix(".old")
        if target.exists():
            # `rmdir` refuses a folder that someone has filled in the meantime.
            target.rename(old) if overwrite else target.rmdir()
        scratch.rename(target)
        shutil.rmtree(old, ignore_errors=True)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file)
