"""The path of a query through several pairs: the switch, the pairs that it picks, one ranking."""

from bisect import bisect
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import accumulate, compress
from math import log

import numpy as np

from experts.matching.postings import Integers
from experts.matching.sparse import Floats
from experts.text.normalisation import words
from moe.mixture.finder import Finder, Ranking
from moe.mixture.mixture import check_experts
from moe.mixture.search import LEAD_OF_A_NAME, LEAD_OF_A_TYPO
from moe.routing.pair import Pair
from moe.routing.tokens import MOST_WORDS, TOKENS_A_WORD, switch_input
from router.switch import Switch

_QUERIES_AT_ONCE = 256
# Every pair is sure of its own best answers, so the switch speaks louder than its odds warrant.
_DECISIVE = 2.0
# Among n concepts no standardised score passes √n, so a large pair's chance hit would beat a small
# pair's best. Those below this size share a lift, which one gets when it has a match.
_SMALL, _LIFT = 250, 2.0
_KNOWN_ENOUGH = 0.5  # of a query's tokens; with fewer, it may be transliterated


class RoutedSearch(Finder):
    """Its concepts are those of all pairs, in order."""

    def __init__(self, pairs: Mapping[str, Pair], switch: Switch) -> None:
        self.pairs, self.switch, self._names = [*pairs.values()], switch, [*pairs]
        self._starts = [0, *accumulate(len(pair.concepts) for pair in self.pairs)]
        sizes = np.diff(self._starts)
        room = _SMALL / (sizes * max(1, int((sizes < _SMALL).sum())))
        self._lifts = (_LIFT * np.log(room.clip(min=1))).tolist()
        super().__init__(
            [concept for pair in self.pairs for concept in pair.concepts],
            "uk" if any(pair.language == "uk" for pair in self.pairs) else "",
            np.concatenate([pair.search.popularity for pair in self.pairs]),
        )

    def pair_of(self, concept: int) -> str:
        return self._names[self._place(concept)]

    def _place(self, concept: int) -> int:
        return bisect(self._starts, concept) - 1

    def route(
        self,
        queries: Sequence[str],
        only: Collection[str] | None = None,
        kept: Integers | None = None,
    ) -> Floats:
        """Logits [queries, pairs]; -inf for one that lacks the experts or the `kept` concepts."""
        check_experts(only, {name: None for pair in self.pairs for name in pair.mixture.experts})
        starts = range(0, len(queries), _QUERIES_AT_ONCE)
        parts = (self._logits(queries[start : start + _QUERIES_AT_ONCE]) for start in starts)
        logits = np.concatenate([np.zeros((0, len(self.pairs)), np.float32), *parts])
        for query, row in zip(queries, logits, strict=True):
            self._favour_names(query, row)
        if only is not None:
            logits[:, [not {*only} & {*pair.mixture.experts} for pair in self.pairs]] = -np.inf
        if kept is not None:
            logits[:, np.diff(kept.searchsorted(self._starts)) == 0] = -np.inf
        return logits

    def _logits(self, queries: Sequence[str]) -> Floats:
        tables = [pair.tokens for pair in self.pairs]
        counts, weights, totals = switch_input(queries, tables)
        known = (weights > 0).sum(1) / TOKENS_A_WORD
        read = [
            self._restored(query) if n < _KNOWN_ENOUGH * len(words(query)[:MOST_WORDS]) else query
            for query, n in zip(queries, known, strict=True)
        ]
        if read != [*queries]:
            counts, weights, totals = switch_input(read, tables)
        logits: Floats = self.switch(counts, weights, totals)
        return logits

    def _restored(self, query: str) -> str:
        read = (pair.search.scripts.read(query)[0] for pair in self.pairs if pair.language == "uk")
        return next((own for own in read if own != query), query)

    def _favour_names(self, query: str, logits: Floats) -> None:
        if any(owners := [bool(pair.search.named(query)) for pair in self.pairs]):
            logits[owners] = logits.max() + LEAD_OF_A_NAME
        elif any(owners := [bool(own.search.names.find_misspelt(query)) for own in self.pairs]):
            logits[owners] = logits.max() + LEAD_OF_A_TYPO

    def rankings(
        self, queries: Sequence[str], only: Collection[str] | None, kept: Integers | None = None
    ) -> Iterator[Ranking]:
        routed = self.route(queries, only, kept)
        picked = self.switch.pick(routed)
        streams = {
            place: pair.search.rankings(asked, pair.mixture.own_experts(only), kept)
            for place, (pair, wanted) in enumerate(zip(self.pairs, picked.T.tolist(), strict=True))
            if (asked := [*compress(queries, wanted)])
        }
        return (
            self._joined(query, {at: next(streams[at]) for at in streams if runs[at]}, priors)
            for query, priors, runs in zip(queries, routed.tolist(), picked.tolist(), strict=True)
        )

    def _lift(self, place: int, query: str) -> float:
        """A small pair finds a match too easily, so it must also know a word of the query."""
        lift: float = self._lifts[place]
        return lift if lift and switch_input([query], [self.pairs[place].tokens])[0].any() else 0.0

    def _joined(self, query: str, found: Mapping[int, Ranking], priors: Sequence[float]) -> Ranking:
        """Scores are standardised, so those of a wrong pair stand out less from their mean."""
        logits = np.full(len(self.concepts), -np.inf, np.float32)
        rest = -np.inf
        for place, (own, near, _, others) in found.items():
            prior = _DECISIVE * priors[place] - log(len(own))  # of each of its concepts
            prior += self._lift(place, query) if near else 0
            logits[self._starts[place] : self._starts[place + 1]] = own + prior
            rest = np.logaddexp(rest, others + prior)

        def shares(concept: int) -> dict[str, float]:
            place = self._place(concept)
            return found[place].shares(concept - self._starts[place])

        match = bool(found) and found[self._place(int(logits.argmax()))].match
        return Ranking(logits, match, shares, rest)
