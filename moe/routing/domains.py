"""Dividing what a user trains on into domains, each of which gets a pair."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from experts.text.lemmas import detect_language
from experts.text.normalisation import words
from moe.errors import MoeError
from moe.glossary.columns import Layout
from moe.glossary.concept import Concept, Glossary, Sense
from moe.glossary.loading import Glossaries, as_glossary, listed
from moe.glossary.names import label_key
from moe.routing.naming import check_count, free_name, named

log = logging.getLogger("moe")

ROUTES = ("glossary", "subject")
REST = "general"  # the pair of entries with no subject, or a rare one


def by_glossary(glossaries: Glossaries, layout: Layout | None) -> dict[str, Glossary]:
    if isinstance(glossaries, Glossary):
        name = Path(next(iter(glossaries.sources), "")).stem
        return {free_name(name, ()): as_glossary(glossaries, layout, marks=True)}
    check_count(len(sources := listed(glossaries)))
    domains: dict[str, Glossary] = {}
    for source in sources:
        domains[free_name(Path(source).stem, domains)] = as_glossary(source, layout, marks=True)
    return domains or {"": as_glossary((), layout, marks=True)}  # which says that none is given


def by_subject(glossary: Glossary, least: int, pairs: Collection[str]) -> dict[str, Glossary]:
    """Each sense goes to the first of its subjects that has `least` concepts, or one of `pairs`."""
    sizes = Counter(key for own in glossary.concepts for key in {*map(label_key, own.labels)})
    names = {label_key(label): label for c in glossary.concepts[::-1] for label in c.labels}
    names = {k: own for k, own in names.items() if k and (sizes[k] >= least or named(k, pairs))}
    if not (names or named(REST, pairs)):
        found = f"no subject has {least} concepts" if sizes else "no entry has a subject"
        raise MoeError(f"{found}; add a 'subject' column, or lower switch.least_concepts")

    def subject(sense: Sense) -> str:
        keys = (key for key in map(label_key, sense.labels) if key in names)
        return names.get(next(keys, REST), REST)

    parts: dict[str, list[Concept]] = defaultdict(list)
    for concept in glossary.concepts:
        for name in {subject(sense): None for sense in concept.senses or [Sense()]}:
            senses = [sense for sense in concept.senses if subject(sense) == name]
            parts[name].append(replace(concept, senses=senses))
    check_count(len(parts))
    if rest := parts.get(REST):
        log.info("%d concepts of no subject or a rare one go to the pair '%s'", len(rest), REST)
    # A few entries would often be taken for a neighbouring language.
    language = glossary.language or detect_language([*glossary.texts()])
    largest_first = sorted(parts, key=lambda name: -len(parts[name]))
    return {name: part_of(glossary, parts[name], language) for name in largest_first}


def part_of(glossary: Glossary, concepts: list[Concept], language: str = "") -> Glossary:
    """Some concepts, with the marked words that they use."""
    part = Glossary(concepts, glossary.sources, language=language)
    said = {word for text in part.texts() for word in words(text)} if glossary.splits else set()
    for level, splits in glossary.splits.items():
        if kept := {word: split for word, split in splits.items() if word in said}:
            part.splits[level] = kept
    return part
