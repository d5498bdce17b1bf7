"""Glossaries in CSV, TSV and workbooks. Their terms are taken to the letter."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from experts.text.normalisation import normalise, readable
from moe.glossary.columns import Holding, Layout, holding
from moe.glossary.concept import Problem
from moe.glossary.readers.entries import Reading, Records
from moe.glossary.readers.records import Record, no_term_column, read_records
from moe.glossary.tables import Table, read_tables


def known_titles(layout: Layout, cells: Sequence[str]) -> int:
    """How many cells of a row are titles, if it can be the header."""
    given = {normalise(own): role for role, own in layout.columns.items() if not own.isdecimal()}
    if layout.term and not layout.term.isdecimal():
        return len(cells) + 1 if normalise(layout.term) in map(normalise, cells) else 0
    held = [Holding(role) if (role := given.get(normalise(c))) else holding(c) for c in cells if c]
    known = [own for own in held if own.role]
    if len(known) == 1 and known[0].language:  # `it` or `English` alone may well be a term
        return 0
    return len(known) if layout.term or any(own.role == "term" for own in known) else 0


def read_workbook(reading: Reading) -> Records:
    layout = reading.layout
    return read_all(read_tables(reading.path, partial(known_titles, layout), layout.sheet), reading)


def read_all(tables: Sequence[Table], reading: Reading) -> Records:
    """The tables that have a header. With none, columns go by number, and a lone one has terms."""
    usable, term = [table for table in tables if table.header is not None], reading.layout.term
    if not usable:
        filled = {title for _, cells in tables[0].rows() for title in cells}
        if term and term.isdecimal():
            usable = list(tables)
        elif len(filled) == 1 and not term:
            usable, reading.layout = [tables[0]], replace(reading.layout, term=filled.pop())
        else:
            raise no_term_column(reading, tables[0].describe())
    for table in tables:
        if not any(table is own for own in usable):
            yield Problem("skipped sheet", table.place, f"no column of terms: {table.describe()}")
            continue
        for line in table.above_header:
            yield Problem("skipped line", f"{table.place}:{line}", "above the header row")
        records = [Record(f"{table.place}:{line}", cells) for line, cells in table.rows()]
        if table.header is None and records:
            first = " | ".join(map(str, records[0].fields.values()))[:80]
            yield Problem(
                "possible title", records[0].place, f"read as an entry: {readable(first)}"
            )
        yield from read_records(records, reading, table.titles)
