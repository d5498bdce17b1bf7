"""What a glossary holds once it is read."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from experts.segmentation.splitter import Split
from moe.glossary.columns import UNNAMED, holding, items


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
    related: tuple[str, ...] = ()  # where the source links them itself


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
        return [*{sense.definition: None for sense in self.senses if sense.definition}]

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(label for sense in self.senses for label in sense.labels))

    @property
    def columns(self) -> dict[str, str]:
        """The other columns of all its senses."""
        found: dict[str, dict[str, None]] = {}
        for sense in self.senses:
            for title, cell in sense.columns.items():
                found.setdefault(title, {})[cell] = None
        return {title: "; ".join(cells) for title, cells in found.items()}

    @property
    def equivalents(self) -> dict[str, list[str]]:
        """Its terms in other languages, by their codes."""
        found: dict[str, list[str]] = {}
        for title, cell in self.columns.items():
            role, language = holding(title)
            if role == "term" or (role == "synonyms" and language):
                found.setdefault(language or UNNAMED, []).extend(items(cell))
        return found

    def cell(self, role: str) -> str:
        """What its columns say of its own term, such as its `status`."""
        return "; ".join(
            own for title, own in self.columns.items() if holding(title) == (role, None)
        )

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Concept:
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
    language: str = ""  # if its files say so
    notes: list[str] = field(default_factory=list)  # on choices made in reading them

    def texts(self) -> Iterator[str]:
        """Every name, definition and description."""
        for concept in self.concepts:
            yield from concept.names
            yield from concept.definitions
            yield from concept.descriptions
