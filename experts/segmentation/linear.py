"""A support vector classifier of gaps, on hashed letter n-grams. It learns in a second or two."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from experts.segmentation.gaps import REACH, GapSplitter, Letters, boundaries
from experts.segmentation.splitter import Split, Weights
from experts.text.letters import slots

_SLOTS, _WIDEST = 1 << 19, 6
_SPANS = [
    (start, end)
    for start in range(-REACH, REACH)
    for end in range(start + 1, min(start + _WIDEST, REACH) + 1)
]
_ODDS_A_MARGIN = 4.7  # Platt's scale, as fitted on development words of the physics dictionary


class LinearSplitter(GapSplitter):
    def __init__(self, weights: Weights, known: Mapping[str, str]) -> None:
        self.weights = weights

    @staticmethod
    def fit(splits: Mapping[str, Split], seed: int) -> Weights:
        from scipy.sparse import csr_array
        from sklearn.svm import LinearSVC

        letters = Letters.of(list(splits))
        labels = boundaries(list(splits.values()))[letters.inner]
        if labels.all() or not labels.any():
            return {"margins": np.full(_SLOTS, 1 if labels.any() else -1, np.float32)}
        features = np.stack([slots(own, _SLOTS) for own in letters.windows(_SPANS)], 1)[
            letters.inner
        ]
        starts = np.arange(0, features.size + 1, len(_SPANS), dtype=np.int32)
        matrix = csr_array(
            (np.ones(features.size), features.ravel(), starts), (len(labels), _SLOTS)
        )
        matrix.sum_duplicates()
        classifier = LinearSVC(C=0.1, tol=0.1, dual=True, fit_intercept=False, random_state=0)
        return {"margins": np.asarray(classifier.fit(matrix, labels).coef_[0], np.float32)}

    def log_odds(self, words: Sequence[str], letters: Letters) -> NDArray[np.float32]:
        numbers = slots(np.array(letters.windows(_SPANS)), _SLOTS)
        return np.asarray(self.weights["margins"][numbers].sum(0) * _ODDS_A_MARGIN)
