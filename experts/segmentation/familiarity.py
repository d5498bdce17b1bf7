"""How strange a split is: its morphemes, and their pairs and triples, that no marked word has."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from experts.segmentation.gaps import Letters
from experts.text.letters import Hashes, extended, slots

_COSTS = (1.5, 0.8, 0.5)  # in log-odds, of each unseen morpheme, pair and triple
_SLOTS_A_LETTER = 32
_BASE = 0x100000001B3
_EDGE = np.uint64(1)  # stands for the start and the end of a word


class Familiarity:
    def __init__(self, letters: Letters, cuts: NDArray[np.bool_]) -> None:
        self._seen = np.zeros(_SLOTS_A_LETTER * len(cuts) + 1024, bool)
        for _, hashes, _ in _ngrams(letters, cuts[None]):
            self._seen[slots(hashes, len(self._seen))] = True

    def costs(self, letters: Letters, cuts: NDArray[np.bool_]) -> NDArray[np.float64]:
        """`cuts` is [candidates, letters], and the result [candidates, words]."""
        total = np.zeros(len(cuts) * len(letters.lengths))
        for cost, hashes, words in _ngrams(letters, cuts):
            unseen = ~self._seen[slots(hashes, len(self._seen))]
            total += cost * np.bincount(words, unseen, len(total))
        return total.reshape(len(cuts), -1)


def _ngrams(
    letters: Letters, cuts: NDArray[np.bool_]
) -> Sequence[tuple[float, Hashes, NDArray[np.int64]]]:
    """Each kind's cost, its hashes, and the word of each, counted through all candidates."""
    # A polynomial hash, since that of any stretch of letters follows from two running sums.
    powers, inverses = (
        np.full(cuts.shape[1], base, np.uint64).cumprod() for base in (_BASE, pow(_BASE, -1, 2**64))
    )
    sums = np.append(np.uint64(0), (letters.padded[letters.places] * powers).cumsum())
    ends = np.flatnonzero(cuts) % cuts.shape[1]
    starts = (np.append(-1, ends[:-1]) + 1) % cuts.shape[1]
    own = extended((sums[ends + 1] - sums[starts]) * inverses[starts], _EDGE)
    last = ~letters.inner[ends]
    words = last.cumsum() - last
    pairs = extended(extended(np.where(np.roll(last, 1), _EDGE, np.roll(own, 1)), _EDGE), own)
    after = np.where(last, _EDGE, np.roll(own, -1))
    return [
        (_COSTS[0], own, words),
        (_COSTS[1], pairs, words),
        (_COSTS[1], extended(own[last], ~_EDGE), words[last]),
        (_COSTS[2], extended(pairs, after), words),
    ]
