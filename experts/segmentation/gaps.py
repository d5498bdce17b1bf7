"""Methods that give odds to each gap between two letters, and the splits that follow from them."""

import heapq
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from experts.segmentation.splitter import Alternatives, Split, cut
from experts.text.letters import Hashes, code_points, extended

REACH = 5  # letters seen on each side of a gap
_WORDS_AT_ONCE, _TOGETHER = 1024, 3


@dataclass(frozen=True)
class Letters:
    """Words laid end to end. A gap is known by the letter before it, so each word has one spare."""

    padded: Hashes
    places: NDArray[np.intp]  # of the words' letters in `padded`
    lengths: NDArray[np.int64]
    starts: NDArray[np.int64]  # of each word in `places`
    _hashes: list[Hashes] = field(default_factory=list)  # by length: [first offset, gaps]

    @classmethod
    def of(cls, words: Sequence[str]) -> Letters:
        padding = " " * REACH
        lengths = np.fromiter(map(len, words), np.int64, len(words))
        places = np.arange(lengths.sum()) + REACH * np.repeat(np.arange(len(words)) + 1, lengths)
        padded = code_points(padding + padding.join(words) + padding)
        return cls(padded, places, lengths, lengths.cumsum() - lengths)

    @cached_property
    def inner(self) -> NDArray[np.bool_]:
        """The gaps that are not the end of a word."""
        return np.diff(self.places, append=-1) == 1

    def windows(self, spans: Sequence[tuple[int, int]]) -> list[Hashes]:
        """For each gap, a hash of the letters in each span. Offset 0 is the letter after it."""
        offsets, hashes = np.arange(-REACH, REACH)[:, None], self._hashes
        longest = max(end - start for start, end in spans)
        if len(hashes) < longest:
            near = self.padded[self.places + 1 + offsets]
            own = hashes[-1] if hashes else (offsets + REACH + 1).astype(np.uint64) << np.uint64(32)
            for length in range(len(hashes), longest):
                hashes.append(own := extended(own[: len(near) - length], near[length:]))
        return [hashes[end - start - 1][start + REACH] for start, end in spans]


def boundaries(splits: Sequence[Split]) -> NDArray[np.bool_]:
    """Whether a morpheme ends at each letter."""
    ends = np.fromiter((len(piece) for split in splits for piece in split), np.int64).cumsum()
    return np.bincount(ends - 1) > 0


@dataclass(frozen=True)
class _Odds:
    """The least certain gaps of a word are decided together, and the others each alone."""

    letters: Letters
    log_odds: NDArray[np.float32]
    candidates: NDArray[np.bool_]  # [candidates, letters]: every way to decide the former
    scores: NDArray[np.float64]  # [candidates, words]: their logits
    doubtful: NDArray[np.bool_]  # [letters]


class GapSplitter(ABC):
    @abstractmethod
    def log_odds(self, words: Sequence[str], letters: Letters) -> NDArray[np.float32]:
        """That a morpheme ends at each letter."""

    def costs(self, letters: Letters, candidates: NDArray[np.bool_]) -> NDArray[np.float64] | None:
        """[candidates, words]: what speaks against whole splits, if the method looks at those."""
        return None

    def split(self, words: Sequence[str]) -> list[Split]:
        splits = []
        for odds in self._weighed(words):
            letters = odds.letters
            best = np.repeat(odds.scores.argmax(0), letters.lengths)
            cuts = odds.candidates[best, np.arange(len(best))]
            # One array with a space at each cut and a line break after each word, cut up as text.
            marks = np.where(letters.inner, cuts * ord(" "), ord("\n"))
            both = np.stack([letters.padded[letters.places], marks], 1).astype(np.uint32)
            lines = both[both > 0].tobytes().decode("utf-32-le").split("\n")
            splits += [tuple(line.split(" ")) for line in lines[:-1]]
        return splits

    def alternatives(self, words: Sequence[str], top: int) -> list[Alternatives]:
        from scipy.special import log_softmax

        found: list[Alternatives] = []
        for odds in self._weighed(words):
            chances = log_softmax(odds.scores, axis=0).T.tolist()
            for start, own in zip(odds.letters.starts.tolist(), chances, strict=True):
                found.append(_likeliest(words[len(found)], odds, start, own, top))
        return found

    def _weighed(self, words: Sequence[str]) -> Iterator[_Odds]:
        for start in range(0, len(words), _WORDS_AT_ONCE):
            batch = words[start : start + _WORDS_AT_ONCE]
            letters = Letters.of(batch)
            log_odds = np.where(letters.inner, self.log_odds(batch, letters), np.inf)
            doubts, word = np.abs(log_odds), np.repeat(np.arange(len(batch)), letters.lengths)
            ranks = np.empty_like(word)  # of each gap in its word, from the least certain
            ranks[np.argsort(word - 1 / (2 + doubts))] = np.arange(len(word)) - letters.starts[word]
            patterns = np.arange(1 << _TOGETHER)[:, None]  # a bit for each of the least certain
            flipped = ((patterns >> ranks.clip(0, _TOGETHER)) & 1).astype(bool)
            # A word's end is infinitely certain, which rules out the patterns that overturn it.
            scores = -np.add.reduceat(np.where(flipped, doubts, 0.0), letters.starts, axis=1)
            scores[(patterns >> letters.lengths.clip(0, _TOGETHER)) > 0] = -np.inf
            candidates = (log_odds > 0) ^ (flipped & letters.inner)
            if (costs := self.costs(letters, candidates)) is not None:
                scores = scores - costs
            yield _Odds(letters, log_odds, candidates, scores, ranks < _TOGETHER)


def _likeliest(word: str, odds: _Odds, start: int, chances: list[float], top: int) -> Alternatives:
    """The next best splits take another candidate, or overturn more of the gaps."""
    gaps = slice(start, start + len(word) - 1)
    doubts = np.where(odds.doubtful[gaps], np.inf, np.abs(odds.log_odds[gaps]))
    found = [(-own, row, frozenset[int]()) for row, own in enumerate(chances) if own > -np.inf]
    for gap in np.argsort(doubts)[: min(top - 1, max(0, len(doubts) - _TOGETHER))].tolist():
        more = [(cost + float(doubts[gap]), row, flips | {gap}) for cost, row, flips in found]
        found = heapq.nsmallest(top, found + more)
    surest = -float(np.logaddexp(0, -doubts).sum())
    return [
        (
            cut(
                word,
                [
                    at + 1
                    for at, on in enumerate(odds.candidates[row, gaps].tolist())
                    if on != (at in flips)
                ],
            ),
            math.exp(surest - cost),
        )
        for cost, row, flips in sorted(found)[:top]
    ]
