"""A sparse table of rows and pieces, stored by piece so that a query reads only its own."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from experts.matching.sparse import Arrays, Floats

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Integers = NDArray[np.integer[Any]]


def pack_postings(name: str, matrix: csr_array) -> Arrays:
    """From [rows, vocabulary]."""
    postings = matrix.T.tocsr()
    return {
        f"{name}.weights": postings.data.astype(np.float16),
        f"{name}.rows": postings.indices.astype(np.int32),
        f"{name}.starts": postings.indptr.astype(np.int32),
    }


def runs(starts: Integers, picked: Integers) -> tuple[Integers, Integers]:
    """The places in each picked run, end to end, and the runs' sizes."""
    first = starts[picked]
    sizes = starts[picked + 1] - first
    places = (first - sizes.cumsum() + sizes).repeat(sizes)
    places += np.arange(len(places))
    return places, sizes


class Postings:
    def __init__(self, name: str, arrays: Arrays, count: int) -> None:
        self.weights, self.rows, self.starts = (
            arrays[f"{name}.{part}"] for part in ("weights", "rows", "starts")
        )
        self.count = count  # of rows

    def scores(
        self, join: np.ufunc, groups: int, owners: Integers, pieces: Integers, factors: Floats
    ) -> Floats:
        """[groups, rows]: `join` of factor times weight, over the pieces that each group owns."""
        places, sizes = runs(self.starts, pieces)
        values = factors.repeat(sizes)
        values *= self.weights.take(places)
        cells = (owners * self.count).repeat(sizes)
        cells += self.rows.take(places)
        found = np.zeros(groups * self.count, np.float32)
        join.at(found, cells, values)
        return found.reshape(groups, self.count)
