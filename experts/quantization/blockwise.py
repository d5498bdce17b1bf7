"""Rounding blocks of weights to a level's codebook, and reading them back.

bitsandbytes does the rounding. Reading is a table lookup in torch, which on a CPU is as fast as
bitsandbytes' own and spares a process that only answers the seconds that importing it takes.
"""

from functools import cache

import torch
from torch import Tensor

from experts.quantization.bits import pack_bits, unpack_bits
from experts.quantization.levels import BITS, BLOCK, Quantization

_NF4_QUANTILE = 0.9677083  # of the largest value, from Dettmers et al. (2023)
_BEND = 0.3  # the cubic share of a codebook: weights crowd around zero, so the values do too
_STRETCHES = (0.0, -0.5, 0.5, 1.0)  # of the codebook, in steps between its values


def codebook(level: Quantization) -> Tensor:
    """The ascending values of a level. They include 0 and 1. Saved models depend on them."""
    if level == "q4":
        above, below = (torch.special.ndtri(torch.linspace(0.5, _NF4_QUANTILE, n)) for n in (9, 8))
        return torch.as_tensor(torch.cat([-below[1:].flip(0), above]) / above[-1])
    half = 2 ** (BITS[level] - 1)
    even = torch.arange(1 - half, half + 1) / half
    return even * (1 - _BEND + _BEND * even**2)


@torch.no_grad()
def encode(rows: Tensor, level: Quantization, search: bool = True) -> tuple[Tensor, Tensor]:
    """[rows, columns] -> packed codes, and float16 scales [rows, blocks].

    `search` tries several scales for each block, which takes some 5% off the error.
    """
    from bitsandbytes.functional import quantize_blockwise

    bits = BITS[level]
    padded = torch.nn.functional.pad(rows.float(), (0, -rows.shape[1] % BLOCK))
    weights = padded.reshape(-1, BLOCK)
    # Only the positive side of a codebook reaches 1, so each block's peak is turned to that side.
    upright = weights * torch.where(weights.amax(1) < -weights.amin(1), -1, 1)[:, None]
    trials = []
    for stretch in _STRETCHES if search else _STRETCHES[:1]:
        spread, _ = quantize_blockwise(
            upright, _spread_codebook(level, stretch, rows.device), blocksize=BLOCK
        )
        numbers = spread >> (8 - bits)
        values = _look_up(numbers, level)
        fit, size = (values * weights).sum(1), values.square().sum(1).clamp(min=1e-12)
        scales = (fit / size).half()  # least squares
        errors = values.mul_(scales[:, None]).sub_(weights).square_().sum(1)
        trials.append((numbers, scales, errors))
    numbers, scales, errors = map(torch.stack, zip(*trials, strict=True))
    best = errors.min(0).indices, torch.arange(len(weights), device=rows.device)
    return pack_bits(numbers[best].view(len(rows), -1), bits), scales[best].view(len(rows), -1)


def decode(codes: Tensor, scales: Tensor, level: Quantization, columns: int) -> Tensor:
    """float32 [rows, columns]"""
    values = _look_up(unpack_bits(codes, BITS[level]), level)
    values.view(*scales.shape, BLOCK).mul_(scales.float()[..., None])
    return values[:, :columns]


def _look_up(numbers: Tensor, level: Quantization) -> Tensor:
    table = _pairs(level, numbers.device).expand(len(numbers), -1)
    return table.gather(1, numbers.view(torch.uint16).long()).view(torch.float32)


@cache
def _pairs(level: Quantization, device: torch.device) -> Tensor:
    """The two values of any two neighbouring bytes, as one int64: this halves the lookups."""
    values = torch.zeros(256)
    values[: 2 ** BITS[level]] = codebook(level)
    return torch.cartesian_prod(values, values).flip(1).view(torch.int64).flatten().to(device)


@cache
def _spread_codebook(level: Quantization, stretch: float, device: torch.device) -> Tensor:
    """bitsandbytes' kernels search 256 values, so a shorter codebook repeats each of its own."""
    values = codebook(level)
    stretched = values * (1 + stretch * 2 / len(values))
    return stretched.repeat_interleave(256 // len(values)).to(device)
