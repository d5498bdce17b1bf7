"""What every reader shares: the state of one reading, and the making of an entry."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import regex

from experts.segmentation.marks import has_marks, strip_marks
from moe.errors import MoeError
from moe.glossary.columns import Layout
from moe.glossary.concept import Entry, Problem, Sense

Records = Iterator[Entry | Problem]

MAX_HEADER_CHARACTERS = 500
MAX_DEFINITION_CHARACTERS = 20_000

# A formula such as `=SUM(A1)`, or a sentence that goes on after `те саме, що`, is a definition.
_SAME_AS = regex.compile(
    r"(?i)^(?:=(?:\s+|(?=[\p{L}\s'’-]+\.?$))"
    r"|те (?:ж )?саме,? що(?: й| і)?\s+(?=[^,.;]{1,50}(?:\.?$|[,.;] див\.)))"
)


@dataclass
class Reading:
    """A file with what the user says of it, and what is learned of it beside its entries."""

    path: Path
    layout: Layout
    marked: list[str] = field(default_factory=list)  # its texts that have morpheme marks
    language: str = ""  # of its headwords, if it says so
    notes: list[str] = field(default_factory=list)

    def unmarked(self, text: str) -> str:
        if "&" not in text:
            return text
        if has_marks(text):
            self.marked.append(text)
        return strip_marks(text)


def check_lengths(names: tuple[str, ...], definition: str, place: str) -> None:
    if max(map(len, names)) > MAX_HEADER_CHARACTERS or len(definition) > MAX_DEFINITION_CHARACTERS:
        raise MoeError(
            f"{place}: past the limit of {MAX_HEADER_CHARACTERS} characters a term "
            f"and {MAX_DEFINITION_CHARACTERS:,} a definition; shorten or split this entry"
        )


def entry(names: tuple[str, ...], sense: Sense, body: str, place: str) -> Entry | Problem:
    check_lengths(names, body, place)
    if not names[0]:
        return Problem("skipped line", place, f"no term: {body[:80]}")
    if found := _SAME_AS.match(body):
        return Entry(names, sense, place, redirect=body[found.end() :])
    return Entry(names, replace(sense, definition=body), place)
