"""A matrix that stays packed, and is unpacked a slab of rows at a time to be used."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from experts.errors import ExpertError
from experts.quantization.blockwise import decode, encode
from experts.quantization.levels import BITS, BLOCK, Quantization, blocks

SLAB = 1 << 18  # weights that a CPU unpacks at once, so that they stay in its cache
_SLAB_ON_ACCELERATOR = 1 << 25


class PackedMatrix(nn.Module):
    """Both tensors are integers, so that casting a model to another precision leaves them alone."""

    def __init__(self, rows: int, columns: int, level: Quantization, device: torch.device) -> None:
        super().__init__()
        self.shape = (rows, columns)
        self.level = level
        words = blocks(columns) * BLOCK * BITS[level] // 32
        codes = torch.empty(rows, words, dtype=torch.int32, device=device)
        scales = torch.empty(rows, blocks(columns), dtype=torch.int16, device=device)
        self.codes = nn.Parameter(codes, requires_grad=False)
        self.scales = nn.Parameter(scales, requires_grad=False)  # the bits of float16

    @classmethod
    def of(
        cls,
        source: Tensor | PackedMatrix,
        level: Quantization,
        device: torch.device | None = None,
    ) -> PackedMatrix:
        """On the meta device, the result has its shape and no content."""
        if isinstance(source, PackedMatrix) and source.level == level:
            return source
        packed = cls(source.shape[0], source.shape[1], level, device or source.device)
        for slab in () if packed.codes.is_meta else packed.slabs():
            packed.write(slab, source[slab].to(packed.device))
            if not packed.scales[slab].view(torch.float16).isfinite().all():
                raise ExpertError("weights that are NaN or beyond ±65,504 cannot be quantized")
        return packed

    @property
    def device(self) -> torch.device:
        return self.codes.device

    def write(self, rows: slice, values: Tensor, search: bool = True) -> None:
        codes, scales = encode(values, self.level, search)
        self.codes[rows], self.scales[rows] = codes, scales.view(torch.int16)

    def __getitem__(self, rows: slice | Tensor) -> Tensor:
        scales = self.scales[rows].view(torch.float16)
        return decode(self.codes[rows], scales, self.level, self.shape[1])

    def select(self, rows: Tensor) -> PackedMatrix:
        """Some of the rows, still packed."""
        kept = PackedMatrix(len(rows), self.shape[1], self.level, self.device)
        kept.codes[:], kept.scales[:] = self.codes[rows], self.scales[rows]
        return kept

    def forward(self, inputs: Tensor) -> Tensor:
        """`inputs @ matrix.T`"""
        product: Tensor = _Product.apply(inputs, self)
        return product

    def slabs(self) -> Iterator[slice]:
        budget = SLAB if self.device.type == "cpu" else _SLAB_ON_ACCELERATOR
        rows, columns = self.shape
        size = -(-rows // -(-rows * columns // budget))
        return (slice(start, start + size) for start in range(0, rows, size))


class _Product(torch.autograd.Function):
    """Unpacks again for the backward pass, where autograd would keep every layer unpacked."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, matrix: PackedMatrix) -> Tensor:
        context.matrix = matrix
        parts = [inputs @ matrix[slab].to(inputs.dtype).T for slab in matrix.slabs()]
        return parts[0] if len(parts) == 1 else torch.cat(parts, -1)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        matrix = context.matrix
        parts = (gradient[..., s] @ matrix[s].to(gradient.dtype) for s in matrix.slabs())
        return sum(parts, next(parts)), None
