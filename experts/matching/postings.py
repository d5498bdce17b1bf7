"""A sparse table of rows and pieces, stored by piece so that a query reads only its own."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from experts.matching.sparse import Arrays, Floats

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Integers = NDArray[np.integer[Any]]

_BY_ROW = ".by_row"


def pack_postings(name: str, matrix: csr_array) -> Arrays:
    """From [rows, vocabulary]."""
    postings = matrix.T.tocsr()
    return {
        f"{name}.weights": postings.data.astype(np.float16),
        f"{name}.rows": postings.indices.astype(np.int32),
        f"{name}.starts": postings.indptr.astype(np.int32),
    }


def by_row(arrays: Arrays, rows: Callable[[str], int]) -> Arrays:
    """Each table of postings among the arrays once more, stored by row, as `select` needs it."""
    from scipy.sparse import csr_array

    found: Arrays = {}
    for name in (key.removesuffix(".rows") for key in arrays if key.endswith(".rows")):
        own = Postings(name, arrays, rows(name))
        shape = len(own.starts) - 1, own.count
        table = csr_array((own.weights.astype(np.float32), own.rows, own.starts), shape)
        found |= pack_postings(name + _BY_ROW, table)
    return found


def runs(starts: Integers, picked: Integers) -> tuple[Integers, Integers]:
    """The places in each picked run, end to end, and the runs' sizes."""
    return _spans(starts[picked], starts[picked + 1])


def _spans(first: Integers, ends: Integers) -> tuple[Integers, Integers]:
    sizes = ends - first
    places = (first - sizes.cumsum() + sizes).repeat(sizes)
    places += np.arange(len(places))
    return places, sizes


class Postings:
    def __init__(self, name: str, arrays: Arrays, count: int) -> None:
        self._name, self._arrays = name, arrays
        self.weights, self.rows, self.starts = (
            arrays[f"{name}.{part}"] for part in ("weights", "rows", "starts")
        )
        self.count = count  # of rows

    def scores(
        self, join: np.ufunc, groups: int, owners: Integers, pieces: Integers, factors: Floats
    ) -> Floats:
        """[groups, rows]: `join` of factor times weight, over the pieces that each group owns."""
        places, sizes = self._runs(pieces)
        values = factors.repeat(sizes)
        values *= self.weights.take(places)
        cells = (owners * self.count).repeat(sizes)
        cells += self.rows.take(places)
        found = np.zeros(groups * self.count, np.float32)
        join.at(found, cells, values)
        return found.reshape(groups, self.count)

    def _runs(self, pieces: Integers) -> tuple[Integers, Integers]:
        return runs(self.starts, pieces)

    def select(self, rows: Integers, lasting: bool) -> Postings:
        turned = Postings(self._name + _BY_ROW, self._arrays, len(self.starts) - 1)
        return _Selected(turned, rows, lasting)


class _Selected(Postings):
    """Unless they are `lasting`, only the pieces that a query has are put in order."""

    def __init__(self, turned: Postings, rows: Integers, lasting: bool) -> None:
        self._turned, self._lasting, self.count = turned, lasting, len(rows)
        self._places, sizes = runs(turned.starts, rows)
        self._pieces, self._ends = turned.rows.take(self._places), sizes.cumsum()
        if lasting:
            self._order(np.arange(len(self._places)))

    def _order(self, cells: Integers) -> None:
        rows, pieces = self._ends.searchsorted(cells, "right"), self._pieces.take(cells)
        order = pieces.argsort()
        self._sorted, self.rows = pieces.take(order).astype(np.intp), rows.take(order)
        self.weights = self._turned.weights.take(self._places.take(cells.take(order)))

    def _runs(self, pieces: Integers) -> tuple[Integers, Integers]:
        if not self._lasting:
            wanted = np.zeros(self._turned.count, bool)
            wanted[pieces] = True
            self._order(wanted.take(self._pieces).nonzero()[0])
        return _spans(self._sorted.searchsorted(pieces), self._sorted.searchsorted(pieces, "right"))
