"""Sparse counts of pieces in texts, their weights, and their stored form."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Arrays = dict[str, NDArray[Any]]
Floats = NDArray[np.float32]

_LENGTH_PENALTY = 0.75  # BM25's b


def vocabulary(rows: Iterable[Iterable[str]]) -> dict[str, int]:
    """Numbers for the items of all rows, in order of first appearance."""
    return {item: i for i, item in enumerate(dict.fromkeys(item for row in rows for item in row))}


def counts(rows: Sequence[Sequence[str]], numbers: Mapping[str, int]) -> csr_array:
    """[rows, vocabulary]. Items outside the vocabulary are passed over."""
    found = [[numbers[item] for item in row if item in numbers] for row in rows]
    starts = np.cumsum([0, *map(len, found)])
    columns = np.fromiter((number for row in found for number in row), np.int32, starts[-1])
    matrix = csr_array(
        (np.ones(len(columns), np.float32), columns, starts.astype(np.int32)),
        shape=(len(rows), len(numbers)),
    )
    matrix.sum_duplicates()
    return matrix


def frequencies(matrix: csr_array) -> NDArray[np.int64]:
    """How many rows hold each column."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def rarity(matrix: csr_array) -> Floats:
    """Each column's inverse document frequency, as a share of an unseen column's."""
    rows = matrix.shape[0] + 1
    return (np.log(rows / (frequencies(matrix) + 0.5)) / np.log(rows / 0.5)).astype(np.float32)


def scale_rows(matrix: csr_array, factors: NDArray[Any]) -> csr_array:
    return with_values(matrix, matrix.data * np.repeat(factors, np.diff(matrix.indptr)))


def with_values(matrix: csr_array, values: NDArray[Any]) -> csr_array:
    return csr_array((values.astype(np.float32), matrix.indices, matrix.indptr), matrix.shape)


def unit_rows(matrix: csr_array) -> csr_array:
    return scale_rows(matrix, 1 / np.sqrt(with_values(matrix, matrix.data**2).sum(1) + 1e-12))


def saturate(matrix: csr_array, k1: float) -> csr_array:
    """BM25's term frequency: repeats count less and less, and less in a long text."""
    lengths = matrix.sum(1)
    relative = np.repeat(lengths / max(lengths.mean(), 1e-9), np.diff(matrix.indptr))
    damping = k1 * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * relative)
    return with_values(matrix, matrix.data / (matrix.data + damping))


def pack_postings(name: str, matrix: csr_array) -> Arrays:
    """Store [rows, vocabulary] by column, so that a query reads only its own pieces."""
    postings = matrix.T.tocsr()
    return {
        f"{name}.weights": postings.data.astype(np.float16),
        f"{name}.rows": postings.indices.astype(np.int32),
        f"{name}.starts": postings.indptr.astype(np.int32),
    }


def unpack_postings(name: str, arrays: Arrays, rows: int) -> csr_array:
    """[vocabulary, rows]"""
    weights, starts = arrays[f"{name}.weights"].astype(np.float32), arrays[f"{name}.starts"]
    postings = csr_array((weights, arrays[f"{name}.rows"], starts), (len(starts) - 1, rows))
    postings.check_format()
    return postings


def pack_strings(strings: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join(strings).encode(), np.uint8)


def unpack_strings(packed: NDArray[np.uint8]) -> dict[str, int]:
    strings = packed.tobytes().decode().split("\n") if len(packed) else []
    return dict(zip(strings, range(len(strings)), strict=True))
