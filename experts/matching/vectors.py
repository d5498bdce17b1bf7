"""An index's vectors as they are stored: float16 or packed, with a column for each text.

A few queries multiply with [dimension, texts] twice as fast as with its transpose.

A language model's vectors can be so alike that rounding would drown what tells them apart. So
what is packed is a vector's offset from a centre, and the offset's part along the centre is kept
unrounded. A packed column holds the bytes of its codes, of its scales and of that product.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from experts.matching.sparse import Arrays
from experts.quantization.levels import Quantization
from experts.quantization.matrix import PackedMatrix

Stored = NDArray[Any]

CENTRE = "centre"  # its name among an expert's arrays


def _is_packed(stored: Stored) -> bool:
    return bool(stored.dtype == np.uint8)


class Vectors:
    """The stored form of one expert's vectors."""

    def __init__(self, dimension: int, level: Quantization | None) -> None:
        self.dimension = dimension
        self.level = level

    def store(self, vectors: Tensor, arrays: Arrays) -> Stored:
        """From [texts, dimension]. The first vectors to be packed put their centre in `arrays`."""
        if not self.level or not len(vectors):
            return vectors.half().T.contiguous().numpy()
        centre = torch.from_numpy(arrays.setdefault(CENTRE, vectors.mean(0).numpy()))
        offsets = vectors - centre
        return _columns(PackedMatrix.of(offsets, self.level), (offsets @ centre).half()[:, None])

    def convert(self, stored: Stored, source: "Vectors", arrays: Arrays) -> Stored:
        """From the form of `source`. Nothing is rounded again that is at this level already."""
        if not self.level:
            return stored
        if not _is_packed(stored):
            return self.store(torch.from_numpy(stored).T.float(), arrays)
        if source.level == self.level:
            return stored
        offsets, along = source._parts(stored)
        return _columns(PackedMatrix.of(offsets, self.level), along)

    def cosines(self, stored: Stored, arrays: Arrays) -> Callable[[Tensor], Tensor]:
        """[queries, dimension] -> [queries, texts]"""
        if not _is_packed(stored):
            table = torch.from_numpy(stored).float()
            return lambda vectors: vectors @ table
        (offsets, along), centre = self._parts(stored), torch.from_numpy(arrays[CENTRE])
        # Every query reads all of an index, so it is held a byte a value, which is quick to read.
        slabs = [_to_int8(offsets[slab]) for slab in offsets.slabs()]
        steps = torch.cat([step for _, step in slabs])

        def compare(vectors: Tensor) -> Tensor:
            shared = vectors @ centre[:, None]
            share = shared / centre.square().sum().clamp(min=1e-12)
            across = vectors - share * centre
            found = torch.cat([across @ table.float() for table, _ in slabs], 1).mul_(steps)
            return found.addmm_(share, along.T.float()).add_(shared)

        return compare

    def _parts(self, stored: Stored) -> tuple[PackedMatrix, Tensor]:
        assert self.level
        offsets = PackedMatrix(stored.shape[1], self.dimension, self.level, torch.device("cpu"))
        along = torch.empty(stored.shape[1], 1, dtype=torch.float16)
        parts = _bytes(offsets, along)
        found = torch.from_numpy(stored).T.split([part.shape[1] for part in parts], 1)
        for part, content in zip(parts, found, strict=True):
            part.copy_(content)
        return offsets, along


def _to_int8(rows: Tensor) -> tuple[Tensor, Tensor]:
    """int8 [dimension, texts], and the size of each text's step."""
    steps = rows.abs().amax(1).clamp(min=1e-12) / 127
    return (rows / steps[:, None]).round_().to(torch.int8).T.contiguous(), steps


def _bytes(offsets: PackedMatrix, along: Tensor) -> list[Tensor]:
    return [part.data.view(torch.uint8) for part in (offsets.codes, offsets.scales, along)]


def _columns(offsets: PackedMatrix, along: Tensor) -> Stored:
    return torch.cat(_bytes(offsets, along), 1).T.contiguous().numpy()
