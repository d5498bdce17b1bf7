"""A concept as the experts read it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from experts.lexicon import Lexicon
from experts.matching.fields import Field, Fields
from experts.matching.sparse import Floats
from moe.glossary.concept import Concept
from moe.glossary.definition import sentences

_LONGEST_MENTION = 4  # words


@dataclass(frozen=True)
class Document:
    names: list[str]
    senses: list[list[str]]  # the sentences of each definition
    scope: str = ""

    @classmethod
    def of(cls, concept: Concept) -> "Document":
        senses = (sentences(definition, concept.term) for definition in concept.definitions)
        scopes = dict.fromkeys(sense.scope for sense in concept.senses if sense.scope)
        return cls(concept.names, [found for found in senses if found], "; ".join(scopes))

    @property
    def leads(self) -> list[str]:
        """With no definition the term stands in, so that such a concept competes in each field."""
        return [f"{self.names[0]} – {sense[0]}" for sense in self.senses] or self.names[:1]

    @property
    def text(self) -> str:
        said = [sentence for sense in self.senses for sentence in sense]
        return " ".join(filter(None, [", ".join(self.names), self.scope, *said]))


def fields_of(documents: Sequence[Document]) -> Fields:
    return {
        "name": Field.of([document.names for document in documents]),
        "lead": Field.of([document.leads for document in documents]),
        "text": Field.of([[document.text] for document in documents]),
    }


def popularity(documents: Sequence[Document], lexicon: Lexicon) -> Floats:
    """The log of how many other concepts' definitions name each concept, in any word order."""
    owners: dict[frozenset[str], set[int]] = defaultdict(set)
    for i, document in enumerate(documents):
        for name in document.names:
            if not name.isupper():  # an abbreviation would collect its lower-case look-alikes
                owners[frozenset(lexicon.lemmas(name))].add(i)
    vocabulary = frozenset[str]().union(*owners)
    mentions = np.zeros(len(documents), np.float32)
    for i, document in enumerate(documents):
        named: set[int] = set()
        for lemmas in (lexicon.lemmas(text) for sense in document.senses for text in sense):
            for start in range(len(lemmas)):
                for end in range(start, min(start + _LONGEST_MENTION, len(lemmas))):
                    if lemmas[end] not in vocabulary:
                        break
                    named.update(owners.get(frozenset(lemmas[start : end + 1]), ()))
        mentions[list(named - {i})] += 1
    return np.log1p(mentions)
