"""Sparse counts of pieces in texts, and their weights. Only indexing needs scipy."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Arrays = dict[str, NDArray[Any]]
Floats = NDArray[np.float32]

_LENGTH_PENALTY = 0.75  # BM25's b


def vocabulary(rows: Iterable[Iterable[str]]) -> dict[str, int]:
    """Numbers for the items of all rows, in order of first appearance."""
    return {item: i for i, item in enumerate(dict.fromkeys(item for row in rows for item in row))}


def numbered(
    rows: Sequence[Sequence[str]], numbers: Mapping[str, int]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The row and the number of each item that is in the vocabulary."""
    found = [[numbers[item] for item in row if item in numbers] for row in rows]
    owners = np.arange(len(rows)).repeat(np.fromiter(map(len, found), np.intp))
    return owners, np.fromiter(chain.from_iterable(found), np.int64, len(owners))


def counts(rows: Sequence[Sequence[str]], numbers: Mapping[str, int]) -> csr_array:
    """[rows, vocabulary]. Items outside the vocabulary are passed over."""
    from scipy.sparse import csr_array

    owners, columns = numbered(rows, numbers)
    starts = owners.searchsorted(np.arange(len(rows) + 1))
    matrix = csr_array(
        (np.ones(len(columns), np.float32), columns.astype(np.int32), starts.astype(np.int32)),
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
    return type(matrix)((values.astype(np.float32), matrix.indices, matrix.indptr), matrix.shape)


def unit_rows(matrix: csr_array) -> csr_array:
    return scale_rows(matrix, 1 / np.sqrt(with_values(matrix, matrix.data**2).sum(1) + 1e-12))


def saturate(matrix: csr_array, k1: float) -> csr_array:
    """BM25's term frequency: repeats count less and less, and less in a long text."""
    lengths = matrix.sum(1)
    relative = np.repeat(lengths / max(lengths.mean(), 1e-9), np.diff(matrix.indptr))
    damping = k1 * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * relative)
    return with_values(matrix, matrix.data / (matrix.data + damping))


def pack_strings(strings: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join(strings).encode(), np.uint8)


def unpack_strings(packed: NDArray[np.uint8]) -> dict[str, int]:
    strings = packed.tobytes().decode().split("\n") if len(packed) else []
    return dict(zip(strings, range(len(strings)), strict=True))
