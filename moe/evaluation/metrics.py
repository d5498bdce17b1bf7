"""Ranks, and the figures that are reported from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

_CUT_OFFS = (1, 10, 100)
_RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% bootstrap interval."""

    value: float
    low: float
    high: float


def ranks(scores: NDArray[np.float32], answers: Sequence[Sequence[int]]) -> NDArray[np.int64]:
    """The rank of each row's best right answer. Ties count against the system."""
    # A query with no right answer misses at every cut-off, even in a small glossary.
    found = np.full(len(answers), max(scores.shape[1], *_CUT_OFFS) + 1)
    for i, (row, right) in enumerate(zip(scores, answers, strict=True)):
        if len(right):
            # "Not below" in place of "at least", so that a NaN score ranks last.
            found[i] = 1 + np.count_nonzero(~(np.delete(row, right) < row[list(right)].max()))
    return found


def summarise(found: NDArray[np.int64], seed: int = 0) -> dict[str, Estimate]:
    """Accuracy at 1, 10 and 100, mean reciprocal rank and median rank."""
    generator = np.random.default_rng(seed)
    resampled = [_figures(generator.choice(found, len(found))) for _ in range(_RESAMPLES)]
    return {
        name: Estimate(value, *np.percentile([r[name] for r in resampled], [2.5, 97.5]).tolist())
        for name, value in _figures(found).items()
    }


def paired_gain(ours: NDArray[Any], theirs: NDArray[Any], seed: int = 0) -> Estimate:
    """The mean difference between two systems' scores on the same queries."""
    gains = ours.astype(float) - theirs
    resampled = np.random.default_rng(seed).choice(gains, (2 * _RESAMPLES, len(gains))).mean(1)
    return Estimate(float(gains.mean()), *np.percentile(resampled, [2.5, 97.5]).tolist())


def _figures(found: NDArray[np.int64]) -> dict[str, float]:
    accuracy = {f"acc@{k}": float(np.mean(found <= k)) for k in _CUT_OFFS}
    return accuracy | {"mrr": float(np.mean(1 / found)), "median rank": float(np.median(found))}
