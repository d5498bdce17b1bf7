"""A segmenter's splits of normalised words, carried back to a text as it was written."""

from collections.abc import Sequence

import regex

from experts.segmentation.marks import WRITTEN_WORD
from experts.segmentation.segmenter import Segmenter
from experts.segmentation.splitter import LONGEST_WORD, Alternatives, Split, cut, cuts_of
from experts.text.normalisation import INVISIBLE, WORD, normalise

_LETTER = regex.compile(rf"\X[{INVISIBLE}]*")
_PLAIN = regex.compile(r"[\p{L}\p{N}']+")
_WORDS = regex.compile(f"({WORD.pattern})")  # a group, so that `split` keeps them
_NORMAL = regex.compile("[a-z]+|[а-яєіїґ]+")  # most words, which normalising would not change
_CACHED_WORDS = 500_000


class Marker:
    def __init__(self, segmenter: Segmenter) -> None:
        self.segmenter = segmenter
        self._marked: dict[str, str] = {}

    def mark(self, text: str) -> str:
        """Most tokens of a text are repeats, so only the distinct ones are searched for words."""
        tokens = text.split(" ")
        distinct = list(dict.fromkeys(tokens))
        parts = WRITTEN_WORD.split(" ".join(distinct))
        if len(self._marked) > _CACHED_WORDS:
            self._marked = {}
        marked = self._marked
        new = [word for word in dict.fromkeys(parts[1::2]) if word not in marked]
        marked.update(zip(new, (f"&{'&'.join(own)}&" for own in self.split(new)), strict=True))
        parts[1::2] = map(marked.__getitem__, parts[1::2])
        done = dict(zip(distinct, "".join(parts).split(" "), strict=True))
        return " ".join(map(done.__getitem__, tokens))

    def split(self, spellings: Sequence[str]) -> list[Split]:
        """The morphemes of written words, in their own letters."""
        stored = self.segmenter.stored
        found: dict[str, Split] = {}
        parsed: dict[str, list[str]] = {}
        for spelling in spellings:
            if spelling in stored:
                found[spelling] = tuple(stored[spelling].split("&"))
            else:
                parsed[spelling] = _parts(spelling)
        inner = [word for parts in parsed.values() for word in parts[1::2]]
        splits = iter(self.segmenter.split(inner))
        for spelling, parts in parsed.items():
            found[spelling] = _respelt(spelling, parts, [next(splits) for _ in parts[1::2]])
        return [found[spelling] for spelling in spellings]

    def alternatives(self, spellings: Sequence[str], top: int) -> list[Alternatives]:
        """A run that is several words once normalised, such as of ideographs, has one split."""
        parsed = {spelling: _parts(spelling) for spelling in spellings}
        single = {spelling: parts for spelling, parts in parsed.items() if len(parts) == 3}
        guesses = self.segmenter.alternatives([parts[1] for parts in single.values()], top)
        found = {
            spelling: [(_respelt(spelling, parts, [split]), chance) for split, chance in own]
            for (spelling, parts), own in zip(single.items(), guesses, strict=True)
        }
        return [found.get(own) or [(self.split([own])[0], 1.0)] for own in spellings]


def _parts(spelling: str) -> list[str]:
    """The normalised words of a spelling at the odd places, with what stands between them."""
    if _NORMAL.fullmatch(lowered := spelling.lower()):
        return ["", lowered, ""]
    return _WORDS.split(normalise(spelling)) if len(spelling) <= 2 * LONGEST_WORD else [spelling]


def _respelt(spelling: str, parts: list[str], splits: list[Split]) -> Split:
    if len(parts) == 3 and parts[1] == spelling:
        return splits[0]
    cuts, start = set(), 0
    for between, word, split in zip(parts[::2], parts[1::2], splits, strict=False):
        start += len(between)
        cuts |= {start, *(start + at for at in cuts_of(split))}
        start += len(word)
    if start + len(parts[-1]) == len(spelling) and _PLAIN.fullmatch(spelling):
        return cut(spelling, sorted(cuts - {0}))
    # Stress marks and soft hyphens are gone from the normalised word, so count without them.
    ends = [letter.end() for letter in _LETTER.finditer(spelling)][:-1] if cuts - {0} else []
    return cut(spelling, [end for end in ends if len(normalise(spelling[:end])) in cuts])
