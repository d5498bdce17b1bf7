"""Files of queries, with or without their right answers."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from experts.text.normalisation import SURROGATE, normalise, words
from moe.errors import MoeError
from moe.glossary.columns import holding
from moe.glossary.files import read_text
from moe.glossary.header import parse_header
from moe.glossary.loading import Source
from moe.glossary.names import NameTable
from moe.glossary.tables import TABLES, Table, chosen, read_tables

log = logging.getLogger("moe")

MAX_QUERY_CHARACTERS = 2000
MAX_TERMS, MAX_TERM_CHARACTERS = 1000, 200  # to be judged together

_COLUMNS = {"term": "term", "definition": "description"}
_MORE_TITLES = {"answer": "term", "відповідь": "term"}
_MORE_TITLES |= dict.fromkeys(
    ("query", "queries", "descriptions", "запит", "запити", "описи"), "description"
)


@dataclass(frozen=True)
class Labelled:
    """A description and the term that it should find."""

    term: str
    description: str
    place: str = field(default="", compare=False, repr=False)  # the file and row


Descriptions = Source | Iterable[Source | Labelled]


def check_query(query: str, place: str = "") -> str:
    """Refuse a query that is empty, too long or not text."""
    _check_text(query, f"{place}the query", MAX_QUERY_CHARACTERS)
    if not normalise(query):
        raise MoeError(f"{place}the query is empty; describe the concept in a few words")
    return query


def check_asked(verb: str, queries: Iterable[str], top: int) -> list[str]:
    if top < 1:
        raise MoeError(f"top must be 1 or more, not {top}")
    if isinstance(queries, str):
        raise MoeError(f"{verb}_all takes a list of queries; use {verb} for one")
    return [check_query(query) for query in queries]


def check_terms(terms: str | Iterable[str]) -> list[str]:
    """Refuse too few or too many terms, and one that is too long or has no word."""
    listed = [terms] if isinstance(terms, str) else list(islice(terms, MAX_TERMS + 1))
    if not 1 <= len(listed) <= MAX_TERMS:
        raise MoeError(f"give from 1 to {MAX_TERMS:,} terms to judge")
    for number, term in enumerate(listed, 1):
        _check_text(term, f"term {number}", MAX_TERM_CHARACTERS)
        if not words(term):
            raise MoeError(f"term {number} has no letters or digits; mend or remove it")
    return listed


def _check_text(text: str, what: str, most: int) -> None:
    if len(text) > most:
        raise MoeError(f"{what} is over {most:,} characters; shorten it")
    if SURROGATE.search(text):
        raise MoeError(f"{what} is not valid text; set the terminal to UTF-8")


def read_queries(path: Path, column: str | None = None) -> list[str]:
    """The description column of a table, or each line of a text file."""
    if path.suffix.lower() not in TABLES:
        lines = enumerate((line.strip() for line in read_text(path).split("\n")), 1)
        return [check_query(line, f"{path}:{number}: ") for number, line in lines if line]
    return [cells[0] for _, cells in _rows(path, ["description"], column)]


def read_labelled(path: Path) -> list[Labelled]:
    """A table with `term` and `description` columns."""
    rows = _rows(path, ["term", "description"])
    return [Labelled(term, description, place) for place, (term, description) in rows]


def query_tables(
    path: Path, wanted: Sequence[str], column: str | None = None
) -> list[tuple[Table, list[str]]]:
    """The tables that have the wanted columns, with their titles. `column` is the description's."""

    def role(title: str) -> str | None:
        if column and not column.isdecimal() and normalise(title) == normalise(column):
            return "description"
        own = _MORE_TITLES.get(normalise(title)) or _COLUMNS.get(holding(title).role or "")
        return None if column and own == "description" and not column.isdecimal() else own

    def recognise(cells: Sequence[str]) -> int:
        return sum(map(bool, cells)) * {*map(role, cells)}.issuperset(wanted)

    tables, found = read_tables(path, recognise), []
    for table in tables:
        titles = table.titles
        if column and column.isdecimal():
            found.append((table, [chosen(column, titles, path)]))
        elif table.header is not None:
            matches = [[title for title in titles if role(title) == own] for own in wanted]
            # Beside `term`, a column such as `English` holds equivalents.
            matches = [[t for t in own if not holding(t).language] or own for own in matches]
            if twice := next((own for own in matches if len(own) > 1), None):
                raise MoeError(f"{path}: '{twice[0]}' and '{twice[1]}' mean the same; rename one")
            found.append((table, [own[0] for own in matches]))
        elif any(other.header is not None for other in tables):
            log.warning("%s has no column of descriptions, and is not used", table.place)
    if not found:
        remedy = "add one" + ", or give --query-column" * (len(wanted) == 1)
        raise MoeError(
            f"{path}: no header row names {column or ' and '.join(wanted)} "
            f"(the columns are: {tables[0].describe()}); {remedy}"
        )
    return found


def gather_labelled(sources: Descriptions) -> list[Labelled]:
    """The rows of files, and rows that are given as they are."""
    rows: list[Labelled] = []
    for item in [sources] if isinstance(sources, str | os.PathLike) else sources:
        if isinstance(item, Labelled):
            check_query(item.description, f"{item.term}: ")
        rows += [item] if isinstance(item, Labelled) else read_labelled(Path(item))
    return rows


def owners_of(term: str, names: NameTable) -> list[int]:
    """The concepts that a label names, as written or as a header."""
    return names.find(term) or [i for name in parse_header(term)[0][:1] for i in names.find(name)]


def right_answers(term: str, names: NameTable) -> list[int]:
    """A label's owners, or the one concept that is a typo away from it."""
    found = owners_of(term, names)
    if not found and len(misspelt := names.find_misspelt(term)) == 1:
        return misspelt
    return found


def _rows(path: Path, wanted: list[str], column: str | None = None) -> list[tuple[str, list[str]]]:
    """Each row's place and wanted cells. The description is the last of them."""
    rows = []
    for table, titles in query_tables(path, wanted, column):
        for line, cells in table.rows():
            place = f"{path.with_name(table.place)}:{line}"
            if empty := [own for own, t in zip(wanted, titles, strict=True) if t not in cells]:
                raise MoeError(f"{place}: the {empty[0]} is empty; fill or remove this row")
            check_query(cells[titles[-1]], f"{place}: ")
            rows.append((place, [cells[title] for title in titles]))
    if not rows:
        raise MoeError(f"{path}: no rows under the header")
    return rows
