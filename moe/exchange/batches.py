"""A spreadsheet of descriptions, given back with answers beside them."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from moe.errors import MoeError
from moe.evaluation.queries import check_query, query_tables, read_queries
from moe.exchange.spreadsheet import Cell, check_output, saved, separated, spreadsheet, write_cells
from moe.glossary.tables import TABLES, Table
from moe.mixture.answers import Answer

Answerer = Callable[[Sequence[str]], Iterable[Answer[Any]]]
Added = dict[int, Sequence[Cell]]  # by the row's number

_TITLES = ("found term", "score", "verdict", "its definition", "its equivalents", "other terms")


def check_batch(source: Path, out: Path, overwrite: bool) -> None:
    if out.resolve() == source.resolve():
        raise MoeError(f"{out}: is the file of queries; give --out another name")
    check_output(out, overwrite)


def answered(source: Path, suffix: str, answer: Answerer, column: str | None = None) -> bytes:
    """A row with no description stays, with no answer."""
    if source.suffix.lower() in TABLES:
        tables = [
            (table, titles[0]) for table, titles in query_tables(source, ["description"], column)
        ]
    else:
        lines = enumerate(["description", *read_queries(source)], 1)
        tables = [(Table(source.name, [(i, [line]) for i, line in lines], 0), "description")]
    added: list[Added] = [
        {} if t.header is None else {t.grid[t.header][0]: _TITLES} for t, _ in tables
    ]
    asked = [
        (own, line, check_query(cells[title], f"{table.place}:{line}: "))
        for own, (table, title) in zip(added, tables, strict=True)
        for line, cells in table.rows()
        if title in cells
    ]
    if not asked:
        raise MoeError(f"{source}: no rows under the header")
    for (own, line, _), found in zip(asked, answer([query for *_, query in asked]), strict=True):
        own[line] = _cells(found)

    filled = [(table, own) for (table, _), own in zip(tables, added, strict=True)]
    if source.suffix.lower() == suffix.lower() == ".xlsx":
        return _within(source, filled)
    sheets = {table.sheet or "Answers": _beside(table, own) for table, own in filled}
    if suffix.lower() == ".xlsx":
        return spreadsheet(sheets, suffix)
    separator = "\t" if suffix.lower() == ".tsv" else tables[0][0].separator.replace("\t", ",")
    return separated((row for rows in sheets.values() for row in rows), separator)


def _cells(answer: Answer[Any]) -> list[Cell]:
    if not answer.results:
        return [None, None, "no match"]
    first, *others = answer.results
    if hasattr(first, "new"):
        verdict = "new" if first.new else "in use"
    else:
        verdict = "match" if answer.match else "no match"
    equivalents = "; ".join(term for terms in first.equivalents.values() for term in terms)
    rest = "; ".join(other.term for other in others)
    return [first.term, round(first.score, 2), verdict, first.definition, equivalents, rest]


def _beside(table: Table, added: Added) -> list[Sequence[Cell]]:
    width = len(table.titles)
    return [
        [*cells, *[""] * (width - len(cells)), *added.get(line, ())] for line, cells in table.grid
    ]


def _within(source: Path, filled: Sequence[tuple[Table, Added]]) -> bytes:
    """The workbook itself, with its formats, formulas and other sheets."""
    from openpyxl import load_workbook

    try:
        with source.open("rb") as file:
            book = load_workbook(file, rich_text=True)
    except (BadZipFile, KeyError, TypeError, ValueError, SyntaxError) as error:
        raise MoeError(f"{source}: cannot be added to ({error}); save it again as .xlsx") from error
    for table, added in filled:
        header = None if table.header is None else table.grid[table.header][0]
        write_cells(book[table.sheet], added, book[table.sheet].max_column + 1, header)
    return saved(book)
