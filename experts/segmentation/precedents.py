"""What the marked words say about a gap of another word."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from experts.segmentation.gaps import REACH, Letters, boundaries
from experts.segmentation.splitter import Split
from experts.text.letters import slots

_SPANS = [(-a, b) for a in range(REACH + 1) for b in range(REACH + 1) if a + b >= 3]
_SLOTS_A_LETTER, _KEY = 16, 16  # letters by which the marked words are sorted
FEATURES = 2 * len(_SPANS) + 12


class Precedents:
    """Two kinds of evidence, neither of which has anything to train.

    For each window of letters around the gap: how often the marked words cut there. For the two
    marked words nearest in spelling from the start, and the two from the end: whether they do.
    """

    def __init__(self, splits: Mapping[str, Split]) -> None:
        words = list(splits)
        self.letters, self.cuts = Letters.of(words), boundaries(list(splits.values()))
        self._size = _SLOTS_A_LETTER * len(self.cuts) + 1024
        numbers = self._slots(Letters.of(words))  # a copy, so that its hashes are not kept
        seen = np.bincount(numbers.ravel(), minlength=self._size)
        cut = np.bincount(numbers[self.cuts].ravel(), minlength=self._size)
        # Side by side, so that one read from memory brings both.
        self._counts = np.stack([seen, cut], 1).astype(np.float32).view(np.complex64)[:, 0]
        self._sorted = []
        for keys in _keys(words):
            order = np.argsort(keys, kind="stable")
            self._sorted.append((keys[order], order, order.argsort()))

    def features(self, words: Sequence[str], letters: Letters, own: bool) -> NDArray[np.float32]:
        """[letters, FEATURES]. With `own` they are the marked words, each left out in turn."""
        counts = self._counts[self._slots(letters)]
        seen, cut = counts.real, counts.imag
        if own:
            seen, cut = seen - 1, cut - self.cuts[:, None]
        found = np.empty((len(counts), FEATURES), np.float32)
        found[:, : len(_SPANS)] = (2 * cut - seen) / (seen + 0.5)
        found[:, len(_SPANS) : 2 * len(_SPANS)] = np.log(seen + 1) / 4
        found[:, 2 * len(_SPANS) :] = self._neighbours(words, letters, own).T
        return found

    def _slots(self, letters: Letters) -> NDArray[np.int32]:
        return np.stack([slots(hashes, self._size) for hashes in letters.windows(_SPANS)], 1)

    def _neighbours(self, words: Sequence[str], letters: Letters, own: bool) -> NDArray[np.float64]:
        word = np.repeat(np.arange(len(words)), letters.lengths)
        before = np.arange(len(word)) - letters.starts[word] + 1  # letters before each gap
        columns = []
        for backward, (asked, (keys, order, ranks)) in enumerate(
            zip(_keys(words), self._sorted, strict=True)
        ):
            at = ranks if own else np.searchsorted(keys, asked)
            near = np.stack([at - 1, at + own])  # [2, words]
            inside, near = (near >= 0) & (near < len(keys)), near.clip(0, len(keys) - 1)
            theirs, ours = keys[near][..., None].view(np.uint32), asked[:, None].view(np.uint32)
            shared = ((theirs == ours) & (ours > 0)).cumprod(2, np.int8).sum(2) * inside
            closer_first = np.argsort(-shared, axis=0, kind="stable")
            shared = np.take_along_axis(shared, closer_first, 0)[:, word]
            other = order[np.take_along_axis(near, closer_first, 0)][:, word]
            depth = letters.lengths[word] - before if backward else before
            place = self.letters.lengths[other] - depth if backward else depth
            vote = 2 * self.cuts.take(self.letters.starts[other] + place - 1, mode="clip") - 1
            vote *= (depth <= shared) & letters.inner
            columns += [
                vote,
                vote * (shared - depth).clip(0, 4) / 4,
                vote * shared.clip(0, 10) / 10,
            ]
        return np.concatenate(columns)


def _keys(words: Sequence[str]) -> list[NDArray[np.str_]]:
    return [np.array(own, f"U{_KEY}") for own in (words, [word[::-1] for word in words])]
