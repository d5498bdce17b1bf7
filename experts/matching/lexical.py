"""Sparse experts: BM25 or TF-IDF cosine on the pieces of any level."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from experts.config import LexicalConfig
from experts.expert import Matcher
from experts.levels import pieces_of
from experts.lexicon import Lexicon
from experts.matching import quotation, sparse
from experts.matching.fields import Fields
from experts.matching.sparse import Arrays, Floats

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
            arrays |= sparse.pack_postings(name, self._weigh(found[name], rarity))
        if quotation.CHANNEL in self.config.scored:
            arrays |= quotation.index_names(fields.texts["name"], self.lexicon)
        return arrays

    def matcher(self, arrays: Arrays, rows: dict[str, int]) -> Matcher:
        numbers, rarity = sparse.unpack_strings(arrays["pieces"]), arrays["rarity"]
        postings = {c: sparse.unpack_postings(c, arrays, rows[c]) for c in self.fields}
        power = 1 if self.config.weighting == "bm25" else 2
        quoted = None
        if quotation.CHANNEL in self.config.scored:
            quoted = quotation.matcher(arrays, rows["name"], self.lexicon)

        def match(queries: Sequence[str]) -> dict[str, Floats]:
            asked = [self._pieces(query) for query in queries]
            found = sparse.counts(asked, numbers)
            weights = sparse.with_values(found, rarity[found.indices])
            # Pieces that the glossary lacks count against the match, as the rarest would.
            unknown = np.array([len(row) for row in asked]) - np.diff(found.indptr)
            total = sparse.with_values(weights, weights.data**power).sum(1) + unknown
            weights = sparse.scale_rows(weights, (total + 1e-9) ** (-1 / power))
            scores = {name: (weights @ table).toarray() for name, table in postings.items()}
            return scores | ({quotation.CHANNEL: quoted(queries)} if quoted else {})

        return match

    def save(self, folder: Path) -> None:
        """A matcher has no weights."""

    def _pieces(self, query: str) -> list[str]:
        pieces = pieces_of(self.lexicon.lemmas(query), self.lexicon, self.config)
        return list(sparse.vocabulary(pieces))

    def _weigh(self, found: csr_array, rarity: Floats) -> csr_array:
        if self.config.weighting == "bm25":
            return sparse.saturate(found, _K1)
        weights = (1 + np.log(found.data)) * rarity[found.indices]
        return sparse.unit_rows(sparse.with_values(found, weights))
