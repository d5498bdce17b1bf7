"""Tables as people save them: any separator, a title above the header, empty rows."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from experts.text.normalisation import normalise
from moe.errors import MoeError

_SEPARATORS = "\t;,|"
_HEADER_WITHIN = 20  # lines
_LONGEST_HEADER = 10_000


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]  # by role where the column has one, else by its own title


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[Row]
    above_header: list[int]  # the lines of a title


def read_table(
    text: str, path: Path, roles: Mapping[str, Collection[str]], required: Collection[str]
) -> Table | None:
    """The rows under the first line that names the required columns, or None without one.

    `roles` gives the titles that each column may have. Whichever separator makes that line a
    header is the file's separator.
    """
    by_title = {title: role for role, titles in roles.items() for title in titles}
    top = text.split("\n", _HEADER_WITHIN)[:_HEADER_WITHIN]
    headers = (_as_header(line[:_LONGEST_HEADER], by_title) for line in top)
    found = next(((i, h) for i, h in enumerate(headers) if set(required) <= set(h[1])), None)
    if found is None:
        return None
    start, (separator, columns) = found
    if twice := [name for name, count in Counter(columns).items() if count > 1]:
        raise MoeError(f"{path}:{start + 1}: two columns stand for '{twice[0]}'; rename one")

    (_, titles), *records = _records(text.split("\n", start)[-1], separator, path, start)
    rows = []
    for line, cells in records:
        if any(cells[len(columns) :]):
            raise MoeError(
                f"{path}:{line}: more cells than columns; "
                f"put quotes around text that holds {separator!r}"
            )
        if any(cells) and cells != titles:
            rows.append(Row(line, dict(zip(columns, cells, strict=False))))
    return Table(columns, rows, [i + 1 for i in range(start) if top[i].strip(_SEPARATORS + ' "')])


def _as_header(line: str, by_title: Mapping[str, str]) -> tuple[str, list[str]]:
    """The separator that reveals most known titles in a line, and the columns that it gives."""
    splits = {s: next(csv.reader([line], delimiter=s, skipinitialspace=True)) for s in _SEPARATORS}
    separator = max(
        splits, key=lambda s: (sum(normalise(t) in by_title for t in splits[s]), len(splits[s]))
    )
    titles = (by_title.get(normalise(title), title.strip()) for title in splits[separator])
    return separator, [title or f"column {i}" for i, title in enumerate(titles, 1)]


def _records(
    text: str, separator: str, path: Path, offset: int, quoting: Literal[0, 3] = csv.QUOTE_MINIMAL
) -> list[tuple[int, list[str]]]:
    """Each record with the line that it starts on."""
    records, line = [], offset + 1
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, quoting=quoting, strict=True, skipinitialspace=True
    )
    try:
        for cells in reader:
            records.append((line, [cell.strip() for cell in cells]))
            line = offset + reader.line_num + 1
    except csv.Error as error:
        # Many TSV files are not quoted at all, and a cell of theirs may begin with a quotation.
        if separator == "\t" and quoting != csv.QUOTE_NONE:
            return _records(text, separator, path, offset, csv.QUOTE_NONE)
        raise MoeError(f"{path}:{line}: {error}; check the quotes in this row") from error
    return records
