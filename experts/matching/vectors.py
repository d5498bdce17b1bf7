"""An index's vectors as they are stored: float16 or packed, with a column for each text.

A few queries multiply with [dimension, texts] twice as fast as with its transpose.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from experts.quantization.levels import Quantization, row_bytes
from experts.quantization.matrix import PackedMatrix

Stored = NDArray[Any]


class Vectors:
    """The stored form of one expert's vectors."""

    def __init__(self, dimension: int, level: Quantization | None) -> None:
        self.dimension = dimension
        self.level = level

    def store(self, vectors: Tensor) -> Stored:
        """From [texts, dimension]."""
        if not self.level or not len(vectors):
            return vectors.half().T.contiguous().numpy()
        return self._columns(PackedMatrix.of(vectors, self.level))

    def convert(self, stored: Stored, source: "Vectors") -> Stored:
        """From the form of `source`. Nothing is rounded again that is already in this one."""
        if stored.dtype == np.uint8:
            assert self.level
            return self._columns(PackedMatrix.of(source._matrix(stored), self.level))
        return self.store(torch.from_numpy(stored).T) if self.level else stored

    def cosines(self, stored: Stored) -> Callable[[Tensor], Tensor]:
        """[queries, dimension] -> [queries, texts]"""
        if stored.dtype == np.uint8:
            return self._matrix(stored)
        table = torch.from_numpy(stored).float()
        return lambda vectors: vectors @ table

    def _columns(self, packed: PackedMatrix) -> Stored:
        parts = [tensor.data.view(torch.uint8) for tensor in (packed.codes, packed.scales)]
        return torch.cat(parts, 1).T.contiguous().numpy()

    def _matrix(self, stored: Stored) -> PackedMatrix:
        if not self.level or len(stored) != row_bytes(self.dimension, self.level):
            raise ValueError("the index is not at its expert's level")
        packed = PackedMatrix(stored.shape[1], self.dimension, self.level, torch.device("cpu"))
        codes, scales = (tensor.data.view(torch.uint8) for tensor in (packed.codes, packed.scales))
        codes[:], scales[:] = torch.from_numpy(stored).T.split([codes.shape[1], scales.shape[1]], 1)
        return packed
