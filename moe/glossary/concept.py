"""What a glossary holds once it is read."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from experts.segmentation.splitter import Split


@dataclass(frozen=True)
class Sense:
    """One entry's account of a concept, in its original spelling."""

    definition: str = ""
    number: str = ""
    scope: str = ""
    labels: tuple[str, ...] = ()
    grammar: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()
    columns: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Entry:
    """One record of a file, before redirects are followed. The first name is its headword."""

    names: tuple[str, ...]
    sense: Sense
    place: str
    redirect: str = ""
    note: str = ""
    related: tuple[str, ...] = ()  # headwords, where the source links them itself


@dataclass
class Concept:
    """An answer: a headword with its other names, senses and cross-references."""

    names: list[str]
    senses: list[Sense] = field(default_factory=list)
    related: list[str] = field(default_factory=list)
    note: str = ""
    descriptions: list[str] = field(default_factory=list)  # what users have asked it by

    @property
    def term(self) -> str:
        return self.names[0]

    @property
    def definitions(self) -> list[str]:
        return [sense.definition for sense in self.senses if sense.definition]

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(label for sense in self.senses for label in sense.labels))

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Concept":
        """The inverse of `dataclasses.asdict` after a trip through JSON."""
        senses = []
        for sense in stored["senses"]:
            tuples = {key: tuple(sense[key]) for key in ("labels", "grammar", "symbols")}
            senses.append(Sense(**{**sense, **tuples}))
        return cls(**{**stored, "senses": senses})


@dataclass(frozen=True)
class Problem:
    """Something in a file that was not read to the letter."""

    kind: str
    place: str
    detail: str


@dataclass
class Glossary:
    """Concepts, with an account of the entries that they came from."""

    concepts: list[Concept]
    sources: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    splits: dict[str, dict[str, Split]] = field(default_factory=dict)  # level -> word -> split

    def texts(self) -> Iterator[str]:
        """Every name, definition and description."""
        for concept in self.concepts:
            yield from concept.names
            yield from concept.definitions
            yield from concept.descriptions
