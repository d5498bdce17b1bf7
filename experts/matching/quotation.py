"""Which names a query quotes whole. A definition that uses a term is seldom defining it."""

from collections.abc import Callable, Sequence

import numpy as np

from experts.lexicon import Lexicon
from experts.matching import sparse
from experts.matching.postings import Postings, pack_postings
from experts.matching.selection import Selection, part
from experts.matching.sparse import Arrays, Floats

CHANNEL = "quoted_name"

_LONGEST = 5  # words of a name
_FEWEST_OTHERS = 5  # with fewer words around it, the name may be what is asked about


def index_names(names: Sequence[str], lexicon: Lexicon) -> Arrays:
    rows = [[_key(lemmas)] if lemmas else [] for lemmas in map(lexicon.lemmas, names)]
    numbers = sparse.vocabulary(rows)
    postings = pack_postings(CHANNEL, sparse.counts(rows, numbers))
    return {CHANNEL: sparse.pack_strings(numbers), **postings}


def matcher(
    arrays: Arrays, rows: int, lexicon: Lexicon
) -> Callable[[Sequence[str], Selection | None], Floats]:
    """Queries -> [queries, names]: 1 where a name is quoted, in any inflection and word order."""
    numbers = sparse.unpack_strings(arrays[CHANNEL])
    postings = Postings(CHANNEL, arrays, rows)

    def match(queries: Sequence[str], among: Selection | None) -> Floats:
        owners, quoted = sparse.numbered([_runs(lexicon.lemmas(own)) for own in queries], numbers)
        table: Postings = part(postings, "name", among)
        return table.scores(np.maximum, len(queries), owners, quoted, np.ones(len(quoted), "f"))

    return match


def _runs(lemmas: Sequence[str]) -> list[str]:
    return [
        _key(lemmas[start : start + length])
        for length in range(1, min(_LONGEST, len(lemmas) - _FEWEST_OTHERS) + 1)
        for start in range(len(lemmas) - length + 1)
    ]


def _key(lemmas: Sequence[str]) -> str:
    return " ".join(sorted(lemmas))
