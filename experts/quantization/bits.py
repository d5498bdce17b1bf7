"""Numbers of 4, 5, 6 or 8 bits, packed with no bit to spare.

A number is split into fields whose widths divide a byte, and each field has a plane of its own.
The bytes are handled four at a time as int32, so that unpacking is a few vector operations.
"""

from functools import cache

import torch
from torch import Tensor

_FIELDS = {4: (4,), 5: (4, 1), 6: (4, 2)}
_EVERY_BYTE = 0x01010101


def pack_bits(numbers: Tensor, bits: int) -> Tensor:
    """uint8 [rows, 32 n] -> int32 [rows, bits n]"""
    words = numbers.view(torch.int32)
    if bits == 8:
        return words
    planes, low = [], 0
    for width in _FIELDS[bits]:
        field = ((words >> low) & _mask(width)).unflatten(1, (8 // width, -1))
        planes.append((field << _shifts(width, words.device)).sum(1, dtype=torch.int32))
        low += width
    return torch.cat(planes, 1)


def unpack_bits(words: Tensor, bits: int) -> Tensor:
    """int32 [rows, bits n] -> uint8 [rows, 32 n]"""
    if bits == 8:
        return words.view(torch.uint8)
    widths = _FIELDS[bits]
    planes = words.split([words.shape[1] // bits * width for width in widths], 1)
    numbers, *rest = (
        (plane[:, None] >> _shifts(width, words.device)).bitwise_and_(_mask(width)).flatten(1)
        for plane, width in zip(planes, widths, strict=True)
    )
    for high in rest:
        numbers.add_(high, alpha=1 << widths[0])
    return numbers.view(torch.uint8)


def _mask(width: int) -> int:
    return _EVERY_BYTE * ((1 << width) - 1)


@cache
def _shifts(width: int, device: torch.device) -> Tensor:
    return torch.arange(0, 8, width, dtype=torch.int32, device=device)[:, None]
