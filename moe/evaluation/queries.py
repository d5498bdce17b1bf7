"""Files of queries, with or without their right answers."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from experts.text.normalisation import normalise, words
from moe.errors import MoeError
from moe.glossary.files import read_text
from moe.glossary.header import parse_header
from moe.glossary.loading import Source
from moe.glossary.names import NameTable
from moe.glossary.readers import COLUMNS
from moe.glossary.tables import Row, read_table

MAX_QUERY_CHARACTERS = 2000
MAX_TERMS, MAX_TERM_CHARACTERS = 1000, 200  # to be judged together

_SURROGATE = re.compile("[\ud800-\udfff]")
_COLUMNS = {
    "term": COLUMNS["term"] | {"answer", "відповідь"},
    "description": COLUMNS["definition"] | {"query", "запит"},
}


@dataclass(frozen=True)
class Labelled:
    """A description and the term that it should find."""

    term: str
    description: str
    place: str = field(default="", compare=False, repr=False)  # the file and row


Descriptions = Source | Iterable[Source | Labelled]


def check_query(query: str, place: str = "") -> str:
    """Refuse a query that is empty, too long or not text."""
    if len(query) > MAX_QUERY_CHARACTERS:
        raise MoeError(f"{place}the query is over {MAX_QUERY_CHARACTERS:,} characters; shorten it")
    if _SURROGATE.search(query):
        raise MoeError(f"{place}the query is not valid text; set the terminal to UTF-8")
    if not normalise(query):
        raise MoeError(f"{place}the query is empty; describe the concept in a few words")
    return query


def check_terms(terms: str | Iterable[str]) -> list[str]:
    """Refuse too few or too many terms, and one that is too long or has no word."""
    listed = [terms] if isinstance(terms, str) else list(islice(terms, MAX_TERMS + 1))
    if not 1 <= len(listed) <= MAX_TERMS:
        raise MoeError(f"give from 1 to {MAX_TERMS:,} terms to judge")
    for number, term in enumerate(listed, 1):
        if len(term) > MAX_TERM_CHARACTERS:
            raise MoeError(f"term {number} is over {MAX_TERM_CHARACTERS} characters; shorten it")
        if _SURROGATE.search(term):
            raise MoeError(f"term {number} is not valid text; set the terminal to UTF-8")
        if not words(term):
            raise MoeError(f"term {number} has no letters or digits; mend or remove it")
    return listed


def read_queries(path: Path) -> list[str]:
    """The description column of a table, or each line of a text file."""
    text = read_text(path)
    if path.suffix.lower() not in (".csv", ".tsv"):
        lines = enumerate((line.strip() for line in text.split("\n")), 1)
        return [check_query(line, f"{path}:{number}: ") for number, line in lines if line]
    return [row.cells["description"] for row in _rows(text, path, ["description"])]


def read_labelled(path: Path) -> list[Labelled]:
    """A table with `term` and `description` columns."""
    return [
        Labelled(row.cells["term"], row.cells["description"], f"{path}:{row.line}")
        for row in _rows(read_text(path), path, ["term", "description"])
    ]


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


def _rows(text: str, path: Path, wanted: Sequence[str]) -> list[Row]:
    table = read_table(text, path, _COLUMNS, wanted)
    if table is None:
        raise MoeError(f"{path}: no header row names {' and '.join(wanted)}; add one")
    if not table.rows:
        raise MoeError(f"{path}: no rows under the header")
    for row in table.rows:
        if empty := [column for column in wanted if not row.cells.get(column)]:
            raise MoeError(f"{path}:{row.line}: the {empty[0]} is empty; fill or remove this row")
        check_query(row.cells["description"], f"{path}:{row.line}: ")
    return table.rows
