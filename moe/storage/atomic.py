"""Writes that either happen whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from moe.errors import MoeError


def check_new_file(path: Path, overwrite: bool) -> None:
    if path.exists() and not path.is_file():
        raise MoeError(f"{path}: is not a plain file; give the name of one")
    if path.exists() and not overwrite:
        raise MoeError(f"{path}: already exists; choose another name, or --overwrite")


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
        restore(target)
        shutil.rmtree(old := _set_aside(target), ignore_errors=True)
        if target.exists() and overwrite:
            target.rename(old)
        elif target.exists():
            target.rmdir()  # refuses a folder that someone has filled in the meantime
        try:
            scratch.rename(target)
        finally:
            restore(target)
        with suppress(OSError):  # so that what is half removed is never put back
            old.rename(scratch)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def restore(target: Path) -> None:
    """Put back a folder that was set aside by a process that did not live to replace it."""
    if not target.exists() and (old := _set_aside(target.resolve())).is_dir():
        old.rename(target.resolve())


def _set_aside(target: Path) -> Path:
    return target.with_name(f".{target.name}.replaced")


def _flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file)
