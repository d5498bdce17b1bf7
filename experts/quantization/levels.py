"""The levels of quantization, and the room that each takes."""

from typing import Literal

Quantization = Literal["q4", "q5", "q6", "q8"]

BITS: dict[Quantization, int] = {"q8": 8, "q6": 6, "q5": 5, "q4": 4}
BLOCK = 64  # neighbours in a row that share one 16-bit scale
_NAMES: dict[str, Quantization] = {"int8": "q8", "nf4": "q4", **{str(q): q for q in BITS}}


def parse_level(name: object) -> Quantization:
    if (level := _NAMES.get(str(name).lower())) is None:
        raise ValueError(f"'{name}' is no level of quantization; choose q4, q5, q6 or q8")
    return level


def blocks(columns: int) -> int:
    return -(-columns // BLOCK)


def row_bytes(columns: int, level: Quantization) -> int:
    return blocks(columns) * (BLOCK * BITS[level] // 8 + 2)
