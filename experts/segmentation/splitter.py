"""What every method of segmentation offers."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any, Protocol

from numpy.typing import NDArray

Split = tuple[str, ...]
Alternatives = list[tuple[Split, float]]  # likeliest first
Weights = dict[str, NDArray[Any]]

LONGEST_WORD = 64  # a longer run of letters is no word, and stays whole


class Splitter(Protocol):
    """Its words are normalised, and have from two to `LONGEST_WORD` letters."""

    def split(self, words: Sequence[str]) -> list[Split]: ...

    def alternatives(self, words: Sequence[str], top: int) -> list[Alternatives]: ...


def cuts_of(split: Split) -> list[int]:
    """How many letters stand before each boundary."""
    return list(accumulate(map(len, split[:-1])))


def cut(word: str, cuts: Iterable[int]) -> Split:
    return tuple([word[start:end] for start, end in pairwise((0, *cuts, len(word)))])
