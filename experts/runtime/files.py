"""Files that are read only as far as they are used, and stay as they were when opened."""

import json
import mmap
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from weakref import WeakSet

import numpy as np

from experts.matching.sparse import Arrays

Content = mmap.mmap | bytearray

_LEAST_MAPPED = 1 << 20  # bytes
_MOST_MAPPED = 100  # each keeps a file descriptor, of which macOS gives a process 256
_KINDS = {"F": "f", "I": "i", "U": "u"}
_mapped: WeakSet[mmap.mmap] = WeakSet()


def content(path: Path) -> Content:
    """Windows could not replace a model while one of its files is mapped."""
    if os.name == "nt" or path.stat().st_size < _LEAST_MAPPED or len(_mapped) >= _MOST_MAPPED:
        return bytearray(path.read_bytes())
    with path.open("rb") as file:
        _mapped.add(found := mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    return found


def arrays_in(stored: Content) -> Arrays:
    """Views of a safetensors file. Its own library gives numpy only copies."""
    start, arrays = 8 + int.from_bytes(stored[:8], "little"), {}
    header = json.loads(stored[8:start])
    header.pop("__metadata__", None)
    for name, own in header.items():
        kind, (first, end) = own["dtype"], own["data_offsets"]
        dtype = np.dtype("?" if kind == "BOOL" else f"<{_KINDS[kind[0]]}{int(kind[1:]) // 8}")
        flat = np.frombuffer(stored, dtype, (end - first) // dtype.itemsize, start + first)
        arrays[name] = flat.reshape(own["shape"])
    return arrays


class Snapshot(dict[str, Content]):
    """A folder's files by name."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()
        self._stamps = self._stamped()
        super().__init__({name: content(folder / name) for name in self._stamps})

    def _stamped(self) -> dict[str, tuple[int, int]]:
        found = ((path, path.stat()) for path in self._folder.rglob("*") if path.is_file())
        return {
            path.relative_to(self._folder).as_posix(): (stat.st_ino, stat.st_mtime_ns)
            for path, stat in found
        }

    @contextmanager
    def as_folder(self) -> Iterator[Path]:
        """The folder itself, or a copy of what it held if it was replaced or moved since."""
        if self._stamped() == self._stamps:
            yield self._folder
            return
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            for name, own in self.items():
                (path := Path(scratch, name)).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(own)
            yield Path(scratch)
