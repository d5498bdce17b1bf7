"""One pair's ranking, with terms that are typed as themselves put first."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain

import numpy as np

from experts.matching.postings import Integers
from experts.matching.sparse import Floats
from experts.text.normalisation import words
from moe.glossary.concept import Concept
from moe.glossary.names import NameTable
from moe.mixture.finder import Finder, Ranking, best_first
from moe.mixture.indexing import Index
from moe.mixture.mixture import Mixture
from moe.mixture.quantizing import check_queries
from moe.mixture.scoring import Scorer
from moe.mixture.scripts import Scripts

LEAD_OF_A_NAME, LEAD_OF_A_TYPO = 4.0, 1.0  # logits over the best other concept
_SHORTEST_SURE_TYPO = 7  # a shorter word is often one letter from a term by chance
_INFLECTED_AMONG = 50  # best concepts, whose names are compared with the query by their lemmas


class Search(Finder):
    def __init__(self, mixture: Mixture, concepts: Sequence[Concept], index: Index) -> None:
        popularity = index.shared["popularity"]
        super().__init__(concepts, mixture.lexicon.lemmatiser.language, popularity)
        self.mixture, self._index = mixture, index
        self.scripts = Scripts(concepts, mixture.lexicon)

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.mixture, self._index, self.names)

    @cached_property
    def _equivalents(self) -> NameTable:
        return NameTable([*chain(*own.equivalents.values())] for own in self.concepts)

    def named(self, query: str) -> list[int]:
        return self.names.find(query) or self._equivalents.find(query)

    def rankings(
        self, queries: Sequence[str], only: Collection[str] | None, kept: Integers | None = None
    ) -> Iterator[Ranking]:
        self.mixture.check_experts(only)
        check_queries(self.mixture, (query for query in queries if not self.named(query)))
        batches = self.scorer.batches(len(queries))
        return chain.from_iterable(self._rankings(queries[rows], only) for rows in batches)

    def _rankings(self, queries: Sequence[str], only: Collection[str] | None) -> Iterator[Ranking]:
        # A symbol or an equivalent, in whatever script, is looked up as it is typed.
        read = [(q, False) if self.named(q) else self.scripts.read(q) for q in queries]
        scores = self.scorer.score([q for q, _ in read], only, [foreign for _, foreign in read])
        least = self.mixture.thresholds
        needed = np.array([least.foreign if foreign else least.native for _, foreign in read])
        near = (scores.evidence > needed) & ~(scores.overlap < least.overlap)
        for (query, _), logits, parts, match in zip(
            read, scores.logits, scores.parts, near.tolist(), strict=True
        ):
            # The router learns that descriptions avoid their term, yet users do type terms.
            if named := self.named(query) or self._inflected(query, logits):
                logits[named] += logits.max() + LEAD_OF_A_NAME - logits[named].min()
                match = True
            elif named := self.names.find_misspelt(query):
                logits[named] += logits.max() + LEAD_OF_A_TYPO - logits[named].min()
                match |= len(query) >= _SHORTEST_SURE_TYPO
            yield Ranking(logits, match, partial(self._shares, parts))

    def _shares(self, parts: Floats, concept: int) -> dict[str, float]:
        support = [max(0.0, part) for part in parts[:, concept].tolist()]
        shares = (round(part / max(sum(support), 1e-9), 3) for part in support)
        return dict(zip(self.mixture.experts, shares, strict=True))

    def _inflected(self, query: str, logits: Floats) -> list[int]:
        """The concepts that a query names in another case or number."""
        lemmas = self.mixture.lexicon.lemmas
        asked = sorted(lemmas(query))
        return [
            i
            for i in (best_first(logits, _INFLECTED_AMONG).tolist() if asked else ())
            for name in self.concepts[i].names
            if len(words(name)) == len(asked) and sorted(lemmas(name)) == asked
        ]
