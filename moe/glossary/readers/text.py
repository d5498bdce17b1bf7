"""Glossaries in text: dictionary articles, one entry a line, or a table."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import regex

from experts.text.normalisation import readable
from moe.errors import MoeError
from moe.glossary.columns import Holding, holding
from moe.glossary.concept import Entry, Problem, Sense
from moe.glossary.files import read_text
from moe.glossary.header import is_annotated, parse_header
from moe.glossary.lines import split_lines
from moe.glossary.readers.entries import MAX_HEADER_CHARACTERS, Reading, Records, entry
from moe.glossary.readers.tabular import known_titles, read_all
from moe.glossary.tables import find_header, text_table

_HEADER_END = regex.compile(r"@(?:\s*$|\s+(?=[–—−=-]))")
_DASH = regex.compile(r"^[–—−-]\s*")
_LONGEST_BARE_TERM = 12  # words


def read_articles(text: str, path: Path) -> Records:
    """`header @`, then `– definition` or `= target` up to the next header."""
    lines = [*(line.strip() for line in text.split("\n")), "@"]
    header, start = "", 0
    body: list[str] = []
    for number, line in enumerate(lines, 1):
        if found := _HEADER_END.search(line):
            if start:
                yield _article(header, " ".join(body), path, start)
            header, start, body = line[: found.start()], number, [line[found.end() :]]
        elif not line:
            continue
        elif _opens_entry(lines, number - 1):
            raise MoeError(f"{path}:{number}: this header has no '@' at its end; add one")
        elif start:
            body.append(line)
        else:
            yield Problem("skipped line", f"{path.name}:{number}", readable(line))


def read_lines(text: str, path: Path) -> Records:
    """One entry a line: `term – definition`, `term = target` or a bare term."""
    lines = {n: line.strip(" ") for n, line in enumerate(text.split("\n"), 1) if line.strip()}
    rows = split_lines(list(lines.values()))
    for i, (number, (header, body)) in enumerate(zip(lines, rows, strict=True)):
        place = f"{path.name}:{number}"
        if not body and len(header.split()) > _LONGEST_BARE_TERM:
            raise MoeError(
                f"{path}:{number}: expected 'term – definition' on one line, or a term alone"
            )
        if i == 0 and not body and len(rows) > 1 and all(other for _, other in rows[1:]):
            yield Problem("possible title", place, f"read as a term: {readable(header)}")
        if i < 2 and (holding(header), holding(body)) == (Holding("term"), Holding("definition")):
            yield Problem("skipped line", place, "column titles")
        else:
            # Without a dictionary's notation, `Python 3` is a term and not a third sense.
            yield _article(header, body, path, number, literal=not is_annotated(header))


def read_separated(reading: Reading) -> Records:
    """A table. With no header, a TSV file of one or two columns is read as lines."""
    text, path = reading.unmarked(read_text(reading.path)), reading.path
    recognise = partial(known_titles, reading.layout)
    plain = path.suffix.lower() == ".tsv" and not reading.layout.columns
    if (
        plain
        and find_header(text, recognise)[0] is None
        and all(row.count("\t") < 2 for row in text.split("\n"))
    ):
        return read_lines(text, path)
    return read_all([text_table(text, path, recognise)], reading)


def read_any_text(reading: Reading) -> Records:
    """Tell a text file's form from its content."""
    text, path = reading.unmarked(read_text(reading.path)), reading.path
    lines = [line for line in text.split("\n", 400)[:400] if line.strip()]
    if sum(bool(_HEADER_END.search(line)) for line in lines) > len(lines) / 20:
        return read_articles(text, path)
    if reading.layout.columns or find_header(text, _is_header)[0] is not None:
        return read_all([text_table(text, path, partial(known_titles, reading.layout))], reading)
    return read_lines(text, path)


def _is_header(cells: Sequence[str]) -> bool:
    """A definition with commas may hold a few words that could be titles."""
    roles = [holding(cell).role for cell in cells if cell]
    return "term" in roles and ("definition" in roles or (len(roles) > 1 and all(roles)))


def _opens_entry(lines: list[str], i: int) -> bool:
    """Whether a short line stands where a header would, with a body under it."""
    return (
        (i == 0 or not lines[i - 1])
        and lines[i + 1].startswith(("–", "—", "=", "- "))
        and not lines[i].endswith(":")
        and not _DASH.match(lines[i])
    )


def _article(
    header: str, body: str, path: Path, line: int, literal: bool = False
) -> Entry | Problem:
    header, body = readable(header), _DASH.sub("", readable(body))
    if literal or len(header) > MAX_HEADER_CHARACTERS:
        return entry((header,), Sense(), body, f"{path.name}:{line}")
    names, sense = parse_header(header)
    return entry(names or (header,), sense, body, f"{path.name}:{line}")
