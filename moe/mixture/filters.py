"""Narrowing answers by subject, part of speech, letter pattern, length and number of words."""

import fnmatch
import re
from collections.abc import Collection, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property

from experts.text.normalisation import normalise
from moe.errors import MoeError
from moe.glossary.concept import Concept
from moe.glossary.names import label_key
from moe.glossary.parts_of_speech import PARTS, part_named, stated_parts, ukrainian_parts

MAX_PATTERN_CHARACTERS = 100

_RANGE = re.compile(r"(\d{0,6})(-?)(\d{0,6})")
_SHOWN = 30  # subjects in a message


@dataclass(frozen=True)
class Filters:
    """A concept passes if it has the subject, and one of its names meets all the rest.

    `length` counts letters and digits. It and `words` are a number, or `5-8`, `5-` or `-8`.
    """

    subject: str | None = None
    pos: str | None = None
    pattern: str | None = None  # `*` stands for any letters and `?` for one
    length: int | str | None = None
    words: int | str | None = None

    def __post_init__(self) -> None:
        if len(self.pattern or "") > MAX_PATTERN_CHARACTERS:
            raise MoeError(f"the pattern is over {MAX_PATTERN_CHARACTERS} characters; shorten it")
        if self.pos and not self.part:
            raise MoeError(f"pos cannot be '{self.pos}'; choose from: {', '.join(PARTS)}")
        _ = self._ranges

    def __bool__(self) -> bool:
        return any(own not in (None, "") for own in astuple(self))

    @cached_property
    def part(self) -> str | None:
        return part_named(self.pos or "")

    def admits(self, name: str) -> bool:
        """Whether a normalised name has the pattern and the sizes."""
        if self.pattern and not self._pattern.match(name):
            return False
        lengths, counts = self._ranges
        return (lengths is None or sum(map(str.isalnum, name)) in lengths) and (
            counts is None or len(name.replace(" - ", " ").split()) in counts
        )

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(fnmatch.translate(normalise(self.pattern or "").replace("[", "[[]")))

    @cached_property
    def _ranges(self) -> tuple[range | None, range | None]:
        return _range("length", self.length), _range("words", self.words)


class Sieve:
    def __init__(self, concepts: Sequence[Concept], language: str) -> None:
        self.concepts, self._ukrainian = concepts, language == "uk"

    @cached_property
    def subjects(self) -> list[str]:
        labels = (label for concept in self.concepts for label in concept.labels)
        return sorted({label_key(label): label for label in labels}.values(), key=normalise)

    @cached_property
    def knows_parts_of_speech(self) -> bool:
        return self._ukrainian or any(self._stated)

    def passing(self, filters: Filters) -> list[int]:
        subject, part = label_key(filters.subject or ""), filters.part
        if filters.subject and subject not in map(label_key, self.subjects):
            known = ", ".join(self.subjects[:_SHOWN]) or "none"
            raise MoeError(f"no concept has the subject '{filters.subject}'; there are: {known}")
        if part and not self.knows_parts_of_speech:
            raise MoeError("this glossary gives no parts of speech; add a 'part of speech' column")
        found = [i for i, own in enumerate(self._subjects) if not subject or subject in own]
        stated = self._stated if part else [set()] * len(self.concepts)
        return [i for i in found if any(self.passes(n, filters, stated[i]) for n in self._names[i])]

    def passes(self, name: str, filters: Filters, stated: Collection[str] = ()) -> bool:
        """Of a normalised name. In Ukrainian, a part of speech need not be stated."""
        if not (admitted := filters.admits(name)) or not filters.part:
            return admitted
        return filters.part in (ukrainian_parts(name) if self._ukrainian and not stated else stated)

    @cached_property
    def _names(self) -> list[list[str]]:
        return [[*map(normalise, concept.names)] for concept in self.concepts]

    @cached_property
    def _subjects(self) -> list[set[str]]:
        return [{*map(label_key, concept.labels)} for concept in self.concepts]

    @cached_property
    def _stated(self) -> list[set[str]]:
        return [*map(stated_parts, self.concepts)]


def _range(what: str, given: int | str | None) -> range | None:
    if given in (None, ""):
        return None
    if found := _RANGE.fullmatch("".join(normalise(str(given)).split())):
        low, dash, high = found.groups()
        if (low or high) and (dash or not high):
            first = int(low or 0)
            if allowed := range(first, (int(high or 10**6) if dash else first) + 1):
                return allowed
    raise MoeError(f"{what} must be a number or a range such as 5-8, 5- or -8, not '{given}'")
