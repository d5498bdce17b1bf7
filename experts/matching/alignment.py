"""Late interaction: each word of a query meets the entry's word that is nearest in meaning."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from scipy.sparse import csr_array

from experts.expert import Matcher, field_of
from experts.lexicon import Lexicon
from experts.matching import sparse
from experts.matching.fields import Fields
from experts.matching.sparse import Arrays, Floats
from experts.matching.vectors import Vectors

WordVectors = Callable[[Sequence[str]], torch.Tensor]  # lemmas -> [lemmas, dimension], unit length

LEMMA_VECTORS = "lemmas.vectors"
_NEIGHBOURS, _LEAST_COSINE, _K1 = 30, 0.2, 0.6


class Alignment:
    """Two kinds of channel, both between 0 and 1 and weighted by the rarity of words.

    `aligned_*` is the share of the query that a text accounts for, and `covered_*` the share of
    a text that the query accounts for.
    """

    def __init__(
        self, channels: Sequence[str], lexicon: Lexicon, embed: WordVectors, vectors: Vectors
    ) -> None:
        self.channels = channels
        self.lexicon = lexicon
        self.embed = embed
        self.vectors = vectors

    def index(self, fields: Fields, pooled: Arrays) -> Arrays:
        """The expert's `pooled` arrays, with this one's own."""
        lemmas, found = fields.counted
        rarity = sparse.rarity(found["text"])
        arrays: Arrays = {**pooled, "lemmas": sparse.pack_strings(lemmas), "lemmas.rarity": rarity}
        arrays[LEMMA_VECTORS] = self.vectors.store(self.embed(lemmas), arrays)
        for channel in self.channels:
            table = found[field_of(channel)]
            if channel.startswith("aligned"):
                table = sparse.saturate(table, _K1)
            else:
                table = sparse.with_values(table, rarity[table.indices])
                table = sparse.scale_rows(table, 1 / (table.sum(1) + 1e-9))
            arrays |= sparse.pack_postings(channel, table)
        return arrays

    def matcher(self, arrays: Arrays, rows: dict[str, int]) -> Matcher:
        numbers, rarity = sparse.unpack_strings(arrays["lemmas"]), arrays["lemmas.rarity"]
        compare = self.vectors.cosines(arrays[LEMMA_VECTORS], arrays)
        postings = {c: sparse.unpack_postings(c, arrays, rows[field_of(c)]) for c in self.channels}

        def match(queries: Sequence[str]) -> dict[str, Floats]:
            lemmas = [self.lexicon.lemmas(query) for query in queries]
            asked = sparse.vocabulary(lemmas)
            uses = sparse.counts(lemmas, asked)  # [queries, asked]
            cosines, nearest = compare(self.embed(list(asked))).topk(min(_NEIGHBOURS, len(numbers)))
            near = nearest.numpy()  # [asked, neighbours]
            likeness = ((cosines - _LEAST_COSINE) / (1 - _LEAST_COSINE)).clamp(0).numpy()
            own = np.array([rarity[numbers[w]] if w in numbers else 1 for w in asked], np.float32)
            # A rare word matched by a common one is worth only as much as the common one.
            worth = likeness * np.minimum(rarity[near], own[:, None])
            total = sparse.with_values(uses, own[uses.indices]).sum(1)
            shares = sparse.scale_rows(
                sparse.with_values(uses, np.ones(uses.nnz)), 1 / (total + 1e-9)
            )
            reached = _best_per_query(uses, near, likeness, len(numbers))
            return {
                channel: shares @ _best_per_word(table, near, worth)
                if channel.startswith("aligned")
                else (reached @ table).toarray()
                for channel, table in postings.items()
            }

        return match


def _best_per_word(postings: csr_array, near: np.ndarray, worth: Floats) -> Floats:
    """[asked, rows]: the best that any neighbour of a word scores in each row."""
    words, rank = np.nonzero(worth)
    hits = postings[near[words, rank]]
    sizes, rows = np.diff(hits.indptr), postings.shape[1]
    best = np.zeros(len(near) * rows, np.float32)
    cells = np.repeat(words * rows, sizes) + hits.indices
    np.maximum.at(best, cells, hits.data * np.repeat(worth[words, rank], sizes))
    return best.reshape(len(near), rows)


def _best_per_query(uses: csr_array, near: np.ndarray, likeness: Floats, lemmas: int) -> csr_array:
    """[queries, lemmas]: how near each of the glossary's lemmas comes to a word of the query."""
    queries = np.repeat(np.arange(uses.shape[0]), np.diff(uses.indptr))
    cells, slots = np.unique(queries[:, None] * lemmas + near[uses.indices], return_inverse=True)
    best = np.zeros(len(cells), np.float32)
    np.maximum.at(best, slots.ravel(), likeness[uses.indices].ravel())
    places = [axis.astype(np.int32) for axis in np.divmod(cells, max(lemmas, 1))]
    return csr_array((best, places), (uses.shape[0], lemmas))
