"""An index's arrays in a safetensors file, compressed without loss if that is asked for."""

import zlib
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from experts.matching.sparse import Arrays
from experts.runtime.files import arrays_in, content

_MARK = ":zlib:"  # between an array's name and its type


def save_arrays(arrays: Arrays, path: Path, compress: bool) -> None:
    """Only flat arrays are compressed. The others are vectors, which would not shrink."""
    stored: Arrays = {}
    for name, array in arrays.items():
        if not compress or array.ndim != 1:
            stored[name] = array
            continue
        # Postings ascend, so their differences are small, and like bytes compress best together.
        steps = np.diff(array, prepend=array.dtype.type(0)) if array.dtype.kind == "i" else array
        planes = np.frombuffer(steps.tobytes(), np.uint8).reshape(-1, array.itemsize).T
        packed = zlib.compress(planes.tobytes())
        stored[f"{name}{_MARK}{array.dtype.name}"] = np.frombuffer(packed, np.uint8)
    save_file(stored, path)


def load_arrays(path: Path) -> Arrays:
    arrays: Arrays = {}
    for key, array in arrays_in(content(path)).items():
        name, compressed, kind = key.partition(_MARK)
        if compressed:
            dtype = np.dtype(kind)
            planes = np.frombuffer(zlib.decompress(array.data), np.uint8).reshape(
                dtype.itemsize, -1
            )
            steps = np.stack(list(planes), 1).view(dtype).ravel()
            array = steps.cumsum(dtype=dtype) if dtype.kind == "i" else steps
        arrays[name] = array
    return arrays
