"""Finding what a name refers to, however it is spelled."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

import regex
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from experts.text.normalisation import normalise, words

# Signs stay, so that C, C# and C++ are three names.
_PART = regex.compile(r"[\w']+|[^\w\s\-,.…\"“”«»?!:;()]")
_SHORTEST_WITH_TYPO = 4
_LONGEST_WORD = 30  # anything longer is a phrase in a script without spaces
_LIKE_A_NAME = (76, 88)  # percent of letters in common, from not at all to fully


def spelled(name: str) -> str:
    """A name's key: its normalised words and signs, in order."""
    return " ".join(_PART.findall(normalise(name))) or normalise(name)


def label_key(label: str) -> str:
    """A subject's key: `яд. фіз.` and `Яд.фіз` are one."""
    return "".join(normalise(label).replace(".", "").split())


def unordered(key: str) -> str:
    return " ".join(sorted(key.split()))


class NameTable:
    """Maps names to the positions of their owners. Each owner's first name is its headword."""

    def __init__(self, owners: Iterable[Sequence[str]]) -> None:
        self._headwords: dict[str, list[int]] = defaultdict(list)
        self._names: dict[str, list[int]] = defaultdict(list)
        self._unordered: dict[str, list[int]] = defaultdict(list)
        for position, names in enumerate(owners):
            keys = list(dict.fromkeys(map(spelled, names)))
            for key in keys[:1]:
                self._headwords[key].append(position)
            for key in keys:
                self._names[key].append(position)
            for key in dict.fromkeys(map(unordered, keys)):
                self._unordered[key].append(position)

    def find(self, name: str) -> list[int]:
        """The owners of a name in any word order; a headword outranks a synonym."""
        key = spelled(name)
        return (
            self._headwords.get(key)
            or self._names.get(key)
            or self._unordered.get(unordered(key), [])
        )

    def find_misspelt(self, name: str) -> list[int]:
        """The owners of the names that are one typo away, in the same or the reverse order."""
        key = spelled(name)
        if len(key) < _SHORTEST_WITH_TYPO:
            return []
        nearby = [
            other
            for length in range(len(key) - 1, len(key) + 2)
            for other in self._by_length[length]
        ]
        typed = dict.fromkeys([key, " ".join(reversed(key.split()))])
        found = (
            hit
            for form in typed
            for hit, _, _ in process.extract(form, nearby, scorer=OSA.distance, score_cutoff=1)
        )
        return list(dict.fromkeys(owner for hit in found for owner in self.find(hit)))

    def likeness(self, text: str) -> float:
        """From 0 to 1: how nearly a text spells some name. One word alone is taken for a name."""
        key = unordered(spelled(text))
        if len(words(text)) <= 1 and len(key) <= _LONGEST_WORD:
            return 1.0
        low, high = _LIKE_A_NAME
        # A name that is much longer or shorter cannot have that share in common.
        keys, least = self._unordered_keys, low / (200 - low)
        first = bisect_left(keys, len(key) * least - 1, key=len)
        nearby = keys[first : bisect_left(keys, len(key) / least + 1, key=len)]
        found = process.extractOne(key, nearby, scorer=fuzz.ratio, score_cutoff=low)
        return min(1.0, (found[1] - low) / (high - low)) if found else 0.0

    @cached_property
    def _unordered_keys(self) -> list[str]:
        return sorted(self._unordered, key=len)

    @cached_property
    def _by_length(self) -> dict[int, list[str]]:
        lengths: dict[int, list[str]] = defaultdict(list)
        for key in self._names:
            lengths[len(key)].append(key)
        return lengths
