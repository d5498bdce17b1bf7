"""Folders that hold one part, such as a segmenter. They are kept as safely as a whole model."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from safetensors import SafetensorError

from moe.errors import MoeError
from moe.storage.atomic import new_folder
from moe.storage.manifest import check_destination, write_manifest


@contextmanager
def saving(folder: Path, overwrite: bool) -> Iterator[Path]:
    """Write into the folder that this gives."""
    check_destination(folder, overwrite)
    with new_folder(folder, overwrite) as scratch:
        yield scratch
        write_manifest(scratch)


@contextmanager
def loading(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        cause = str(error).strip().split("\n")[0]
        raise MoeError(f"{folder}: cannot load this folder ({cause}); make it again") from error
