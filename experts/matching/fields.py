"""The views of a glossary that queries are matched against."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from experts.lexicon import Lexicon
from experts.matching import sparse
from experts.matching.sparse import Floats

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Embed = Callable[[Sequence[str]], Floats]
Spread = Callable[[Embed, Sequence[str]], Floats]  # divides the texts among processes

_TEXTS_AT_ONCE = 2048

FIELDS = (
    "name",  # each name
    "lead",  # the term with each sense's first sentence
    "gloss",  # that sentence alone
    "text",  # all in one row
    "context",  # that, with what other entries say around the term
)


class Fields:
    """Texts in order of concept. Every concept has one row or more, and scores as its best."""

    def __init__(
        self,
        rows: Mapping[str, Sequence[Sequence[str]]],
        lexicon: Lexicon,
        spread: Spread | None = None,
    ) -> None:
        self.lexicon, self._spread = lexicon, spread
        self.texts = {name: [text for own in field for text in own] for name, field in rows.items()}
        # [concepts + 1]: each concept's first row, then the row count.
        self.starts = {name: np.cumsum([0, *map(len, field)]) for name, field in rows.items()}

    @cached_property
    def counted(self) -> tuple[list[str], dict[str, csr_array]]:
        """All lemmas, and each field's counts of them: [rows, lemmas]."""
        rows = {name: [*map(self.lexicon.lemmas, texts)] for name, texts in self.texts.items()}
        lemmas = sparse.vocabulary(row for field in rows.values() for row in field)
        return list(lemmas), {name: sparse.counts(field, lemmas) for name, field in rows.items()}

    def encoded(self, embed: Embed, texts: Sequence[str]) -> Iterator[Floats]:
        """Their vectors, some at a time."""
        from tqdm import tqdm

        starts = range(0, len(texts), _TEXTS_AT_ONCE)
        for start in tqdm(starts, "indexing", delay=3, leave=False, disable=None):
            some = texts[start : start + _TEXTS_AT_ONCE]
            yield self._spread(embed, some) if self._spread else embed(some)


def best_rows(starts: NDArray[Any]) -> Callable[[Floats], Floats]:
    """[queries, rows] -> [queries, concepts]"""
    if starts[-1] == len(starts) - 1:
        return lambda scores: scores
    # Most concepts have one row, so this beats `reduceat` over all of them.
    later = np.delete(np.arange(starts[-1]), starts[:-1])
    owners = starts.searchsorted(later, "right") - 1

    def best(scores: Floats) -> Floats:
        found = scores.take(starts[:-1], 1)
        for own, others in zip(found, scores.take(later, 1), strict=True):
            np.maximum.at(own, owners, others)
        return found

    return best
