"""Adding, changing and removing a glossary's entries. Each gives a new list of concepts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from experts.text.normalisation import SURROGATE, readable
from moe.errors import MoeError
from moe.glossary.columns import items
from moe.glossary.concept import Concept, Sense
from moe.glossary.names import NameTable, spelled
from moe.glossary.readers.entries import check_lengths

_MOST_FIELDS = 200  # synonyms and columns of one edit


@dataclass(frozen=True)
class Edit:
    """What an entry is to say. None leaves a field as it is, and an empty one clears it."""

    term: str | None = None
    definition: str | None = None
    synonyms: str | Sequence[str] | None = None
    subject: str | None = None
    columns: Mapping[str, str] | None = None  # the others stay


def entry_of(edit: Edit) -> Concept:
    return _edited(Concept([""]), edit, 0)


def added(concepts: Sequence[Concept], names: NameTable, edit: Edit) -> list[Concept]:
    """A new concept, or a further sense of the one that has this headword."""
    new = entry_of(edit)
    if (at := headed(concepts, names, new.term)) is None:
        return [*concepts, new]
    old = concepts[at]
    if {*new.definitions} <= {*old.definitions}:
        raise MoeError(f"the glossary has '{old.term}' already; change that entry")
    return [*concepts[:at], _both(old, new), *concepts[at + 1 :]]


def united(glossaries: Iterable[Sequence[Concept]]) -> list[Concept]:
    """All concepts in order. Those that have one headword become one, with all their senses."""
    found: dict[str, Concept] = {}
    for concept in chain.from_iterable(glossaries):
        old = found.get(key := spelled(concept.term))
        found[key] = concept if old is None or old == concept else _both(old, concept)
    return list(found.values())


def _both(old: Concept, new: Concept) -> Concept:
    return Concept(
        _distinct(old.names + new.names),
        old.senses + [sense for sense in new.senses if sense not in old.senses],
        [*dict.fromkeys(old.related + new.related)],
        old.note or new.note,
        [*dict.fromkeys(old.descriptions + new.descriptions)],
    )


def changed(
    concepts: Sequence[Concept], names: NameTable, term: str, edit: Edit, sense: int | None
) -> list[Concept]:
    """`sense` counts from 1, and is needed to change one of several."""
    at = position(concepts, names, term)
    old = concepts[at]
    if edit == Edit():
        raise MoeError(f"nothing to change in '{old.term}'; give a new value")
    if (edit.definition, edit.subject, edit.columns or None) == (None, None, None):
        sense = 1
    new = _edited(old, edit, _sense(old, sense))
    if headed(concepts, names, new.term) not in (None, at):
        raise MoeError(f"another entry has the headword '{new.term}'; choose another")
    return _relinked([*concepts[:at], new, *concepts[at + 1 :]], old.term, [new.term])


def removed(
    concepts: Sequence[Concept], names: NameTable, term: str, sense: int | None
) -> list[Concept]:
    """Without a concept, or without one of its senses."""
    at = position(concepts, names, term)
    old, rest = concepts[at], [*concepts[:at], *concepts[at + 1 :]]
    if sense is not None:
        gone = _sense(old, sense)
        senses = [own for i, own in enumerate(old.senses) if i != gone]
        return [*rest[:at], replace(old, senses=senses), *rest[at:]]
    if not rest:
        raise MoeError(f"'{old.term}' is the only entry; add another first")
    return _relinked(rest, old.term, [])


def position(concepts: Sequence[Concept], names: NameTable, term: str) -> int:
    """Only a headword will do, so that no other entry is changed by mistake."""
    if (at := headed(concepts, names, term)) is not None:
        return at
    near = names.find(term) or names.find_misspelt(term)
    hint = f"; did you mean '{concepts[near[0]].term}'?" if near else ""
    raise MoeError(f"no entry has the headword '{readable(term)[:80]}'{hint}")


def headed(concepts: Sequence[Concept], names: NameTable, term: str) -> int | None:
    return next((i for i in names.find(term) if spelled(concepts[i].term) == spelled(term)), None)


def _sense(concept: Concept, number: int | None) -> int:
    count = max(1, len(concept.senses))
    if (number is None and count > 1) or (number is not None and not 1 <= number <= count):
        raise MoeError(f"'{concept.term}' has senses 1 to {count}; choose one with --sense")
    return (number or 1) - 1


def _edited(concept: Concept, edit: Edit, at: int) -> Concept:
    term = concept.term if edit.term is None else edit.term
    synonyms = concept.names[1:] if edit.synonyms is None else edit.synonyms
    synonyms = items(synonyms) if isinstance(synonyms, str) else synonyms
    columns = {readable(title): readable(cell) for title, cell in (edit.columns or {}).items()}
    if not spelled(term) or "" in columns:
        raise MoeError("the term or a column's title is empty; fill it in")
    if len(columns) + len(synonyms) * (edit.synonyms is not None) > _MOST_FIELDS:
        raise MoeError(f"give {_MOST_FIELDS} synonyms and columns at most")
    short = (term, *synonyms, *columns, edit.subject or "")
    for text in (edit.definition or "", *columns.values()):
        check_lengths(short, text, readable(term)[:40])
        if SURROGATE.search(text + "".join(short)):
            raise MoeError("the entry is not valid text; set the terminal to UTF-8")

    sense = concept.senses[at] if concept.senses else Sense()
    sense = replace(sense, columns={t: own for t, own in (sense.columns | columns).items() if own})
    if edit.definition is not None:
        sense = replace(sense, definition=readable(edit.definition))
    if edit.subject is not None:
        sense = replace(sense, labels=tuple(_distinct(edit.subject.split(";"))))
    senses = [*concept.senses[:at], *[sense] * (sense != Sense()), *concept.senses[at + 1 :]]
    return replace(concept, names=_distinct([term, *synonyms]), senses=senses)


def _distinct(names: Sequence[str]) -> list[str]:
    found: dict[str, str] = {}
    for name in filter(spelled, names):
        found.setdefault(spelled(name), readable(name))
    return list(found.values())


def _relinked(concepts: list[Concept], term: str, instead: list[str]) -> list[Concept]:
    return [
        replace(own, related=[new for t in own.related for new in (instead if t == term else [t])])
        if term in own.related
        else own
        for own in concepts
    ]
