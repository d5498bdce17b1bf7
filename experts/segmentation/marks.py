"""The paper's notation: a word stands between `&` signs, with one more at each boundary.

Everything between words stays as it is, so `R&D` becomes `&R&&&D&` and needs no escape.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cache

import regex

from experts.segmentation.splitter import Split, cut, cuts_of
from experts.text.normalisation import APOSTROPHES, INVISIBLE, normalise, words

_FIRST, _LETTER, _JOINER = r"[\p{L}\p{N}]", r"[\p{L}\p{N}\p{M}]", f"['{APOSTROPHES}{INVISIBLE}]"
# A word as it is written. It is a group, so that `split` keeps it.
WRITTEN_WORD = regex.compile(f"({_FIRST}{_LETTER}*+(?:{_JOINER}{_LETTER}++)*+)")
WORD_WITH_MARKS = regex.compile(f"{_FIRST}(?:&?(?:{_JOINER}&?)?{_LETTER})*")
_ENCLOSED_WORD = regex.compile(f"&{WORD_WITH_MARKS.pattern}&")
_MARKED_WORD = regex.compile(r"(?<![\w&])&(?:[\w'’ʼ`]++&)++(?![\w&])")
_OUTER_MARK = regex.compile(r"(?<!\w)&\S|\S&(?!\w)")
_TOKEN = regex.compile(r"\S+")


def unmark(text: str) -> str:
    """The exact text that a segmenter was given."""
    return _ENCLOSED_WORD.sub(lambda word: word[0].replace("&", ""), text)


def has_marks(text: str) -> bool:
    return "&" in text and _MARKED_WORD.search(text) is not None


def strip_marks(text: str) -> str:
    """Remove the marks of a text that may be marked in part, or around its symbols too.

    The ampersands of `R&D` and `Smith & Sons` stay.
    """

    @cache
    def stripped(token: str) -> str:
        if "&&" in token:
            return unmark(token)
        return token.replace("&", "") if _OUTER_MARK.search(token) else token

    return _TOKEN.sub(lambda token: stripped(token[0]), text) if has_marks(text) else text


def read_splits(texts: Iterable[str]) -> dict[str, Split]:
    """Each marked word, normalised, with the split that the texts give it most often."""
    marked = Counter(word for text in texts for word in _MARKED_WORD.findall(text))
    votes: Counter[Split] = Counter()
    for spelling, count in marked.items():
        if split := read_split(spelling):
            votes[split] += count
    splits: dict[str, Split] = {}
    for split, _ in votes.most_common():
        splits.setdefault("".join(split), split)
    return splits


def read_split(spelling: str) -> Split | None:
    """The normalised morphemes of one marked word, or None if it is not one word."""
    found = words(spelling.replace("&", ""))
    pieces = tuple(filter(None, (normalise(own).strip("\u0301") for own in spelling.split("&"))))
    # A stress mark or a case change can alter the length; such a word teaches nothing.
    if len(found) != 1 or sum(map(len, pieces)) != len(found[0]):
        return None
    return cut(found[0], cuts_of(pieces))
