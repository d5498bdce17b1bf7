"""Tables as people save them: any separator or workbook, a title above the header, empty rows."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

import regex

from experts.text.normalisation import normalise, readable
from moe.errors import MoeError
from moe.glossary.files import read_text
from moe.glossary.workbooks import WORKBOOKS, read_sheets

TABLES = (".csv", ".tsv", *WORKBOOKS)

_SEPARATORS = "\t;,|"
_HEADER_WITHIN = 20  # rows
_LONGEST_HEADER = 10_000
_FORMULA_GUARD = regex.compile("^'(?=[=+@-])")

Grid = list[tuple[int, list[str]]]  # each row's number and cells
# How many of a row's cells are known titles; 0 if it cannot be the header.
Recogniser = Callable[[Sequence[str]], int]


@dataclass(frozen=True)
class Table:
    """With no header, the titles are the columns' numbers."""

    place: str  # the file's name, and the sheet's if there are several
    grid: Grid  # all of it, as it is written
    header: int | None  # its place in the grid
    sheet: str = ""
    separator: str = ","

    @property
    def titles(self) -> list[str]:
        """Each is different, and there is one for every column that has something in it."""
        width = max((len(cells) for _, cells in self.grid), default=0)
        written = [] if self.header is None else map(readable, self.grid[self.header][1])
        titles, uses = [], Counter[str]()
        for i, title in enumerate(islice([*written, *[""] * width], width), 1):
            uses[title] += 1
            titles.append(f"{title} {uses[title]}".removesuffix(" 1") if title else f"column {i}")
        return titles

    @property
    def above_header(self) -> list[int]:
        return [line for line, cells in self.grid[: self.header or 0] if any(cells)]

    def rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        """The filled cells of each row that has some, by title. A repeated header is left out."""
        titles, start = self.titles, 0 if self.header is None else self.header + 1
        header = self.grid[start - 1][1] if start else None
        for line, cells in self.grid[start:]:
            if any(cells) and cells != header:
                yield (
                    line,
                    {title: cell for title, cell in zip(titles, cells, strict=False) if cell},
                )

    def describe(self) -> str:
        """The likeliest header, for a message."""
        top = [cells for _, cells in self.grid[:_HEADER_WITHIN]] or [[]]
        cells = (
            max(top, key=lambda own: sum(map(bool, own))) if self.header is None else self.titles
        )
        return listing(cells)


def listing(titles: Sequence[str]) -> str:
    return ", ".join(f"{i} '{readable(own)[:40]}'" for i, own in enumerate(titles[:40], 1) if own)


def chosen(wanted: str, titles: Sequence[str], path: Path) -> str:
    """The title that a user means by a title or a number."""
    if found := [title for title in titles if normalise(title) == normalise(wanted)]:
        return found[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(titles):
        return titles[int(wanted) - 1]
    raise MoeError(f"{path}: no column is '{wanted}'; the columns are: {listing(titles)}")


def read_tables(path: Path, recognise: Recogniser, sheet: str | None = None) -> list[Table]:
    """A text file's table, or one for each sheet that has something in it."""
    if path.suffix.lower() not in WORKBOOKS:
        return [text_table(read_text(path), path, recognise)]
    sheets = read_sheets(path, sheet)
    return [
        Table(
            path.name + f"[{name}]" * (len(sheets) > 1),
            grid,
            _header([recognise(cells) for _, cells in grid[:_HEADER_WITHIN]]),
            name,
        )
        for name, grid in sheets.items()
    ]


def find_header(text: str, recognise: Recogniser) -> tuple[int | None, str]:
    """The header's line from 0, and the separator that reveals most known titles in it."""
    top = [line[:_LONGEST_HEADER] for line in text.split("\n", _HEADER_WITHIN)[:_HEADER_WITHIN]]
    usual = sorted(_SEPARATORS, key=lambda own: -sum(own in line for line in top))
    best = []
    for line in top:
        splits = {s: next(csv.reader([line], delimiter=s, skipinitialspace=True)) for s in usual}
        ranks = {s: (recognise(cells), len(cells)) for s, cells in splits.items()}
        if all(size <= 1 for _, size in ranks.values()):  # one column, whose commas are its own
            ranks = {"\t": ranks["\t"]}
        best.append(max(ranks.items(), key=lambda item: item[1]))
    start = _header([known for _, (known, _) in best])
    return start, usual[0] if start is None else best[start][0]


def text_table(text: str, path: Path, recognise: Recogniser) -> Table:
    start, separator = find_header(text, recognise)
    *top, rest = text.split("\n", start or 0)
    above = [
        (i, next(csv.reader([own[:_LONGEST_HEADER]], delimiter=separator)))
        for i, own in enumerate(top, 1)
    ]
    grid = _records(rest, separator, path, len(top))
    for line, cells in grid if start is not None else ():
        if any(cells[len(grid[0][1]) :]):
            raise MoeError(
                f"{path}:{line}: more cells than columns; "
                f"put quotes around text that holds {separator!r}"
            )
    return Table(path.name, above + grid, start, separator=separator)


def _header(known: Sequence[int]) -> int | None:
    """The first row with two known titles, or else with one: a file's title may be `Terms`."""
    best = min(2, max(known, default=0))
    return next((i for i, count in enumerate(known) if count >= best > 0), None)


def _records(
    text: str, separator: str, path: Path, offset: int, quoting: Literal[0, 3] = csv.QUOTE_MINIMAL
) -> Grid:
    """Each record with the line that it starts on."""
    records, line = [], offset + 1
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, quoting=quoting, strict=True, skipinitialspace=True
    )
    try:
        for cells in reader:
            records.append((line, [_FORMULA_GUARD.sub("", cell.strip()) for cell in cells]))
            line = offset + reader.line_num + 1
    except csv.Error as error:
        # Many TSV files are not quoted at all, and a cell of theirs may begin with a quotation.
        if separator == "\t" and quoting != csv.QUOTE_NONE:
            return _records(text, separator, path, offset, csv.QUOTE_NONE)
        raise MoeError(f"{path}:{line}: {error}; check the quotes in this row") from error
    return records
