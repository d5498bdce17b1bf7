"""Sparse experts: BM25 or TF-IDF cosine on the pieces of any level."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from experts.config import LexicalConfig
from experts.expert import Matcher
from experts.levels import pieces_of
from experts.lexicon import Lexicon
from experts.matching import quotation, sparse
from experts.matching.fields import Fields
from experts.matching.postings import Postings, pack_postings
from experts.matching.selection import Selection, part
from experts.matching.sparse import Arrays, Floats

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_K1 = 1.2


class LexicalExpert:
    """Its vocabulary belongs to the index, so it knows every word of any glossary it is given."""

    def __init__(self, config: LexicalConfig, lexicon: Lexicon) -> None:
        self.config = config
        self.lexicon = lexicon
        self.fields = [channel for channel in config.scored if channel != quotation.CHANNEL]

    def index(self, fields: Fields, earlier: Arrays) -> Arrays:
        lemmas, counts = fields.counted
        pieces = pieces_of(lemmas, self.lexicon, self.config)
        numbers = sparse.vocabulary(pieces)
        spelling = sparse.counts(pieces, numbers)
        found = {name: counts[name] @ spelling for name in {"text", *self.fields}}
        rarity = sparse.rarity(found["text"])
        arrays: Arrays = {"pieces": sparse.pack_strings(numbers), "rarity": rarity}
        for name in self.fields:
            arrays |= pack_postings(name, self._weigh(found[name], rarity))
        if quotation.CHANNEL in self.config.scored:
            arrays |= quotation.index_names(fields.texts["name"], self.lexicon)
        return arrays

    def matcher(self, arrays: Arrays, rows: dict[str, int]) -> Matcher:
        numbers, rarity = sparse.unpack_strings(arrays["pieces"]), arrays["rarity"]
        postings = {c: Postings(c, arrays, rows[c]) for c in self.fields}
        power = 1 if self.config.weighting == "bm25" else 2
        quoted = None
        if quotation.CHANNEL in self.config.scored:
            quoted = quotation.matcher(arrays, rows["name"], self.lexicon)

        def match(queries: Sequence[str], among: Selection | None) -> dict[str, Floats]:
            asked = [self._pieces(query) for query in queries]
            owners, pieces = sparse.numbered(asked, numbers)
            # Pieces that the glossary lacks count against the match, as the rarest would.
            total = np.bincount(owners, rarity[pieces] ** power - 1, len(asked)) + np.array(
                [*map(len, asked)]
            )
            factors = (rarity[pieces] * (total[owners] + 1e-9) ** (-1 / power)).astype(np.float32)
            scores = {
                name: part(table, name, among).scores(np.add, len(asked), owners, pieces, factors)
                for name, table in postings.items()
            }
            return scores | ({quotation.CHANNEL: quoted(queries, among)} if quoted else {})

        return match

    def save(self, folder: Path) -> None:
        """A matcher has no weights."""

    def _pieces(self, query: str) -> list[str]:
        pieces = pieces_of(self.lexicon.lemmas(query), self.lexicon, self.config)
        return [*dict.fromkeys(chain.from_iterable(pieces))]

    def _weigh(self, found: csr_array, rarity: Floats) -> csr_array:
        if self.config.weighting == "bm25":
            return sparse.saturate(found, _K1)
        weights = (1 + np.log(found.data)) * rarity[found.indices]
        return sparse.unit_rows(sparse.with_values(found, weights))
