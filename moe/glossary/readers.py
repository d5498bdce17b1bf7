"""The forms that a glossary file can take, each as a function from its text to entries."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import regex

from experts.text.normalisation import normalise, readable
from moe.errors import MoeError
from moe.glossary.concept import Entry, Problem, Sense
from moe.glossary.header import is_annotated, parse_header
from moe.glossary.lines import split_lines
from moe.glossary.tables import read_table

Records = Iterator[Entry | Problem]
Reader = Callable[[str, Path], Records]

MAX_HEADER_CHARACTERS = 500
MAX_DEFINITION_CHARACTERS = 20_000
COLUMNS = {
    "term": {"term", "terms", "headword", "word", "термін", "терміни", "слово", "назва"},
    "definition": {
        *("definition", "definitions", "description", "meaning", "gloss"),
        *("визначення", "означення", "дефініція", "тлумачення", "опис", "значення"),
    },
    "synonyms": {"synonyms", "synonym", "синоніми", "синонім"},
    "subject": {"subject", "domain", "field", "label", "галузь", "розділ", "тема"},
}

_HEADER_END = regex.compile(r"@(?:\s*$|\s+(?=[–—−=-]))")
_DASH = regex.compile(r"^[–—−-]\s*")
# A formula such as `=SUM(A1)`, or a sentence that goes on after `те саме, що`, is a definition.
_SAME_AS = regex.compile(
    r"(?i)^(?:=(?:\s+|(?=[\p{L}\s'’-]+\.?$))"
    r"|те (?:ж )?саме,? що(?: й| і)?\s+(?=[^,.;]{1,50}(?:\.?$|[,.;] див\.)))"
)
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
        if (
            i < 2
            and normalise(header) in COLUMNS["term"]
            and normalise(body) in COLUMNS["definition"]
        ):
            yield Problem("skipped line", place, "column titles")
        else:
            # Without a dictionary's notation, `Python 3` is a term and not a third sense.
            yield _article(header, body, path, number, literal=not is_annotated(header))


def read_columns(text: str, path: Path) -> Records:
    """A table with a header row. Its terms are taken to the letter."""
    table = read_table(text, path, COLUMNS, ["term"])
    if table is None:
        if path.suffix.lower() == ".tsv" and all(row.count("\t") < 2 for row in text.split("\n")):
            yield from read_lines(text, path)
            return
        first = readable(text.strip().split("\n", 1)[0])[:80]
        raise MoeError(
            f"{path}: no column is named 'term' or 'термін' (the first row is '{first}'); "
            "add a header row such as 'term,definition'"
        )
    for number in table.above_header:
        yield Problem("skipped line", f"{path.name}:{number}", "above the header row")
    filled = dict.fromkeys(name for row in table.rows for name, cell in row.cells.items() if cell)
    if "definition" not in table.columns and (others := [t for t in filled if t not in COLUMNS]):
        raise MoeError(
            f"{path}: no column is named 'definition' or 'визначення'; rename one of "
            f"{', '.join(others)}, or add an empty one"
        )
    for row in table.rows:
        cells = {title: readable(cell) for title, cell in row.cells.items() if cell}
        synonyms = (name.strip() for name in regex.split("[;,|]", cells.get("synonyms", "")))
        sense = Sense(
            labels=(cells["subject"],) if "subject" in cells else (),
            columns={title: cell for title, cell in cells.items() if title not in COLUMNS},
        )
        names = (cells.get("term", ""), *filter(None, synonyms))
        yield _entry(names, sense, cells.get("definition", ""), path, row.line)


def read_any_text(text: str, path: Path) -> Records:
    """Tell a text file's form from its content."""
    lines = [line for line in text.split("\n", 400)[:400] if line.strip()]
    if sum(bool(_HEADER_END.search(line)) for line in lines) > len(lines) / 20:
        return read_articles(text, path)
    if read_table(text, path, COLUMNS, ["term", "definition"]):
        return read_columns(text, path)
    return read_lines(text, path)


READERS: dict[str, Reader] = {".txt": read_any_text, ".csv": read_columns, ".tsv": read_columns}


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
        return _entry((header,), Sense(), body, path, line)
    names, sense = parse_header(header)
    return _entry(names or (header,), sense, body, path, line)


def _entry(
    names: tuple[str, ...], sense: Sense, body: str, path: Path, line: int
) -> Entry | Problem:
    place = f"{path.name}:{line}"
    if max(map(len, names)) > MAX_HEADER_CHARACTERS or len(body) > MAX_DEFINITION_CHARACTERS:
        raise MoeError(
            f"{path}:{line}: past the limit of {MAX_HEADER_CHARACTERS} characters a term "
            f"and {MAX_DEFINITION_CHARACTERS:,} a definition; shorten or split this entry"
        )
    if not names[0]:
        return Problem("skipped line", place, f"no term: {body[:80]}")
    if found := _SAME_AS.match(body):
        return Entry(names, sense, place, redirect=body[found.end() :])
    return Entry(names, replace(sense, definition=body), place)
