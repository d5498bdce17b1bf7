"""Users' labelled descriptions, joined to the concepts that they name."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

from experts.text.normalisation import normalise, readable
from moe.errors import MoeError
from moe.evaluation.queries import Labelled, owners_of
from moe.glossary.concept import Concept, Glossary
from moe.glossary.names import NameTable

log = logging.getLogger("moe")

_MOST_HINTS = 100  # each costs a search through the names


def with_descriptions(glossary: Glossary, rows: Sequence[Labelled]) -> Glossary:
    """A row whose term the glossary lacks is reported. No term is guessed: тригер is not тример."""
    if not rows:
        return glossary
    names = NameTable(concept.names for concept in glossary.concepts)
    added: dict[int, list[str]] = {}
    unknown: list[str] = []
    for row in rows:
        owners = owners_of(row.term, names)
        for owner in owners:
            added.setdefault(owner, []).append(readable(row.description))
        if not owners:
            near = names.find_misspelt(row.term) if len(unknown) < _MOST_HINTS else []
            hint = f" (did you mean '{glossary.concepts[near[0]].term}'?)" if near else ""
            place = f"{row.place}: " if row.place else ""
            unknown.append(f"{place}the glossary has no term '{readable(row.term)}'{hint}")
    if not added:
        raise MoeError(f"{unknown[0]}, nor that of any other description; check the term column")
    for problem in unknown:
        log.warning("%s, so this description is not used", problem)
    log.info("Using %d of %d labelled descriptions", len(rows) - len(unknown), len(rows))
    return _extended(glossary, added)


def carry_over(concepts: Sequence[Concept], glossary: Glossary) -> Glossary:
    """Give the descriptions of `concepts` to those of another glossary that have their terms."""
    described = [concept for concept in concepts if concept.descriptions]
    if not described:
        return glossary
    names = NameTable(concept.names for concept in glossary.concepts)
    added: dict[int, list[str]] = {}
    for concept in described:
        for owner in names.find(concept.term):
            added.setdefault(owner, []).extend(concept.descriptions)
    if gone := sum(len(c.descriptions) for c in described if not names.find(c.term)):
        log.warning(
            "%d labelled descriptions are left out, as the glossary lacks their terms", gone
        )
    return _extended(glossary, added)


def _extended(glossary: Glossary, added: Mapping[int, list[str]]) -> Glossary:
    """A copy with more descriptions. One that is repeated counts once."""
    concepts = list(glossary.concepts)
    for i, texts in added.items():
        distinct: dict[str, str] = {}
        for text in concepts[i].descriptions + texts:
            distinct.setdefault(normalise(text), text)
        concepts[i] = replace(concepts[i], descriptions=list(distinct.values()))
    return replace(glossary, concepts=concepts)
