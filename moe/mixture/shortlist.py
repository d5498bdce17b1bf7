"""Choosing the few concepts of a very large glossary that are worth scoring in full.

One product of vectors comes near the sum of all dense channels, so FAISS finds the best by that.
Those that share the query's rarest words are added. A fixed sample stands in for all the others.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from experts.expert import field_of
from experts.matching import sparse
from experts.matching.dense import DenseExpert
from experts.matching.postings import Integers, Postings, by_row, runs
from experts.matching.selection import Selection
from experts.matching.sparse import Floats
from moe.mixture.finder import best_first
from moe.mixture.mixture import Index, Mixture, slots

LEAST_CONCEPTS = 250_000  # fewer are all scored
ARRAY = "shortlist"  # its name among the shared arrays

_BY_VECTORS, _BY_WORDS, _SAMPLE = 2000, 2000, 30_000  # concepts
_PROBED = 0.2  # of FAISS's lists
_MOST_POSTINGS = 100_000
_PRIOR_SCALE = 32  # makes the prior about as large as a vector's other values, which PQ needs
_STEP = 8  # values that share a code; the prior has one to itself
_AT_ONCE = 1 << 15


def _pooling(mixture: Mixture) -> dict[str, DenseExpert]:
    found = mixture.experts.items()
    return {name: own for name, own in found if isinstance(own, DenseExpert) and own.fields}


def _joined(parts: Sequence[Floats], prior: Floats) -> Floats:
    joined = np.hstack([*parts, prior[:, None]], dtype=np.float32)
    return np.pad(joined, [(0, 0), (0, -joined.shape[1] % _STEP)])


def shortlisted(mixture: Mixture, index: Index) -> Index:
    """The index with what a shortlist needs, if it is large enough to gain by one."""
    count, experts = len(index.shared["popularity"]), _pooling(mixture)
    if count < LEAST_CONCEPTS or not experts:
        return index
    import faiss

    bare, router = index.shared["bare"], mixture.config.router
    prior = router.popularity * index.shared["popularity"] + router.bare_lift * bare

    def vectors(concepts: Integers) -> Floats:
        """Each expert's fields summed by their weights; a field is the mean of its rows."""
        parts = {n: np.zeros((len(concepts), e.vectors.dimension)) for n, e in experts.items()}
        for name, field, weight, kind in slots(mixture.config):
            if name in experts and field in experts[name].fields:
                rows, sizes = runs(index.shared[field], concepts)
                offsets = experts[name].vectors.offsets(index.experts[name], field, rows)
                shares = weight * (kind is None or bare[concepts] == kind) / sizes
                parts[name] += np.add.reduceat(offsets, sizes.cumsum() - sizes) * shares[:, None]
        return _joined([*parts.values()], prior[concepts] / _PRIOR_SCALE)  # type: ignore[list-item]

    taught, lists = vectors(np.arange(0, count, -(-count // (2 * _AT_ONCE)))), round(count**0.5)
    width = taught.shape[1]
    layout = f"IVF{lists},PQ{width // 4}x4fs"
    nearest: Any = faiss.index_factory(width, layout, faiss.METRIC_INNER_PRODUCT)
    nearest.cp.min_points_per_centroid = nearest.pq.cp.min_points_per_centroid = 1  # no warning
    nearest.train(taught)
    for start in range(0, count, _AT_ONCE):
        nearest.add(vectors(np.arange(start, min(count, start + _AT_ONCE))))
    arrays = {
        name: own | by_row(own, lambda table: int(index.shared[field_of(table)][-1]))
        for name, own in index.experts.items()
    }
    shared = index.shared | {ARRAY: faiss.serialize_index(nearest)}
    return replace(index, shared=shared, experts=arrays)


class Shortlist:
    def __init__(self, mixture: Mixture, index: Index, starts: Mapping[str, Integers]) -> None:
        import faiss

        self._nearest = cast(Any, faiss.deserialize_index(index.shared[ARRAY]))
        self._nearest.nprobe = max(1, round(_PROBED * self._nearest.nlist))
        self._mixture, self._starts, self._experts = mixture, starts, _pooling(mixture)
        self._places = {
            name: [
                i
                for i, slot in enumerate(slots(mixture.config))
                if slot.expert == name and slot.channel in own.fields
            ]
            for name, own in self._experts.items()
        }
        self.count = len(index.shared["popularity"])
        drawn = np.random.default_rng(0).choice(self.count, min(_SAMPLE, self.count), replace=False)
        self.sample = Selection(starts, np.sort(drawn), lasting=True)
        self._words = [
            (sparse.unpack_strings(own["lemmas"]), own["lemmas.rarity"], Postings(table, own, 0))
            for table in ("aligned_context", "aligned_text")
            for own in index.experts.values()
            if f"{table}.rows" in own
        ][:1]

    def candidates(
        self, query: str, gates: Floats, sampled: Floats, named: Iterable[int]
    ) -> Selection:
        """`sampled` are the sample's raw scores, [slots, concepts]."""
        weights, parts = dict(zip(self._mixture.experts, len(gates) * gates, strict=True)), []
        for name, expert in self._experts.items():
            spread = sampled[self._places[name]].std(1).mean() + 1e-3
            silent = np.zeros((1, expert.vectors.dimension), np.float32)
            parts.append(
                expert.asked([query]) * weights[name] / spread if weights[name] else silent
            )
        vector = _joined(parts, np.full(1, _PRIOR_SCALE, np.float32))
        near = self._nearest.search(vector, _BY_VECTORS)[1][0]
        found = np.concatenate(
            [near[near >= 0], self._sharing_words(query), np.fromiter(named, np.intp)]
        )
        return Selection(self._starts, np.unique(found), lasting=False)

    def _sharing_words(self, query: str) -> Integers:
        for numbers, rarity, table in self._words:
            _, lemmas = sparse.numbered([[*{*self._mixture.lexicon.lemmas(query)}]], numbers)
            sizes = table.starts[lemmas + 1] - table.starts[lemmas]
            order = np.lexsort((lemmas, sizes))
            lemmas = lemmas[order][sizes[order].cumsum() <= _MOST_POSTINGS]
            places, sizes = runs(table.starts, lemmas)
            rows, slots = np.unique(table.rows[places], return_inverse=True)
            scores = np.bincount(slots, rarity[lemmas].repeat(sizes) * table.weights[places])
            return rows[best_first(scores, _BY_WORDS)]
        return np.empty(0, np.intp)
