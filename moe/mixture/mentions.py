"""Where a glossary's definitions name its other concepts, and what that tells of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from experts.lexicon import Lexicon
from experts.matching.sparse import Floats
from experts.text.normalisation import words
from moe.mixture.documents import Document

_LONGEST_MENTION = 4  # words
_WINDOW, _MOST_PASSAGES = 10, 20  # words on each side of a mention; mentions of one concept

Span = tuple[int, int, list[int]]  # first word, end, and the concepts that are named there


@dataclass(frozen=True)
class Mentions:
    popularity: Floats  # the log of how many other concepts name each concept
    contexts: list[str]  # the words around each concept's mentions, with the terms that cite it

    @classmethod
    def of(cls, documents: Sequence[Document], lexicon: Lexicon) -> Mentions:
        finder = _Finder(documents, lexicon)
        counts = np.zeros(len(documents), np.float32)
        passages: list[list[tuple[tuple[str, ...], int, int, int]]] = [[] for _ in documents]
        for citing, document in enumerate(documents):
            named: set[int] = set()
            for sentence in (sentence for sense in document.senses for sentence in sense):
                reach, said = 0, words(sentence)
                for start, end, owners in finder.spans(sentence):
                    named.update(owners)
                    if end > reach:  # what is said of "magnetic field" is not said of "field"
                        reach = end
                        for owner in set(owners) - {citing}:
                            passages[owner].append((said, start, end, citing))
            counts[list(named - {citing})] += 1

        def context(found: list[tuple[tuple[str, ...], int, int, int]]) -> Iterator[str]:
            for said, start, end, citing in found[:: -(-len(found) // _MOST_PASSAGES) or 1]:
                yield from said[max(0, start - _WINDOW) : start] + said[end : end + _WINDOW]
                yield documents[citing].names[0]

        return cls(np.log1p(counts), [" ".join(context(found)) for found in passages])


class _Finder:
    """Finds names in a sentence, in any inflection and word order."""

    def __init__(self, documents: Sequence[Document], lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.owners: dict[frozenset[str], list[tuple[int, frozenset[str]]]] = defaultdict(list)
        for i, document in enumerate(documents):
            for name in document.names:
                if not name.isupper():  # an abbreviation would collect its lower-case look-alikes
                    self.owners[frozenset(lexicon.lemmas(name))].append((i, frozenset(words(name))))
        self.vocabulary = frozenset[str]().union(*self.owners)

    def spans(self, sentence: str) -> Iterator[Span]:
        """From left to right, and the longest first."""
        said, lemmas = words(sentence), self.lexicon.lemmas(sentence)
        for start in range(len(lemmas)):
            limit, last = min(start + _LONGEST_MENTION, len(lemmas)), start
            while last < limit and lemmas[last] in self.vocabulary:
                last += 1
            for end in range(last, start, -1):
                if owners := self.owners.get(key := frozenset(lemmas[start:end])):
                    # "melts" names the entry "melt" and not the entry "melting", if both exist.
                    forms = (key, frozenset(said[start:end]))
                    exact = [i for i, written in owners if written in forms]
                    yield start, end, exact or [i for i, _ in owners]
