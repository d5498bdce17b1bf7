"""Writes that either happen whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from moe.errors import MoeError


def check_new_file(path: Path, overwrite: bool) -> None:
    if path.exists() and not path.is_file():
        raise MoeError(f"{path}: is not a plain file; give --out the name of one")
    if path.exists() and not overwrite:
        raise MoeError(f"{path}: already exists; choose another --out or --overwrite")


def write_file(path: Path, chunks: Iterable[bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".partial")
    with partial.open("wb") as file:
        file.writelines(chunks)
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
                path.chmod(scratch.stat().st_mode & 0o666)  # safetensors ignores the umask
                _flush(path)
        old = scratch.with_suffix(".old")
        if target.exists() and overwrite:
            target.rename(old)
        elif target.exists():
            target.rmdir()  # refuses a folder that someone has filled in the meantime
        try:
            scratch.rename(target)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)
        shutil.rmtree(old, ignore_errors=True)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file)
