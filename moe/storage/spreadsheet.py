"""Tables for spreadsheet programs, in which text never becomes a formula."""

import csv
import io
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from moe.errors import MoeError
from moe.storage.atomic import check_new_file, write_file

Cell = str | float | None
Sheets = Mapping[str, Sequence[Sequence[Cell]]]  # each with its header first

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_WIDEST = 50  # characters of a column


def _workbook(sheets: Sheets) -> bytes:
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.set_row(0, cell_format=bold)
            for j, column in enumerate(zip(*rows, strict=True)):
                sheet.set_column(j, j, min(_WIDEST, 4 + max(len(str(own)) for own in column)))
                for i, cell in enumerate(column):
                    (sheet.write_string if isinstance(cell, str) else sheet.write)(i, j, cell)
            sheet.freeze_panes(1, 1)
            sheet.autofilter(0, 0, len(rows) - 1, len(rows[0]) - 1)
    return content.getvalue()


def _text(separator: str, sheets: Sheets) -> bytes:
    """The first sheet alone. Excel needs the BOM to read UTF-8."""
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows(
        [
            f"'{own}" if isinstance(own, str) and own.startswith(_FORMULA_STARTS) else own
            for own in row
        ]
        for row in next(iter(sheets.values()))
    )
    return content.getvalue().encode("utf-8-sig")


_FORMATS: dict[str, Callable[[Sheets], bytes]] = {
    ".xlsx": _workbook,
    ".csv": partial(_text, ","),
    ".tsv": partial(_text, "\t"),
}


def check_spreadsheet(path: Path, overwrite: bool) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise MoeError(f"{path}: a spreadsheet's name must end in one of: {', '.join(_FORMATS)}")
    check_new_file(path, overwrite)


def write_spreadsheet(path: Path, sheets: Sheets) -> None:
    write_file(path, [_FORMATS[path.suffix.lower()](sheets)])
