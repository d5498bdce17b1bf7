"""Tables for spreadsheet programs, in which text never becomes a formula."""

import csv
import io
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import regex

from moe.errors import MoeError
from moe.storage.atomic import check_new_file

Cell = str | float | None
Sheets = Mapping[str, Sequence[Sequence[Cell]]]  # each with its header first

SPREADSHEETS = (".xlsx", ".csv", ".tsv")

_LIKE_A_FORMULA = regex.compile(r"(?![+-]\d[\d.,]*$)[=+@\t\r-]")
_NOT_IN_XML = regex.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_WIDEST = 50  # characters of a column


def check_output(path: Path, overwrite: bool, forms: Collection[str] = SPREADSHEETS) -> None:
    if path.suffix.lower() not in forms:
        raise MoeError(f"{path}: its name must end in one of: {', '.join(forms)}")
    check_new_file(path, overwrite)


def spreadsheet(sheets: Sheets, suffix: str) -> bytes:
    """A text format takes the first sheet alone."""
    if suffix.lower() != ".xlsx":
        return separated(next(iter(sheets.values())), "\t" if suffix.lower() == ".tsv" else ",")
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.worksheets[0])
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        write_cells(sheet, dict(enumerate(rows, 1)), 1, header=1)
        sheet.freeze_panes, sheet.auto_filter.ref = "B2", sheet.dimensions
    return saved(book)


def write_cells(
    sheet: Any, rows: Mapping[int, Sequence[Cell]], left: int, header: int | None
) -> None:
    """Rows by their numbers, from the column `left` on, which are made wide enough."""
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    widths: dict[int, int] = {}
    for number, row in rows.items():
        for column, value in enumerate(row, left):
            if value not in (None, ""):
                cell = sheet.cell(number, column)
                cell.value = xml_text(value) if isinstance(value, str) else value
                if isinstance(value, str):
                    cell.data_type = "s"
                if number == header:
                    cell.font = Font(bold=True)
                widths[column] = max(widths.get(column, 0), len(str(value)) + 4)
    for column, width in widths.items():
        sheet.column_dimensions[get_column_letter(column)].width = min(_WIDEST, width)


def saved(book: Any) -> bytes:
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def separated(rows: Iterable[Sequence[Cell]], separator: str) -> bytes:
    """Excel needs the BOM to read UTF-8, and an apostrophe to take `=` for text."""
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows(
        [f"'{own}" if isinstance(own, str) and _LIKE_A_FORMULA.match(own) else own for own in row]
        for row in rows
    )
    return content.getvalue().encode("utf-8-sig")


def xml_text(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)
