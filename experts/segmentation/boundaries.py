"""A linear classifier of the gaps between letters, from the letters around each gap."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from experts.segmentation.marks import Split

_BITS = 19
_REACH, _WIDEST = 5, 6  # letters seen on each side of a gap; letters in one feature
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def fit_boundaries(splits: Sequence[Split]) -> NDArray[np.float32]:
    """The weights of a support vector classifier on hashed letter n-grams."""
    from scipy.sparse import csr_array
    from sklearn.svm import LinearSVC

    labels = np.array(
        [
            gap in cuts
            for split in splits
            for cuts in [set(accumulate(map(len, split)))]
            for gap in range(1, max(cuts))
        ]
    )
    if labels.all() or not labels.any():
        return np.full(1 << _BITS, 1 if labels.any() else -1, np.float32)
    features = _features(["".join(split) for split in splits])
    starts = np.arange(0, features.size + 1, features.shape[1], dtype=np.int32)
    matrix = csr_array(
        (np.ones(features.size), features.ravel(), starts), shape=(len(features), 1 << _BITS)
    )
    matrix.sum_duplicates()
    classifier = LinearSVC(C=0.1, tol=0.1, dual=True, fit_intercept=False, random_state=0)
    return np.asarray(classifier.fit(matrix, labels).coef_[0], np.float32)


def cut_words(words: Sequence[str], weights: NDArray[np.float32]) -> list[Split]:
    """Split each word at the gaps that the classifier takes for boundaries."""
    boundary = iter((weights[_features(words)].sum(1) > 0).tolist())
    cuts = ([0, *(gap for gap in range(1, len(w)) if next(boundary)), len(w)] for w in words)
    return [
        tuple(word[start:end] for start, end in pairwise(at))
        for word, at in zip(words, cuts, strict=True)
    ]


def _features(words: Sequence[str]) -> NDArray[np.int32]:
    """[gaps, features]: a hash of each n-gram near a gap, together with its offset."""
    padding = " " * _REACH
    text = padding + padding.join(words) + padding
    letters = np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.uint64)
    inside = letters != ord(" ")
    gaps = np.flatnonzero(inside[1:] & inside[:-1]) + 1
    columns = []
    for start in range(-_REACH, _REACH):
        hashed = np.full(len(gaps), (start + _REACH + 1) << 32, np.uint64)
        for offset in range(start, min(start + _WIDEST, _REACH)):
            hashed = (hashed ^ letters[gaps + offset]) * _MULTIPLIER
            columns.append((hashed >> np.uint64(64 - _BITS)).astype(np.int32))
    return np.stack(columns, 1)
