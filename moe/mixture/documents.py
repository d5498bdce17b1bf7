"""A concept as the experts read it."""

from dataclasses import dataclass

from moe.glossary.concept import Concept
from moe.glossary.definition import sentences


@dataclass(frozen=True)
class Document:
    names: list[str]
    senses: list[list[str]]  # the sentences of each definition
    scope: str = ""
    descriptions: tuple[str, ...] = ()  # users' own wordings

    @classmethod
    def of(cls, concept: Concept) -> Document:
        senses = (sentences(definition, concept.term) for definition in concept.definitions)
        scopes = "; ".join(dict.fromkeys(sense.scope for sense in concept.senses if sense.scope))
        return cls(concept.names, [s for s in senses if s], scopes, tuple(concept.descriptions))

    @property
    def openings(self) -> list[str]:
        """Each definition's first sentence, and each description. A bare term has none."""
        return [*(sense[0] for sense in self.senses), *self.descriptions]

    @property
    def leads(self) -> list[str]:
        """With no definition the term stands in, so that such a concept competes in each field."""
        return [f"{self.names[0]} – {opening}" for opening in self.openings] or self.names[:1]

    @property
    def text(self) -> str:
        said = [sentence for sense in self.senses for sentence in sense]
        parts = [", ".join(self.names), self.scope, *said, *self.descriptions]
        return " ".join(filter(None, parts))
