"""The sheets of Excel and OpenDocument files, as rows of text."""

import io
from datetime import datetime, time
from math import prod
from pathlib import Path

from experts.text.normalisation import normalise
from moe.errors import MoeError
from moe.glossary.files import read_bytes

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")

_MOST_CELLS = 20_000_000


def read_sheets(path: Path, only: str | None) -> dict[str, list[tuple[int, list[str]]]]:
    """Each row with its number. A cell that is merged down several rows is in each of them."""
    from python_calamine import CalamineError, CalamineWorkbook

    content = io.BytesIO(read_bytes(path))
    sheets, merges = {}, path.suffix.lower() != ".ods"  # calamine does not read those of ODS
    try:
        book = CalamineWorkbook.from_filelike(content)
        names = [n for n in book.sheet_names if only is None or normalise(n) == normalise(only)]
        if not names:
            raise MoeError(f"{path}: no sheet is '{only}'; it has: {', '.join(book.sheet_names)}")
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
            if prod(last + 1 for last in sheet.end or ()) > _MOST_CELLS:
                raise MoeError(
                    f"{path}: the sheet '{name}' spans over {_MOST_CELLS:,} cells; "
                    "clear those far from its table"
                )
            values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            rows = [[*map(_text, row)] for row in values]
            for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
                for row in rows[top + 1 : bottom + 1]:
                    row[left : left + 1] = rows[top][left : left + 1]
            if filled := [(number, row) for number, row in enumerate(rows, 1) if any(row)]:
                sheets[name] = filled
    except CalamineError as error:
        raise MoeError(
            f"{path}: cannot be read as a workbook ({error}); save it again as .xlsx, "
            "with no password"
        ) from error
    if not sheets:
        raise MoeError(f"{path}: the file is empty")
    return sheets


def _text(value: object) -> str:
    """Excel keeps every number as a float, and shows 15 digits of it."""
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(getattr(value, "value", value)).strip()  # an error, such as #NAME?, has a value
