"""The views of a glossary that queries are matched against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from experts.matching.sparse import Floats


@dataclass(frozen=True)
class Field:
    """Texts in order of concept. Every concept has one row or more, and scores as its best."""

    texts: list[str]
    starts: NDArray[np.int64]  # [concepts + 1]: each concept's first row, then the row count

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]]) -> "Field":
        return cls([text for own in rows for text in own], np.cumsum([0, *map(len, rows)]))


# "name": each name; "lead": the term with each sense's first sentence; "text": all, in one row.
Fields = Mapping[str, Field]


def best_rows(scores: Floats, starts: NDArray[Any]) -> Floats:
    """[queries, rows] -> [queries, concepts]"""
    if scores.shape[1] == len(starts) - 1:
        return scores
    best = scores[:, starts[:-1]]
    # Most concepts have one row, so this beats `reduceat` over all of them.
    sizes = np.diff(starts)
    several = np.flatnonzero(sizes > 1)
    offset = 1
    while len(several):
        best[:, several] = np.maximum(best[:, several], scores[:, starts[several] + offset])
        offset += 1
        several = several[sizes[several] > offset]
    return best
