"""Folders that hold one part, such as a segmenter. They are kept as safely as a whole model."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from safetensors import SafetensorError

from experts.errors import ExpertError
from moe.errors import MoeError
from moe.storage.atomic import new_folder
from moe.storage.manifest import check_destination, write_manifest

RETRAIN = "model ({}); train it again"


@contextmanager
def saving(folder: Path, overwrite: bool) -> Iterator[Path]:
    """Write into the folder that this gives."""
    check_destination(folder, overwrite)
    with new_folder(folder, overwrite) as scratch:
        yield scratch
        write_manifest(scratch)


@contextmanager
def loading(folder: Path, advice: str = "folder ({}); make it again") -> Iterator[None]:
    faults = (OSError, ValueError, LookupError, TypeError, RuntimeError, zlib.error)
    try:
        yield
    except (ExpertError, SafetensorError, *faults) as error:
        cause = str(error.__cause__ or error).strip().split("\n")[0]
        raise MoeError(f"{folder}: cannot load this {advice.format(cause)}") from error
