"""One pair's ranking, with terms that are typed as themselves put first."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain

import numpy as np

from experts.matching.postings import Integers
from experts.matching.sparse import Arrays, Floats
from experts.text.normalisation import words
from moe.glossary.concept import Concept
from moe.glossary.names import NameTable
from moe.mixture.finder import Finder, Ranking, best_first
from moe.mixture.mixture import Index, Mixture
from moe.mixture.quantizing import check_queries
from moe.mixture.scoring import Scorer
from moe.mixture.scripts import Scripts

LEAD_OF_A_NAME, LEAD_OF_A_TYPO = 4.0, 1.0  # logits over the best other concept
_SHORTEST_SURE_TYPO = 7  # a shorter word is often one letter from a term by chance
_INFLECTED_AMONG = 50  # best concepts, whose names are compared with the query by their lemmas


class Search(Finder):
    def __init__(
        self, mixture: Mixture, concepts: Sequence[Concept], index: Index, equivalents: Arrays
    ) -> None:
        popularity = index.shared["popularity"]
        super().__init__(concepts, mixture.lexicon.lemmatiser.language, popularity)
        self.mixture, self._index = mixture, index
        self._equivalents = NameTable((), equivalents)
        self.scripts = Scripts(concepts, mixture.lexicon)

    @cached_property
    def names(self) -> NameTable:
        return NameTable((concept.names for concept in self.concepts), self._index.shared)

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.mixture, self._index, self.names)

    def named(self, query: str) -> list[int]:
        return self.names.find(query) or self._equivalents.find(query)

    def rankings(
        self, queries: Sequence[str], only: Collection[str] | None, kept: Integers | None = None
    ) -> Iterator[Ranking]:
        self.mixture.check_experts(only)
        check_queries(self.mixture, (query for query in queries if not self.named(query)))
        batches = self.scorer.batches(len(queries))
        whole = only is not None or kept is not None
        return chain.from_iterable(self._rankings(queries[rows], only, whole) for rows in batches)

    def _rankings(
        self, queries: Sequence[str], only: Collection[str] | None, whole: bool
    ) -> Iterator[Ranking]:
        # A symbol or an equivalent, in whatever script, is looked up as it is typed.
        read = [(q, False) if self.named(q) else self.scripts.read(q) for q in queries]
        texts, alien = [text for text, _ in read], [foreign for _, foreign in read]
        if whole:
            scores = self.scorer.score(texts, only, alien)
        else:
            meant = (self.named(q) or self.names.find_misspelt(q) for q in texts)
            scores = self.scorer.likely(texts, alien, chain.from_iterable(meant))
        scored = np.arange(len(self.concepts)) if scores.concepts is None else scores.concepts
        least = self.mixture.thresholds
        needed = np.array([least.foreign if foreign else least.native for _, foreign in read])
        near = (scores.evidence > needed) & ~(scores.overlap < least.overlap)
        for query, own, parts, match in zip(
            texts, scores.logits, scores.parts, near.tolist(), strict=True
        ):
            logits = np.full(len(self.concepts), -np.inf, np.float32)
            logits[scored] = own
            # The router learns that descriptions avoid their term, yet users do type terms.
            likeliest = scored[best_first(own, _INFLECTED_AMONG)]
            if named := self.named(query) or self._inflected(query, likeliest):
                logits[named] += own.max() + LEAD_OF_A_NAME - logits[named].min()
                match = True
            elif named := self.names.find_misspelt(query):
                logits[named] += own.max() + LEAD_OF_A_TYPO - logits[named].min()
                match |= len(query) >= _SHORTEST_SURE_TYPO
            yield Ranking(logits, match, partial(self._shares, parts, scored), scores.rest)

    def _shares(self, parts: Floats, scored: Integers, concept: int) -> dict[str, float]:
        support = [max(0.0, part) for part in parts[:, scored.searchsorted(concept)].tolist()]
        shares = (round(part / max(sum(support), 1e-9), 3) for part in support)
        return dict(zip(self.mixture.experts, shares, strict=True))

    def _inflected(self, query: str, among: Integers) -> list[int]:
        """The concepts that a query names in another case or number."""
        lemmas = self.mixture.lexicon.lemmas
        asked = sorted(lemmas(query))
        return [
            i
            for i in (among.tolist() if asked else ())
            for name in self.concepts[i].names
            if len(words(name)) == len(asked) and sorted(lemmas(name)) == asked
        ]
