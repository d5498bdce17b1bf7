"""Users' files as text, and tables as rows."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from chardet import EncodingEra, detect

from experts.text.normalisation import normalise
from moe.errors import MoeError

MAX_FILE_BYTES = 200 << 20
_SEPARATORS = "\t;,|"
_HEADER_WITHIN = 20


def read_text(path: Path) -> str:
    """A text file in whatever encoding it was saved, with plain line ends."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise MoeError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MB; split it")
        content = path.read_bytes()
    except OSError as error:
        raise MoeError(f"{path}: {error.strerror}; check the path") from error
    found = detect(content, encoding_era=EncodingEra.MODERN_WEB, max_bytes=len(content) + 1)
    if found["encoding"] is None:
        raise MoeError(f"{path}: not a text file; save it as UTF-8 text")
    try:
        text = content.decode(found["encoding"])
    except UnicodeDecodeError as error:
        raise MoeError(f"{path}: damaged text at byte {error.start}; save it as UTF-8") from error
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise MoeError(f"{path}: the file is empty")
    return text


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]  # by role where the column has one, else by its own title


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    above_header: list[int]  # lines of a title


def read_table(
    text: str, path: Path, roles: Mapping[str, Collection[str]], required: Collection[str]
) -> Table | None:
    """The rows under the first line that names the required columns, or None without one.

    `roles` gives the titles that each column may have. Whichever separator makes that line a
    header is the file's separator.
    """
    by_title = {title: role for role, titles in roles.items() for title in titles}
    lines = text.split("\n", _HEADER_WITHIN)[:_HEADER_WITHIN]
    for start, line in enumerate(lines):
        titles, separator = max(
            ((_records(line, sep, path, strict=False)[0][1], sep) for sep in _SEPARATORS if line),
            key=lambda split: (sum(normalise(t) in by_title for t in split[0]), len(split[0])),
            default=([], ""),
        )
        columns = [by_title.get(normalise(title), title) for title in titles]
        if set(required) <= set(columns):
            break
    else:
        return None
    if twice := [name for name, count in Counter(columns).items() if name and count > 1]:
        raise MoeError(f"{path}:{start + 1}: two columns stand for '{twice[0]}'; rename one")
    rows = []
    for number, cells in _records(text.split("\n", start)[-1], separator, path, start)[1:]:
        if any(cells[len(columns) :]):
            raise MoeError(
                f"{path}:{number}: more cells than columns; "
                f"put quotes around text that holds {separator!r}"
            )
        if any(cells) and cells != titles:
            named = (name or f"column {i + 1}" for i, name in enumerate(columns))
            rows.append(Row(number, dict(zip(named, cells, strict=False))))
    return Table(rows, [i + 1 for i in range(start) if lines[i].strip(_SEPARATORS + ' "')])


def _records(
    text: str, separator: str, path: Path, offset: int = 0, strict: bool = True
) -> list[tuple[int, list[str]]]:
    """Each record with the line that it starts on."""
    records, line = [], offset + 1
    # Many TSV files are not quoted at all, and a cell of theirs may begin with a quotation.
    for quoting in (
        (csv.QUOTE_MINIMAL, csv.QUOTE_NONE) if separator == "\t" else (csv.QUOTE_MINIMAL,)
    ):
        records, line = [], offset + 1
        reader = csv.reader(
            io.StringIO(text),
            delimiter=separator,
            quoting=quoting,
            strict=strict,
            skipinitialspace=True,
        )
        try:
            for cells in reader:
                records.append((line, [cell.strip() for cell in cells]))
                line = offset + reader.line_num + 1
            return records
        except csv.Error as error:
            fault = error
    raise MoeError(f"{path}:{line}: {fault}; check the quotes in this row")
