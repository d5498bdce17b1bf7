"""A small expert's pieces, and the numbers that it gives to the pieces of a lemma."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from experts.config import SmallConfig
from experts.levels import ngrams, pieces_of
from experts.lexicon import Lexicon
from experts.matching import sparse

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Numbers = NDArray[np.int64]

_LONGEST_FALLBACK = 4
_LARGE_VOCABULARY = 20_000  # above this, pieces of one entry alone are not worth a row
_CACHED_LEMMAS = 200_000


class Vocabulary:
    """At word level, a lemma with no row of its own falls back to its character n-grams.

    With a composition it has no pieces here, and the encoder composes it.
    """

    def __init__(self, config: SmallConfig, numbers: dict[str, int], lexicon: Lexicon) -> None:
        self.config = config
        self.numbers = numbers
        self.lexicon = lexicon
        self._cache: dict[str, Numbers] = {}
        self._spelling_cache: dict[str, Numbers] = {}

    @classmethod
    def learn(
        cls, config: SmallConfig, lexicon: Lexicon, entries: Sequence[str]
    ) -> tuple[Vocabulary, csr_array]:
        """A vocabulary, and how much each entry holds of each piece: [entries, pieces]."""
        rows = [lexicon.lemmas(entry) for entry in entries]
        lemmas = sparse.vocabulary(rows)
        pieces = pieces_of(list(lemmas), lexicon, config)
        if config.level == "word" and config.fallback and not config.composition:
            spellings = (ngrams(lemma, _LONGEST_FALLBACK) for lemma in lemmas)
            pieces = [own + spelling for own, spelling in zip(pieces, spellings, strict=True)]
        numbers = sparse.vocabulary(pieces)
        found, spelling = sparse.counts(rows, lemmas), sparse.counts(pieces, numbers)
        spelling = sparse.scale_rows(spelling, 1 / np.sqrt(np.diff(spelling.indptr).clip(1)))
        is_word = np.array([piece.startswith("[") for piece in numbers], bool)
        spelling = sparse.with_values(
            spelling, np.where(is_word[spelling.indices], 1, spelling.data)
        )
        usage = sparse.with_values(found, np.sqrt(found.data)) @ spelling

        frequency = sparse.frequencies(usage)
        least = 2 if len(numbers) > _LARGE_VOCABULARY else 1
        commonest = np.argsort(-frequency, kind="stable")[: config.most_pieces]
        kept = commonest[(frequency[commonest] >= least) | is_word[commonest]]
        names = list(numbers)
        return cls(config, {names[k]: i for i, k in enumerate(kept)}, lexicon), usage[:, kept]

    def encode(self, lemmas: Sequence[str], spelt: Collection[str] = ()) -> list[Numbers]:
        """Each lemma's piece numbers. Lemmas in `spelt` take the fallback even when known."""
        if len(self._cache) > _CACHED_LEMMAS:
            self._cache, self._spelling_cache = {}, {}
        cache = self._cache
        if new := [lemma for lemma in lemmas if lemma not in cache]:
            spells = self.config.level == "word"
            for lemma, pieces in zip(new, pieces_of(new, self.lexicon, self.config), strict=True):
                found = self._known(pieces)
                cache[lemma] = self._spell(lemma) if spells and not len(found) else found
        return [self._spell(lemma) if lemma in spelt else cache[lemma] for lemma in lemmas]

    def _spell(self, lemma: str) -> Numbers:
        cache = self._spelling_cache
        if lemma not in cache:
            cache[lemma] = self._known(ngrams(lemma, _LONGEST_FALLBACK))
        return cache[lemma]

    def _known(self, pieces: Sequence[str]) -> Numbers:
        return np.array([self.numbers[p] for p in pieces if p in self.numbers], np.int64)
