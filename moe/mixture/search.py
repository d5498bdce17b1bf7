"""From scores to answers, with terms that are typed as themselves put first."""

from collections.abc import Collection, Iterator, Sequence
from heapq import nlargest
from itertools import chain

import torch
from torch import Tensor

from moe.glossary.concept import Concept
from moe.glossary.names import NameTable
from moe.mixture.answers import Answer, Result
from moe.mixture.filters import Filters, Sieve
from moe.mixture.indexing import Index
from moe.mixture.mixture import Mixture
from moe.mixture.quantizing import check_queries
from moe.mixture.scoring import Scorer
from moe.mixture.scripts import Scripts

_LEAD_OF_A_NAME, _LEAD_OF_A_TYPO = 4.0, 1.0  # logits over the best other concept
_SHORTEST_SURE_TYPO = 7  # a shorter word is often one letter from a term by chance
_INFLECTED_AMONG = 50  # best concepts, whose names are compared with the query by their lemmas


class Search:
    def __init__(self, mixture: Mixture, concepts: Sequence[Concept], index: Index) -> None:
        self.mixture = mixture
        self.concepts = concepts
        self.names = NameTable(concept.names for concept in concepts)
        self.scorer = Scorer(mixture, index, self.names)
        self.scripts = Scripts(concepts, mixture.lexicon)
        self.sieve = Sieve(concepts, mixture.lexicon.lemmatiser.language)
        self._equivalents = NameTable([*chain(*own.equivalents.values())] for own in concepts)

    def logits(
        self, queries: Sequence[str], only: Collection[str] | None = None
    ) -> Iterator[Tensor]:
        """Each query's final logits over all concepts."""
        return (logits for logits, _, _ in self._ranked(queries, only))

    def answers(
        self,
        queries: Sequence[str],
        top: int,
        only: Collection[str] | None = None,
        filters: Filters | None = None,
    ) -> Iterator[Answer[Result]]:
        """Filters take concepts out of the list, and leave the others' scores as they are."""
        kept = torch.tensor(self.sieve.passing(filters), dtype=torch.long) if filters else None
        for query, (logits, parts, match) in zip(queries, self._ranked(queries, only), strict=True):
            among = logits if kept is None else logits[kept]
            best = among.topk(min(top, len(among))).indices
            best = best if kept is None else kept[best]
            support = parts[:, best].T.clamp(0)
            shares = support / support.sum(1, keepdim=True).clamp(1e-9)
            results = [
                Result.of(
                    self.concepts[i],
                    float(f"{score:.4g}"),
                    {n: round(s, 3) for n, s in zip(self.mixture.experts, own, strict=True)},
                )
                for i, score, own in zip(
                    best.tolist(), logits.softmax(0)[best].tolist(), shares.tolist(), strict=True
                )
            ]
            yield Answer(query, match and bool(results), results)

    def listing(self, filters: Filters, top: int) -> Answer[Result]:
        """What passes the filters, when there is no query: the most mentioned first."""
        mentions = self.scorer.popularity.tolist()
        best = nlargest(top, self.sieve.passing(filters), mentions.__getitem__)
        return Answer("", bool(best), [Result.of(self.concepts[i], 0.0, {}) for i in best])

    def _named(self, query: str) -> list[int]:
        return self.names.find(query) or self._equivalents.find(query)

    def _ranked(
        self, queries: Sequence[str], only: Collection[str] | None
    ) -> Iterator[tuple[Tensor, Tensor, bool]]:
        """For each query: logits, the experts' parts in them, and whether it has a match."""
        self.mixture.check_experts(only)
        check_queries(self.mixture, (query for query in queries if not self._named(query)))
        for rows in self.scorer.batches(len(queries)):
            # A symbol or an equivalent, in whatever script, is looked up as it is typed.
            read = [(q, False) if self._named(q) else self.scripts.read(q) for q in queries[rows]]
            scores = self.scorer.score([q for q, _ in read], only, [foreign for _, foreign in read])
            least = self.mixture.thresholds
            needed = torch.tensor(
                [least.foreign if foreign else least.native for _, foreign in read]
            )
            near = (scores.evidence > needed) & ~(scores.overlap < least.overlap)
            for (query, _), logits, parts, match in zip(
                read, scores.logits.clone(), scores.parts, near.tolist(), strict=True
            ):
                # The router learns that descriptions avoid their term, yet users do type terms.
                if named := self._named(query) or self._inflected(query, logits):
                    logits[named] += logits.max() + _LEAD_OF_A_NAME - logits[named].min()
                    match = True
                elif named := self.names.find_misspelt(query):
                    logits[named] += logits.max() + _LEAD_OF_A_TYPO - logits[named].min()
                    match |= len(query) >= _SHORTEST_SURE_TYPO
                yield logits, parts, match

    def _inflected(self, query: str, logits: Tensor) -> list[int]:
        """The concepts that a query names in another case or number."""
        lemmas = self.mixture.lexicon.lemmas
        asked = sorted(lemmas(query))
        best = logits.topk(min(_INFLECTED_AMONG, len(logits))).indices.tolist() if asked else []
        return [i for i in best if any(sorted(lemmas(n)) == asked for n in self.concepts[i].names)]
