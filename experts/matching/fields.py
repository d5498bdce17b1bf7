"""The views of a glossary that queries are matched against."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from experts.lexicon import Lexicon
from experts.matching import sparse
from experts.matching.sparse import Floats

FIELDS = (
    "name",  # each name
    "lead",  # the term with each sense's first sentence
    "gloss",  # that sentence alone
    "text",  # all in one row
    "context",  # that, with what other entries say around the term
)


class Fields:
    """Texts in order of concept. Every concept has one row or more, and scores as its best."""

    def __init__(self, rows: Mapping[str, Sequence[Sequence[str]]], lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.texts = {name: [text for own in field for text in own] for name, field in rows.items()}
        # [concepts + 1]: each concept's first row, then the row count.
        self.starts = {name: np.cumsum([0, *map(len, field)]) for name, field in rows.items()}

    @cached_property
    def counted(self) -> tuple[list[str], dict[str, csr_array]]:
        """All lemmas, and each field's counts of them: [rows, lemmas]."""
        rows = {name: [*map(self.lexicon.lemmas, texts)] for name, texts in self.texts.items()}
        lemmas = sparse.vocabulary(row for field in rows.values() for row in field)
        return list(lemmas), {name: sparse.counts(field, lemmas) for name, field in rows.items()}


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
