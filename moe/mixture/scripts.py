"""Queries that are not in the glossary's script: transliterated, or in another language."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import chain

from experts.lexicon import Lexicon
from experts.text.normalisation import normalise, words
from experts.text.transliteration import Transliterator
from moe.glossary.concept import Concept

_SAMPLE = 400  # concepts
_LEAST_SHARE = 0.1  # of a glossary's letters, for a script to be its own


def _scripts(text: str) -> Counter[str]:
    letters = filter(str.isalpha, normalise(text))
    return Counter(unicodedata.name(letter, "").partition(" ")[0] for letter in letters)


class Scripts:
    def __init__(self, concepts: Sequence[Concept], lexicon: Lexicon) -> None:
        self.concepts = concepts
        self.lexicon = lexicon
        sample = concepts[:: max(1, len(concepts) // _SAMPLE)]
        found = _scripts(" ".join(t[:60] for c in sample for t in (c.term, *c.definitions[:1])))
        self.own = {script for script, n in found.items() if n >= _LEAST_SHARE * found.total()}

    def read(self, query: str) -> tuple[str, bool]:
        """The query as the experts should see it, and whether it is in a foreign language."""
        used = _scripts(query)
        # The glossary's own symbols and Latin glosses are no foreign language.
        if not used or used.keys() & self.own or self._vocabulary.keys() >= set(words(query)):
            return query, False
        ukrainian = self.lexicon.lemmatiser.language == "uk" and "CYRILLIC" in self.own
        restored = self._transliterate(query) if ukrainian else None
        return restored or query, restored is None

    @cached_property
    def _vocabulary(self) -> dict[str, None]:
        """Words of names come first, so that they win among words that are spelled alike."""
        named = (
            word for concept in self.concepts for name in concept.names for word in words(name)
        )
        return dict.fromkeys(chain(named, self.lexicon.lemmatiser.known))

    @cached_property
    def _transliterate(self) -> Transliterator:
        return Transliterator(self._vocabulary)
