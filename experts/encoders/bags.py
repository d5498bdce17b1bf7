"""What a small expert sums: the pieces of each lemma, and the lemmas of each text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from experts.encoders.vocabulary import Numbers
from experts.lexicon import Lexicon
from experts.matching import sparse
from experts.matching.sparse import Floats

_FEW = 2048  # items; more are worth importing scipy for


class Bags(NamedTuple):
    """Rows of a table with their weights, flat over all bags."""

    items: Numbers
    weights: Floats
    sizes: Numbers

    @property
    def starts(self) -> Numbers:
        return self.sizes.cumsum() - self.sizes

    @property
    def owners(self) -> Numbers:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def summed(self, table: Floats) -> Floats:
        """[bags, dimension]"""
        if len(self.items) > _FEW:
            from scipy.sparse import csr_array

            ends = np.append(0, self.sizes.cumsum())
            found: Floats = (
                csr_array((self.weights, self.items, ends), (len(self.sizes), len(table))) @ table
            )
            return found
        shares = np.zeros((len(self.sizes), len(self.items)), np.float32)
        shares[self.owners, np.arange(len(self.items))] = self.weights
        return shares @ table[self.items]


def word_bags(lexicon: Lexicon, texts: Sequence[str]) -> tuple[list[str], Bags]:
    """The lemmas of some texts, and each text's. n uses in one text weigh sqrt(n) together."""
    rows = [lexicon.lemmas(text) for text in texts]
    lemmas = sparse.vocabulary(rows)
    sizes = np.array([len(row) for row in rows], np.int64)
    words = np.array([lemmas[lemma] for row in rows for lemma in row], np.int64)
    cells = np.repeat(np.arange(len(rows)), sizes) * len(lemmas) + words
    _, slots, uses = np.unique(cells, return_inverse=True, return_counts=True)
    return [*lemmas], Bags(words, (uses[slots] ** -0.5).astype(np.float32), sizes)


def piece_bags(encoded: Sequence[Numbers], rarity: Floats) -> Bags:
    """Each lemma's pieces, weighted by their rarity."""
    pieces = np.concatenate([np.empty(0, np.int64), *encoded])
    sizes = np.array([len(own) for own in encoded], np.int64)
    return Bags(pieces, rarity[pieces] / np.sqrt(np.repeat(sizes, sizes), dtype=np.float32), sizes)
