"""The forms that a glossary file can take, each as a function from its text to entries."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import regex

from experts.text.normalisation import readable
from moe.errors import MoeError
from moe.glossary.concept import Entry, Problem, Sense
from moe.glossary.header import parse_header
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
_SAME_AS = regex.compile(r"(?i)^(?:=|те (?:ж )?саме,? що(?: й| і)?\s)\s*")
# In order of strength: a term may hold a dash of its own, and a definition a colon.
_LINE_SEPARATORS = [
    regex.compile(pattern)
    for pattern in (
        r"\t+",
        r"\s[–—−-]\s(?!\p{Lu}[\w'’-]*\)?\s[–—−-]\s)|\s(?==\s)|\s[–—−-]$",
        r"—",
        r":\s|：",
    )
]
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
    lines = text.split("\n")
    separator = _line_separator(lines)
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        header, *body = separator.split(line.rstrip(" "), 1) if separator else [line]
        if not body and len(header.split()) > _LONGEST_BARE_TERM:
            raise MoeError(
                f"{path}:{number}: expected 'term – definition' on one line, or a term alone"
            )
        yield _article(header, "".join(body), path, number)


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


def _line_separator(lines: list[str]) -> regex.Pattern[str] | None:
    """The separator that most lines have. A list of terms has none, whatever dashes it holds."""
    filled = [line.rstrip(" ") for line in lines if line.strip()]

    def definitions(separator: regex.Pattern[str]) -> int:
        # What follows the dash of `закон Бойля – Маріотта` is one capitalised word.
        bodies = ("".join(separator.split(line, 1)[1:]).strip() for line in filled)
        return sum(bool(body) and not (body.istitle() and " " not in body) for body in bodies)

    counts = [definitions(separator) for separator in _LINE_SEPARATORS]
    best = next(i for i, count in enumerate(counts) if count >= 0.8 * max(counts))
    return _LINE_SEPARATORS[best] if counts[best] > len(filled) / 10 else None


def _article(header: str, body: str, path: Path, line: int) -> Entry | Problem:
    header = readable(header)
    if len(header) > MAX_HEADER_CHARACTERS:
        return _entry((header,), Sense(), body, path, line)
    names, sense = parse_header(header)
    return _entry(names or (header,), sense, _DASH.sub("", readable(body)), path, line)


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
