"""Many words as one array of code points, and hashes of their letters."""

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def code_points(text: str) -> Hashes:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.uint64)


def extended(hashes: Hashes, letters: Hashes | np.uint64) -> Hashes:
    """The hashes of strings that are one letter longer. Saved weights depend on this function."""
    return (hashes ^ letters) * _MULTIPLIER


def slots(hashes: Hashes, count: int) -> NDArray[np.int32]:
    """A number under `count`, from the high bits, which are the well-mixed ones."""
    high = np.uint64(32)
    return ((hashes >> high) * np.uint64(count) >> high).astype(np.int32)
