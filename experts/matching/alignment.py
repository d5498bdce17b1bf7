"""Late interaction: each word of a query meets the entry's word that is nearest in meaning."""

from collections.abc import Sequence

import numpy as np

from experts.expert import Matcher, field_of
from experts.lexicon import Lexicon
from experts.matching import sparse
from experts.matching.fields import Embed, Fields
from experts.matching.postings import Integers, Postings, pack_postings
from experts.matching.selection import Selection, part
from experts.matching.sparse import Arrays, Floats
from experts.matching.vectors import Vectors

LEMMA_VECTORS = "lemmas.vectors"
_NEIGHBOURS, _LEAST_COSINE, _K1 = 30, 0.2, 0.6
_REMEMBERED = 20_000  # words of queries, with their neighbours


class Alignment:
    """Two kinds of channel, both between 0 and 1 and weighted by the rarity of words.

    `aligned_*` is the share of the query that a text accounts for, and `covered_*` the share of
    a text that the query accounts for.
    """

    def __init__(
        self, channels: Sequence[str], lexicon: Lexicon, embed: Embed, vectors: Vectors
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
            arrays |= pack_postings(channel, table)
        return arrays

    def matcher(self, arrays: Arrays, rows: dict[str, int]) -> Matcher:
        neighbours = _Neighbours(self, arrays)
        postings = {c: Postings(c, arrays, rows[field_of(c)]) for c in self.channels}

        def match(queries: Sequence[str], among: Selection | None) -> dict[str, Floats]:
            lemmas = [self.lexicon.lemmas(query) for query in queries]
            asked = sparse.vocabulary(lemmas)
            uses = np.zeros((len(queries), len(asked)), np.float32)
            uses[sparse.numbered(lemmas, asked)] = 1
            near, likeness, own = neighbours([*asked])
            shares: Floats = uses / (uses @ own + 1e-9)[:, None]
            words, rank = likeness.nonzero()
            near, likeness = near[words, rank], likeness[words, rank]
            # A rare word matched by a common one is worth only as much as the common one.
            worth = likeness * np.minimum(neighbours.rarity[near], own[words])
            reached = _nearest_to_a_word(uses[:, words], near, likeness)
            tables = {c: part(table, field_of(c), among) for c, table in postings.items()}
            return {
                channel: shares @ table.scores(np.maximum, len(asked), words, near, worth)
                if channel.startswith("aligned")
                else table.scores(np.add, len(queries), *reached)
                for channel, table in tables.items()
            }

        return match


class _Neighbours:
    def __init__(self, alignment: Alignment, arrays: Arrays) -> None:
        self.numbers, self.rarity = sparse.unpack_strings(arrays["lemmas"]), arrays["lemmas.rarity"]
        self._embed, self._count = alignment.embed, min(_NEIGHBOURS, len(self.numbers))
        self._cosines = alignment.vectors.cosines(arrays[LEMMA_VECTORS], arrays)
        self._known: dict[str, tuple[Integers, Floats]] = {}

    def __call__(self, lemmas: Sequence[str]) -> tuple[Integers, Floats, Floats]:
        """The glossary's nearest lemmas and their likeness, [lemmas, neighbours]; own rarity."""
        known = self._known = self._known if len(self._known) < _REMEMBERED else {}
        if new := [lemma for lemma in lemmas if lemma not in known]:
            cosines = self._cosines(self._embed(new))
            near = cosines.argpartition(-self._count)[:, -self._count :].copy()
            above = np.take_along_axis(cosines, near, 1) - _LEAST_COSINE
            likeness = np.maximum(above / (1 - _LEAST_COSINE), 0)
            known.update(zip(new, zip(near, likeness, strict=True), strict=True))
        shape, numbers = (len(lemmas), self._count), self.numbers
        return (
            np.array([known[lemma][0] for lemma in lemmas], np.intp).reshape(shape),
            np.array([known[lemma][1] for lemma in lemmas], np.float32).reshape(shape),
            np.array([self.rarity[numbers[w]] if w in numbers else 1 for w in lemmas], np.float32),
        )


def _nearest_to_a_word(
    uses: Floats, near: Integers, likeness: Floats
) -> tuple[Integers, Integers, Floats]:
    """Queries, the lemmas that they reach, and how near each comes to a word of its query."""
    queries, places = uses.nonzero()
    width = near.max(initial=0) + 1
    cells, slots = np.unique(queries * width + near[places], return_inverse=True)
    best = np.zeros(len(cells), np.float32)
    np.maximum.at(best, slots, likeness[places])
    return cells // width, cells % width, best
