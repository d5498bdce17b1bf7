"""From entries to concepts: join a term's senses, follow redirects and cross-references."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import regex

from experts.text.normalisation import words
from moe.glossary.concept import Concept, Entry, Glossary, Problem, Sense
from moe.glossary.definition import cross_references, without_references
from moe.glossary.header import parse_header
from moe.glossary.names import NameTable, spelled

_ENDING = regex.compile(r"(?<=\p{Cyrillic}{3})[аеєиіїйоуюяь]+\b")
_SHORTEST_GUESS = 12  # one letter tells short terms apart: тригер, тример


def link(entries: Sequence[Entry]) -> Glossary:
    """Every entry ends up in a concept, or as one. Whatever is doubtful becomes a problem."""
    return _Linker(entries).glossary()


def _stems(name: str) -> str:
    """A name without its final vowels, so that a singular finds a plural."""
    return _ENDING.sub("", spelled(name)) or name


class _Linker:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self.problems: list[Problem] = []
        self.concepts: dict[str, Concept] = {}
        self.homes: dict[int, Concept] = {}
        self.unresolved: set[int] = set()
        self.places: dict[tuple[str, str, str], int] = {}  # the first entry to say each thing

    @cached_property
    def names(self) -> NameTable:
        return NameTable(entry.names for entry in self.entries)

    @cached_property
    def stems(self) -> NameTable:
        return NameTable([_stems(name) for name in entry.names] for entry in self.entries)

    def glossary(self) -> Glossary:
        redirects = [i for i, entry in enumerate(self.entries) if entry.redirect]
        for i, entry in enumerate(self.entries):
            if not entry.redirect:
                self.settle(i)
        own = len(self.concepts)
        broken = sum(not self.follow(i) for i in redirects)
        for i, entry in enumerate(self.entries):
            self.relate(i, cross_references(entry.redirect or entry.sense.definition))
        counts = {
            "entries": len(self.entries),
            "headwords": own,
            "further senses": len(self.entries) - len(redirects) - own,
            "redirects followed": len(redirects) - broken,
            "redirects unresolved": broken,
        }
        return Glossary(list(self.concepts.values()), counts=counts, problems=self.problems)

    def settle(self, i: int) -> None:
        """Make an entry a sense of the concept that its headword names."""
        entry = self.entries[i]
        concept = self.concepts.setdefault(
            key := spelled(entry.names[0]), Concept([], note=entry.note)
        )
        earlier = self.places.setdefault((key, entry.sense.scope, entry.sense.definition), i)
        if earlier != i and not entry.redirect:
            detail = f"{entry.names[0]}: as at {self.entries[earlier].place}"
            self.problems.append(Problem("duplicate", entry.place, detail))
        if entry.sense != Sense() and entry.sense not in concept.senses:
            concept.senses.append(entry.sense)
        self.move_in(i, concept)

    def move_in(self, i: int, concept: Concept) -> None:
        self.homes[i] = concept
        self.add_names(concept, self.entries[i].names)

    @staticmethod
    def add_names(concept: Concept, names: Iterable[str]) -> None:
        known = set(map(spelled, concept.names))
        for name in names:
            if spelled(name) not in known:
                known.add(spelled(name))
                concept.names.append(name)

    def follow(self, start: int) -> bool:
        """Walk a chain of redirects. A chain with no end becomes a concept with no definition."""
        chain: dict[int, None] = {}
        i = start
        while i not in self.homes:
            chain[i] = None
            entry = self.entries[i]
            text = without_references(entry.redirect).strip(" .")
            target = self.target(i, text, "redirect")
            if target is None or target in chain:
                fault = "broken redirect" if target is None else "circular redirect"
                self.problems.append(
                    Problem(fault, entry.place, f"{entry.names[0]} = {entry.redirect}")
                )
                self.settle(i)
                self.unresolved.add(i)
                if target is None:
                    self.add_names(self.homes[i], parse_header(text)[0])
            else:
                i = target
        for link in chain:
            self.move_in(link, self.homes[i])
        if i in self.unresolved:
            self.unresolved.update(chain)
        return start not in self.unresolved

    def relate(self, i: int, references: Iterable[str]) -> None:
        concept, entry = self.homes[i], self.entries[i]
        linked = {name: self.concepts.get(spelled(name)) for name in entry.related}
        terms = [own.term for own in linked.values() if own]
        for reference in (*(name for name, own in linked.items() if not own), *references):
            target = self.target(i, reference, "cross-reference")
            if target is None:
                detail = f"{entry.names[0]} → {reference}"
                self.problems.append(Problem("broken cross-reference", entry.place, detail))
            else:
                terms.append(self.homes[target].term)
        concept.related = [t for t in dict.fromkeys(concept.related + terms) if t != concept.term]

    def target(self, source: int, text: str, kind: str) -> int | None:
        """The entry that a reference means. Matches by ending or by one letter are reported."""
        whole = text.strip(" .")
        names, sense = parse_header(whole)
        written = [whole, *names, *(f"{name} {sense.scope}" for name in names if sense.scope)]
        attempts = (
            (False, self.names.find, written),
            (True, lambda name: self.stems.find(_stems(name)), names),
            (True, self.names.find_misspelt, [n for n in names if len(n) >= _SHORTEST_GUESS]),
        )
        for guessed, find, candidates in attempts:
            for name in filter(words, candidates):
                found = [i for i in find(name) if i != source]
                if not found or (guessed and len({self.entries[i].names[0] for i in found}) > 1):
                    continue
                best = min(
                    found,
                    key=lambda i: (
                        bool(sense.number) and self.entries[i].sense.number != sense.number,
                        bool(self.entries[i].redirect),
                    ),
                )
                if guessed:
                    detail = f"{whole} → {self.entries[best].names[0]}"
                    place = self.entries[source].place
                    self.problems.append(Problem(f"inexact {kind}", place, detail))
                return best
        return None
