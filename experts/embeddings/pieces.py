"""The numbered pieces of words, as a matrix [words, slots]. Hashing needs no vocabulary."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray
from scipy.sparse import csr_array

from experts.text.letters import code_points, extended, slots

LETTER_SLOTS = 2048  # no two Latin, Greek, Cyrillic, Hebrew or Arabic letters share one
LONGEST_WORD = 64  # a longer one is read by its two ends
_SHORTEST_NGRAM, _LONGEST_NGRAM = 3, 6


def hashed_ngrams(words: Sequence[str], buckets: int) -> csr_array:
    """fastText's 3- to 6-grams of `<word>`."""
    letters, sizes = _bracketed(words)
    left = np.repeat(sizes.cumsum(), sizes) - np.arange(len(letters))  # to the word's end
    lengths = np.arange(_SHORTEST_NGRAM, _LONGEST_NGRAM + 1)
    padded, hashes = np.pad(letters, (0, _LONGEST_NGRAM)), np.zeros_like(letters)
    found = np.empty((len(letters), len(lengths)), np.int32)
    for offset in range(_LONGEST_NGRAM):
        hashes = extended(hashes, padded[offset : offset + len(letters)])
        if offset + 1 >= _SHORTEST_NGRAM:
            found[:, offset + 1 - _SHORTEST_NGRAM] = slots(hashes, buckets)
    counts = (sizes[:, None] - lengths + 1).clip(0).sum(1)
    return _matrix(found[left[:, None] >= lengths], counts, buckets)


def hashed_strings(pieces: Sequence[Sequence[str]], buckets: int) -> csr_array:
    hashes = (xxhash.xxh3_64_intdigest(piece.encode()) for own in pieces for piece in own)
    return _matrix(slots(np.fromiter(hashes, np.uint64), buckets), map(len, pieces), buckets)


def letters_in_order(words: Sequence[str]) -> csr_array:
    """Each row's `indices` spell `<word>`."""
    letters, sizes = _bracketed(words)
    return _matrix((letters % LETTER_SLOTS).astype(np.int32), sizes, LETTER_SLOTS)


def _bracketed(words: Sequence[str]) -> tuple[NDArray[np.uint64], NDArray[np.int64]]:
    half = LONGEST_WORD // 2
    words = [word if len(word) <= LONGEST_WORD else word[:half] + word[-half:] for word in words]
    letters = code_points(f"<{'><'.join(words)}>" if words else "")
    return letters, np.fromiter(map(len, words), np.int64, len(words)) + 2


def _matrix(numbers: NDArray[Any], counts: Iterable[int], width: int) -> csr_array:
    """A word's n pieces weigh 1 / sqrt(n) each. By their mean, long words would come out short."""
    sizes = counts if isinstance(counts, np.ndarray) else np.fromiter(counts, np.int64)
    shares = np.repeat(sizes.clip(1).astype(np.float32) ** -0.5, sizes)
    starts = np.append(0, sizes.cumsum()).astype(np.int32)
    return csr_array((shares, numbers, starts), (len(sizes), width))
