"""Users' files of `&` marks: texts to learn from, and corrections."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from experts.segmentation.marks import WORD_WITH_MARKS, has_marks, read_split, read_splits
from experts.segmentation.segmenters import UNNAMED
from experts.segmentation.splitter import Split
from moe.errors import MoeError
from moe.glossary.files import read_text

_LEAST_INNER_SHARE = 0.2  # of words with an & inside, for that to be a mark and not R&D
_LEAST_SHARED, _FINER = 20, 0.1  # words in common; how many more pieces a word another level has


def enclosed(text: str) -> str:
    """A text that marks only the boundaries, as `ізо&топ`, gets the marks around its words."""
    found = WORD_WITH_MARKS.findall(text) if "&" in text and not has_marks(text) else []
    if sum("&" in word for word in found) > _LEAST_INNER_SHARE * len(found):
        # A list may give each word twice, plain and split, and the plain one is then no split.
        split = {word.replace("&", "") for word in found if "&" in word}
        return WORD_WITH_MARKS.sub(lambda w: w[0] if w[0] in split else f"&{w[0]}&", text)
    return text


def splits_by_level(texts: Sequence[str], level: str | None) -> dict[str, dict[str, Split]]:
    """With no `level`, texts that cut the same words more and less finely are the two levels."""
    found = {text: own for text in texts if (own := read_splits([text]))}
    if not found:
        return {}
    largest = max(found.values(), key=len)
    groups: dict[int, list[str]] = {}
    for text, own in found.items():
        groups.setdefault(0 if level else _fineness(own, largest), []).append(text)
    if len(groups) > 2:
        raise MoeError("the files mark three levels; learn from each level's files apart")
    names = ["combined", "individual"] if len(groups) == 2 else [level or UNNAMED]
    return {
        name: found[own[0]] if len(own) == 1 else read_splits(own)
        for name, (_, own) in zip(names, sorted(groups.items()), strict=True)
    }


def read_corrections(path: Path) -> dict[str, Split]:
    """Marked words, any number a line. A word alone on its line with no mark stays whole."""
    corrections: dict[str, Split] = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        found = WORD_WITH_MARKS.findall(line := line.partition("#")[0])
        marked = [word for word in found if "&" in word or f"&{word}&" in line]
        if len(found) > 1 and not marked:
            raise MoeError(
                f"{path}:{number}: several words and no & mark; "
                "write a split as ізо&топ, and put # before a title or a comment"
            )
        for word in marked or found:
            if (split := read_split(word)) is None:
                raise MoeError(f"{path}:{number}: '{word}' is not one word")
            if corrections.setdefault("".join(split), split) != split:
                raise MoeError(f"{path}:{number}: '{word}' is split otherwise above; keep one")
    return corrections


def _fineness(own: Mapping[str, Split], other: Mapping[str, Split]) -> int:
    shared = own.keys() & other.keys()
    if len(shared) < _LEAST_SHARED:
        return 0
    more = sum(len(own[word]) - len(other[word]) for word in shared) / len(shared)
    return (more > _FINER) - (more < -_FINER)
