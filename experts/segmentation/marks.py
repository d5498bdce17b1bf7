"""The paper's notation: a word stands between `&` signs, with one more at each boundary."""

from collections import Counter
from collections.abc import Iterable

import regex

from experts.text.normalisation import normalise, words

Split = tuple[str, ...]

_MARKED_WORD = regex.compile(r"(?<![\w&])&(?:[\w'’ʼ`]+&)+(?![\w&])")
_OUTER_MARK = regex.compile(r"(?<!\w)&\S|\S&(?!\w)")
_TOKEN = regex.compile(r"\S+")


def has_marks(text: str) -> bool:
    return _MARKED_WORD.search(text) is not None


def strip_marks(text: str) -> str:
    """Remove the marks and keep the ampersands of `R&D` and `Smith & Sons`."""
    if not has_marks(text):
        return text
    return _TOKEN.sub(lambda t: t[0].replace("&", "") if _OUTER_MARK.search(t[0]) else t[0], text)


def read_splits(texts: Iterable[str]) -> dict[str, Split]:
    """Each marked word, normalised, with the split that the texts give it most often."""
    marked = Counter(word for text in texts for word in _MARKED_WORD.findall(text))
    votes: Counter[tuple[str, Split]] = Counter()
    for spelling, count in marked.items():
        found = words(spelling.replace("&", ""))
        lengths = [len(normalise(piece).strip("\u0301")) for piece in spelling.split("&")]
        # A stress mark or a case change can alter the length; such a word teaches nothing.
        if len(found) == 1 and sum(lengths) == len(found[0]):
            votes[found[0], _cut(found[0], lengths)] += count
    splits: dict[str, Split] = {}
    for (word, split), _ in votes.most_common():
        splits.setdefault(word, split)
    return splits


def _cut(word: str, lengths: Iterable[int]) -> Split:
    pieces, start = [], 0
    for length in filter(None, lengths):
        pieces.append(word[start : start + length])
        start += length
    return tuple(pieces)
