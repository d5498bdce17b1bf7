"""From a ranking of concepts to answers, whether one pair ranks them or several."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from heapq import nlargest
from typing import NamedTuple

import numpy as np

from experts.matching.postings import Integers
from experts.matching.sparse import Floats
from moe.glossary.concept import Concept
from moe.glossary.names import NameTable
from moe.mixture.answers import Answer, Result
from moe.mixture.filters import Filters, Sieve
from router.arrays import softmax

_MOST_FROM_A_SHORTLIST = 100


def best_first(logits: Floats, count: int) -> Integers:
    """The places of the largest."""
    some = np.arange(len(logits)) if count >= len(logits) else logits.argpartition(-count)[-count:]
    return some[np.lexsort((some, -logits[some]))]


class Ranking(NamedTuple):
    logits: Floats  # [concepts]; -inf for those of a pair that did not run, or off its shortlist
    match: bool
    shares: Callable[[int], dict[str, float]]  # of each expert, in the support for a concept
    rest: float = -np.inf  # the logit of all that are off a shortlist, together


class Finder(ABC):
    def __init__(self, concepts: Sequence[Concept], language: str, popularity: Floats) -> None:
        self.concepts, self.popularity = concepts, popularity
        self.sieve = Sieve(concepts, language)

    @cached_property
    def names(self) -> NameTable:
        return NameTable(concept.names for concept in self.concepts)

    @abstractmethod
    def rankings(
        self, queries: Sequence[str], only: Collection[str] | None, kept: Integers | None = None
    ) -> Iterator[Ranking]:
        """`only` names experts to use alone. `kept` are the concepts that will be looked at.

        With either, no shortlist is used.
        """

    def pair_of(self, concept: int) -> str:
        return ""

    def logits(
        self, queries: Sequence[str], only: Collection[str] | None = None
    ) -> Iterator[Floats]:
        """Each query's final logits over all concepts."""
        return (ranking.logits for ranking in self.rankings(queries, only))

    def answers(
        self,
        queries: Sequence[str],
        top: int,
        only: Collection[str] | None = None,
        filters: Filters | None = None,
    ) -> Iterator[Answer[Result]]:
        """Filters take concepts out of the list, and leave the others' scores as they are."""
        kept = np.array(self.sieve.passing(filters), np.intp) if filters else None
        if kept is None and top > _MOST_FROM_A_SHORTLIST:
            kept = np.arange(len(self.concepts))
        rankings = self.rankings(queries, only, kept)
        for query, (logits, match, shares, rest) in zip(queries, rankings, strict=True):
            scored = np.flatnonzero(logits != -np.inf)
            shown = scored if kept is None else kept[logits[kept] != -np.inf]
            best = shown[best_first(logits[shown], top)]
            chances = softmax(np.append(logits[scored], np.float32(rest))) if len(best) else scored
            results = [
                Result.of(self.concepts[i], float(f"{score:.4g}"), shares(i), self.pair_of(i))
                for i, score in zip(best.tolist(), chances[scored.searchsorted(best)], strict=True)
            ]
            yield Answer(query, match and bool(results), results)

    def listing(self, filters: Filters, top: int) -> Answer[Result]:
        """What passes the filters, when there is no query: the most mentioned first."""
        best = nlargest(top, self.sieve.passing(filters), self.popularity.tolist().__getitem__)
        results = [Result.of(self.concepts[i], 0.0, {}, self.pair_of(i)) for i in best]
        return Answer("", bool(best), results)
