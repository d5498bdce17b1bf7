"""A model's glossary as a file that other tools, and this one, can read."""

from collections.abc import Sequence

from moe.exchange.spreadsheet import SPREADSHEETS, Cell, spreadsheet
from moe.exchange.tbx import tbx
from moe.glossary.columns import joined
from moe.glossary.concept import Concept, Sense

EXPORTS = (".tbx", *SPREADSHEETS)

_TITLES = ("term", "synonyms", "definition", "subject", "related")


def exported(glossaries: Sequence[tuple[Sequence[Concept], str]], suffix: str) -> bytes:
    """A row, or an entry, for each sense. Each glossary comes with its language."""
    senses = [
        (own, _flat(sense), language)
        for concepts, language in glossaries
        for own in concepts
        for sense in own.senses or [Sense()]
    ]
    if suffix.lower() == ".tbx":
        return tbx(senses, glossaries[0][1])
    others = [*{title: None for _, sense, _ in senses for title in sense.columns}]
    rows: list[Sequence[Cell]] = [[*_TITLES, *others]]
    for own, sense, _ in senses:
        named = own.term, joined(own.names[1:]), sense.definition, "; ".join(sense.labels)
        rows.append([*named, joined(own.related), *map(sense.columns.get, others)])
    return spreadsheet({"Glossary": rows}, suffix)


def _flat(sense: Sense) -> Sense:
    """With the notes of a dictionary's header as columns."""
    notes = {
        "scope": sense.scope,
        "grammar": joined(sense.grammar),
        "symbol": joined(sense.symbols),
    }
    columns = {title: note for title, note in notes.items() if note} | sense.columns
    return Sense(sense.definition, labels=sense.labels, columns=columns)
