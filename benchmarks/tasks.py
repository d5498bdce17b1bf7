"""The tests: what a system may learn from, what it searches, and what it is asked."""

import csv
import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from benchmarks.hill import hill
from benchmarks.reporting import DATA, data_folder
from experts.segmentation.marks import strip_marks
from experts.text.normalisation import words
from moe.evaluation.queries import Labelled, read_labelled, right_answers
from moe.glossary.concept import Concept, Entry, Glossary
from moe.glossary.definition import sentences, without_references
from moe.glossary.files import read_text
from moe.glossary.loading import read_glossary
from moe.glossary.names import NameTable, spelled
from moe.glossary.readers.text import read_articles

TEST, DEVELOPMENT = 0, 1
_VALIDATION = "fts_dl_ukr_@_subworded_simple_validation - 136.txt"


@dataclass(frozen=True)
class Task:
    name: str
    title: str
    training: Glossary
    indexed: Glossary
    queries: list[Labelled]
    tuning: NDArray[np.bool_]  # the rows that settings may be tuned on
    reported: dict[str, NDArray[np.bool_]]
    language: str = "uk"

    @property
    def trained_on(self) -> str:
        """Tasks with the same name here share their trained models."""
        return "wordnet" if self.name.startswith("hill") else self.name

    @property
    def presets(self) -> tuple[str, ...]:
        return ("english",) if self.language == "en" else ("fast", "base")

    def answers(self) -> list[list[int]]:
        names = NameTable(concept.names for concept in self.indexed.concepts)
        return [right_answers(query.term, names) for query in self.queries]


def descriptions() -> Task:
    """Independently worded queries against the whole dictionary."""
    folder = data_folder() / "descriptions"
    files = [read_labelled(folder / name) for name in ("textbook.tsv", "everyday.tsv")]
    odd = np.array([row % 2 == 1 for rows in files for row in range(1, len(rows) + 1)])
    glossary = read_glossary("physics")
    queries = [query for rows in files for query in rows]
    reported = {"all rows": np.ones_like(odd), "even rows": ~odd}
    return Task("descriptions", "Descriptions", glossary, glossary, queries, odd, reported)


def written(column: str) -> list[Labelled]:
    """Model-written queries about 62 of the physics dictionary's terms."""
    with (DATA / "physics.tsv").open(encoding="utf-8") as file:
        return [Labelled(row["term"], row[column]) for row in csv.DictReader(file, delimiter="\t")]


def bucket(term: str) -> int:
    return int(hashlib.sha1(term.encode()).hexdigest(), 16) % 10


def unseen(glossary: Glossary | None = None) -> Task:
    """Held-out concepts' first sentences against every term, by its name alone."""
    glossary = glossary or read_glossary("physics")
    defined = [concept for concept in glossary.concepts if concept.definitions]
    held_out = [concept for concept in defined if bucket(concept.term) in (TEST, DEVELOPMENT)]
    training = _without(glossary, held_out)
    queries = [
        Labelled(concept.term, first)
        for concept in held_out
        for first in sentences(concept.definitions[0], concept.term)[:1]
        if len(words(first)) >= 3
    ]
    test = np.array([bucket(query.term) == TEST for query in queries])
    candidates = Glossary([Concept([concept.term]) for concept in defined], glossary.sources)
    return Task("unseen", "Unseen terms", training, candidates, queries, ~test, {"test": test})


def entries_of(name: str) -> list[Entry]:
    """Of one of the physics dictionary's files, before redirects add names to them."""
    path = data_folder() / "physics" / name
    return [e for e in read_articles(strip_marks(read_text(path)), path) if isinstance(e, Entry)]


def validation() -> Task:
    """The authors' 136 entries, held out. A redirect is asked by its target's first sentence."""
    glossary, entries = read_glossary("physics"), entries_of(_VALIDATION)
    names = NameTable(concept.names for concept in glossary.concepts)
    held_out = [glossary.concepts[names.find(entry.names[0])[0]] for entry in entries]
    queries = []
    for entry, concept in zip(entries, held_out, strict=True):
        definition = entry.sense.definition or " ".join(concept.definitions[:1])
        queries.append(Labelled(entry.names[0], " ".join(sentences(definition, concept.term)[:1])))
    training, none = _without(glossary, held_out), np.zeros(len(queries), bool)
    return Task("validation", "Authors' entries", training, training, queries, none, {"all": ~none})


def _without(glossary: Glossary, held_out: list[Concept]) -> Glossary:
    """The defined concepts, with no name, redirect or cross-reference of those held out."""
    hidden, left_out = {spelled(n) for c in held_out for n in c.names}, set(map(id, held_out))
    kept = [
        Concept(
            [name for name in concept.names if spelled(name) not in hidden],
            [replace(s, definition=without_references(s.definition)) for s in concept.senses],
            [term for term in concept.related if spelled(term) not in hidden],
        )
        for concept in glossary.concepts
        if concept.definitions and id(concept) not in left_out
    ]
    training = Glossary([concept for concept in kept if concept.names], glossary.sources)
    seen = {word for text in training.texts() for word in words(text)}
    training.splits = {
        level: {word: split for word, split in splits.items() if word in seen}
        for level, splits in glossary.splits.items()
    }
    return training


def hill_descriptions() -> Task:
    data = hill()
    queries = data.development_descriptions, data.descriptions
    return _english("hill-200", "Hill's descriptions", data.candidates, *queries)


def hill_unseen() -> Task:
    """The unseen words are bare terms among candidates of which most have their glosses."""
    data = hill()
    queries = data.development_unseen, data.unseen
    return _english("hill-500", "Hill's unseen words", data.candidates, *queries)


def hill_unseen_by_name() -> Task:
    """No candidate has a gloss, so that nothing tells an unseen word from the others."""
    data = hill()
    candidates = Glossary([Concept([concept.term]) for concept in data.candidates.concepts])
    queries = data.development_unseen, data.unseen
    return _english("hill-500-names", "Hill's unseen words, by name alone", candidates, *queries)


def _english(
    name: str, title: str, candidates: Glossary, tuning: list[Labelled], test: list[Labelled]
) -> Task:
    tuned = np.arange(len(tuning) + len(test)) < len(tuning)
    training = hill().training
    return Task(name, title, training, candidates, tuning + test, tuned, {"test": ~tuned}, "en")


TASKS: dict[str, Callable[[], Task]] = {
    "descriptions": descriptions,
    "unseen": unseen,
    "hill-200": hill_descriptions,
    "hill-500": hill_unseen,
    "hill-500-names": hill_unseen_by_name,
}
