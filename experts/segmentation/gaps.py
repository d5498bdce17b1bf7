"""Methods that give odds to each gap between two letters, and the splits that follow from them."""

import heapq
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_expit

from experts.segmentation.splitter import Alternatives, Split, Weights, cut
from experts.text.letters import Hashes, code_points, extended

REACH = 5  # letters seen on each side of a gap
_WORDS_AT_ONCE = 2048


@dataclass(frozen=True)
class Letters:
    """Words laid end to end. A gap is known by the letter before it, so each word has one spare."""

    padded: Hashes
    places: NDArray[np.intp]  # of the words' letters in `padded`
    lengths: NDArray[np.int64]
    starts: NDArray[np.int64]  # of each word in `places`

    @classmethod
    def of(cls, words: Sequence[str]) -> "Letters":
        padding = " " * REACH
        lengths = np.fromiter(map(len, words), np.int64, len(words))
        places = np.arange(lengths.sum()) + REACH * np.repeat(np.arange(len(words)) + 1, lengths)
        padded = code_points(padding + padding.join(words) + padding)
        return cls(padded, places, lengths, lengths.cumsum() - lengths)

    @property
    def inner(self) -> NDArray[np.bool_]:
        """The gaps that are not the end of a word."""
        return np.diff(self.places, append=-1) == 1

    def windows(self, spans: Sequence[tuple[int, int]]) -> list[Hashes]:
        """For each gap, a hash of the letters in each span. Offset 0 is the letter after it."""
        near = {offset: self.padded[self.places + 1 + offset] for offset in range(-REACH, REACH)}
        hashes: dict[tuple[int, int], Hashes] = {}
        for start, end in spans:
            own = np.full(1, (start + REACH + 1) << 32, np.uint64)
            for offset in range(start, end):
                if (start, offset + 1) not in hashes:
                    hashes[start, offset + 1] = extended(own, near[offset])
                own = hashes[start, offset + 1]
        return [hashes[span] for span in spans]


def boundaries(splits: Sequence[Split]) -> NDArray[np.bool_]:
    """Whether a morpheme ends at each letter."""
    ends = np.fromiter((len(piece) for split in splits for piece in split), np.int64).cumsum()
    return np.bincount(ends - 1) > 0


class GapSplitter(ABC):
    weights: Weights

    @abstractmethod
    def log_odds(self, words: Sequence[str], letters: Letters) -> NDArray[np.float32]:
        """That a morpheme ends at each letter."""

    def split(self, words: Sequence[str]) -> list[Split]:
        splits = []
        for start in range(0, len(words), _WORDS_AT_ONCE):
            batch = words[start : start + _WORDS_AT_ONCE]
            letters = Letters.of(batch)
            # One array with a space at each cut and a line break after each word, cut up as text.
            marks = np.where(letters.inner, (self.log_odds(batch, letters) > 0) * 32, 10)
            both = np.stack([letters.padded[letters.places], marks], 1).astype(np.uint32)
            lines = both[both > 0].tobytes().decode("utf-32-le").split("\n")
            splits += [tuple(line.split(" ")) for line in lines[:-1]]
        return splits

    def alternatives(self, words: Sequence[str], top: int) -> list[Alternatives]:
        found = []
        for start in range(0, len(words), _WORDS_AT_ONCE):
            batch = words[start : start + _WORDS_AT_ONCE]
            letters = Letters.of(batch)
            odds = np.split(self.log_odds(batch, letters), letters.starts[1:])
            found += [_likeliest(w, own[:-1], top) for w, own in zip(batch, odds, strict=True)]
        return found


def _likeliest(word: str, log_odds: NDArray[np.float32], top: int) -> Alternatives:
    """The gaps are independent, so the next best splits overturn the least certain ones."""
    doubts, best = np.abs(log_odds), {*(np.flatnonzero(log_odds > 0) + 1).tolist()}
    changes: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
    for gap in np.argsort(doubts)[: top - 1].tolist():
        more = [(cost + float(doubts[gap]), (*gaps, gap + 1)) for cost, gaps in changes]
        changes = heapq.nsmallest(top, changes + more)
    surest = float(log_expit(doubts).sum())
    return [(cut(word, sorted(best ^ {*gaps})), float(np.exp(surest - c))) for c, gaps in changes]
