"""Vectors at a level: a column for each text, with the bytes of its codes, scales and one float."""

from collections.abc import Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from experts.matching.sparse import Floats
from experts.quantization.levels import Quantization
from experts.quantization.matrix import PackedMatrix


def packed(offsets: Floats, along: Floats, level: Quantization) -> NDArray[np.uint8]:
    matrix = PackedMatrix.of(torch.from_numpy(offsets), level)
    return (
        torch.cat(_bytes(matrix, torch.tensor(along[:, 0]).half()[:, None]), 1)
        .T.contiguous()
        .numpy()
    )


def unpacked(
    stored: NDArray[np.uint8], dimension: int, level: Quantization
) -> Iterator[tuple[Floats, Floats]]:
    """What `packed` was given, a slab at a time."""
    offsets = PackedMatrix(stored.shape[1], dimension, level, torch.device("cpu"))
    along = torch.empty(stored.shape[1], 1, dtype=torch.float16)
    parts = _bytes(offsets, along)
    found = torch.from_numpy(stored).T.split([part.shape[1] for part in parts], 1)
    for part, content in zip(parts, found, strict=True):
        part.copy_(content)
    return ((offsets[slab].numpy(), along[slab].float().numpy()) for slab in offsets.slabs())


def _bytes(offsets: PackedMatrix, along: Tensor) -> list[Tensor]:
    return [part.data.view(torch.uint8) for part in (offsets.codes, offsets.scales, along)]
