"""Long texts as numbers. Most tokens are repeats, so each distinct one is normalised only once."""

from collections import defaultdict
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from experts.text.normalisation import WORD, normalise

LINE_END = -1
_APART = "|"  # no part of a word, and left alone by normalisation
_FIRST_IDEOGRAPH = "\u2e80"


class Numbering:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        self._tokens: dict[str, tuple[int, ...]] = {_APART: (LINE_END,)}

    @property
    def words(self) -> list[str]:
        """In the order of their numbers."""
        return list(self._numbers)

    def add(self, text: str) -> NDArray[np.int32]:
        """The number of each word of the text, and `LINE_END` at each line break."""
        tokens = text.replace(_APART, " ").replace("\n", f" {_APART} ").split()
        known, number = self._tokens, self._numbers.__getitem__
        new = [token for token in dict.fromkeys(tokens) if token not in known]
        for token, own in zip(new, normalise(_APART.join(new)).split(_APART), strict=False):
            plain = own.isalpha() and (own.isascii() or max(own) < _FIRST_IDEOGRAPH)
            known[token] = (number(own),) if plain else tuple(map(number, WORD.findall(own)))
        return np.fromiter(chain.from_iterable(map(known.__getitem__, tokens)), np.int32)
