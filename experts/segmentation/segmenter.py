"""Morphemes of known and new words."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from experts.segmentation.boundaries import cut_words, fit_boundaries
from experts.segmentation.marks import Split


class Segmenter:
    """Gives a marked word its own split, and any other word the classifier's."""

    def __init__(
        self, exceptions: Mapping[str, Sequence[str]], weights: NDArray[np.float32]
    ) -> None:
        self.exceptions = exceptions
        self.weights = weights

    @classmethod
    def learn(cls, splits: Mapping[str, Split]) -> "Segmenter":
        """Only the marked words that the classifier gets wrong need to be remembered."""
        weights = fit_boundaries(list(splits.values()))
        guesses = cut_words(list(splits), weights)
        wrong = (w for w, guess in zip(splits, guesses, strict=True) if guess != splits[w])
        return cls({word: splits[word] for word in wrong}, weights)

    def split(self, words: Sequence[str]) -> list[Split]:
        """The morphemes of normalised words."""
        guesses = cut_words(words, self.weights)
        return [
            tuple(self.exceptions.get(w, guess)) for w, guess in zip(words, guesses, strict=True)
        ]
