"""What a backbone would need at each level, and what fits in a given memory."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from experts.context.estimate import Estimator
from experts.errors import ExpertError
from experts.quantization.levels import BITS, Quantization
from moe.errors import MoeError
from moe.evaluation.idle import idle_bytes

TOKENS = (1024, 2048, 4096, 8192, 16384, 32768)
_MOST_TOKENS = 10**9


@dataclass(frozen=True)
class LevelEstimate:
    weights: int
    totals: list[int]  # for each length of text
    longest: int | None  # the most tokens that fit in the given memory


@dataclass(frozen=True)
class MemoryEstimate:
    """Sizes are in bytes, but for `memory`, which is in GB as it was given."""

    backbone: str
    parameters: int
    longest: int  # the text that the model is made for
    cache: str | None  # None for an encoder, which keeps none
    cache_bytes_a_token: int
    idle: int  # a new process, with the libraries and no model
    memory: float | None
    tokens: list[int]
    levels: dict[str, LevelEstimate]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def estimate_memory(
    backbone: str, tokens: Sequence[int], cache: Quantization | None, memory: float | None
) -> MemoryEstimate:
    if not all(1 <= count <= _MOST_TOKENS for count in tokens):
        raise MoeError(f"tokens must be from 1 to {_MOST_TOKENS:,}")
    if memory is not None and not 0 < memory < math.inf:
        raise MoeError(f"memory must be a number of GB above 0, not {memory}")
    try:
        model = Estimator(backbone)
    except ExpertError as error:
        raise MoeError(str(error)) from error
    lengths = list(tokens) or [n for n in TOKENS if n < model.longest] + [model.longest]
    idle = idle_bytes()

    def at(level: Quantization | None) -> LevelEstimate:
        def total(count: int) -> int:
            return sum(model.memory(level, count, cache))

        counts = range(1, model.longest + 1)
        fitting = None if memory is None else bisect_right(counts, memory * 1e9 - idle, key=total)
        return LevelEstimate(model.weights(level), [*map(total, lengths)], fitting)

    return MemoryEstimate(
        backbone,
        model.parameters,
        model.longest,
        (cache or "float16") if model.causal else None,
        model.token_bytes(cache),
        idle,
        memory,
        lengths,
        {level or "float32": at(level) for level in (None, *BITS)},
    )
