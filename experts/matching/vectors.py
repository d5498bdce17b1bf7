"""An index's vectors as they are stored, and their cosines with a query's.

A language model's vectors can be so alike that rounding would drown what tells them apart. So
what is rounded is a vector's offset from a centre, and the offset's part along the centre is kept
unrounded.

- int8, [texts, dimension + 8]: a text's codes, then its step and that product as float32.
- uint8, [bytes, texts]: packed at a level, by `packed_vectors`.
- float16, [dimension, texts]: whole vectors, before format 7.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numkong
import numpy as np
from numpy.typing import NDArray

from experts.matching.sparse import Arrays, Floats
from experts.quantization.levels import Quantization

Stored = NDArray[Any]
Cosines = Callable[[Floats], Floats]  # [queries, dimension] -> [queries, texts]

CENTRE = "centre"  # its name among an expert's arrays


def by_text(stored: Stored) -> Stored:
    """With a row for each text; and back again."""
    return stored if stored.dtype == np.int8 else stored.T


def _rounded(vectors: Floats) -> tuple[NDArray[np.int8], Floats]:
    steps = np.maximum(np.abs(vectors).max(1, keepdims=True), 1e-12) / 127
    return np.rint(vectors / steps).astype(np.int8), steps


def _rows(offsets: Floats, along: Floats) -> Stored:
    codes, steps = _rounded(offsets)
    return np.hstack([codes, steps.view(np.int8), along.astype(np.float32).view(np.int8)])


class Table:
    """Every query reads all of an index, so it is held a byte a value, which is quick to read."""

    def __init__(self, rows: Stored, centre: Floats) -> None:
        self.rows, self.centre = rows, centre

    @cached_property
    def _scales(self) -> Floats:
        """[2, texts]: the steps, and the parts along the centre."""
        return np.ascontiguousarray(self.rows[:, -8:].view(np.float32).T)

    def parts(self) -> tuple[Floats, Floats]:
        return self.rows[:, :-8] * self._scales[0, :, None], self._scales[1, :, None]

    def select(self, rows: NDArray[Any], lasting: bool) -> Table:
        return Table(self.rows.take(rows, 0), self.centre)

    def __call__(self, vectors: Floats) -> Floats:
        found = np.empty((len(vectors), len(self.rows)), np.float32)
        if found.size:
            shared = vectors @ self.centre[:, None]
            share = shared / max(float(self.centre @ self.centre), 1e-12)
            codes, steps = _rounded(vectors - share * self.centre)
            products = numkong.dots_packed(
                self.rows[:, :-8], numkong.dots_pack(codes, dtype="int8")
            )
            found[:] = np.asarray(products).T
            found *= self._scales[0]
            found *= steps
            found += share * self._scales[1]
            found += shared
        return found


class Vectors:
    """The stored form of one expert's vectors."""

    def __init__(self, dimension: int, level: Quantization | None) -> None:
        self.dimension = dimension
        self.level = level

    def store(self, vectors: Floats, arrays: Arrays) -> Stored:
        """From [texts, dimension]. The first vectors to be stored put their centre in `arrays`."""
        if not len(vectors):
            return np.empty((self.dimension, 0), np.float16)
        centre = arrays.setdefault(CENTRE, vectors.mean(0))
        offsets = vectors - centre
        return self._stored(offsets, np.vecdot(offsets, centre)[:, None])

    def convert(self, stored: Stored, source: Vectors, arrays: Arrays) -> Stored:
        """From the form of `source`. Nothing is rounded again that is at this level already."""
        if stored.dtype == np.float16:
            return self.store(stored.T.astype(np.float32), arrays)
        if source.level == self.level:
            return stored
        return self._stored(*source._table(stored, arrays).parts())

    def cosines(self, stored: Stored, arrays: Arrays) -> Cosines:
        if stored.dtype == np.float16:
            table = stored.astype(np.float32)
            return lambda vectors: vectors @ table
        return self._table(stored, arrays)

    def offsets(self, arrays: Arrays, name: str, rows: NDArray[Any]) -> Floats:
        """Of some rows of a field, from the centre."""
        stored = arrays[name]
        return self._table(stored.take(rows, int(stored.dtype != np.int8)), arrays).parts()[0]

    def _stored(self, offsets: Floats, along: Floats) -> Stored:
        if not self.level:
            return _rows(offsets, along)
        from experts.matching.packed_vectors import packed

        return packed(offsets, along, self.level)

    def _table(self, stored: Stored, arrays: Arrays) -> Table:
        if self.level:
            from experts.matching.packed_vectors import unpacked

            slabs = unpacked(stored, self.dimension, self.level)
            stored = np.concatenate([_rows(*slab) for slab in slabs])
        return Table(stored, arrays[CENTRE])
