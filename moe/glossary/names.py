"""Finding what a name refers to, however it is spelled."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import batched

import numpy as np
import regex
from numpy.typing import NDArray
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from experts.matching.sparse import Arrays, pack_strings
from experts.text.normalisation import normalise, words

# Signs stay, so that C, C# and C++ are three names.
_PART = regex.compile(r"[\w']+|[^\w\s\-,.…\"“”«»?!:;()]")
_SHORTEST_WITH_TYPO, _MOST_MISSPELT = 4, 5
_ORDERED, _FREE = "names", "names.unordered"
_LONGEST_WORD = 30  # anything longer is a phrase in a script without spaces
_LIKE_A_NAME = (76, 88)  # percent of letters in common, from not at all to fully
_ALL_COMPARED, _LIKELIEST = 250_000, 2000  # names; of more than the first, only the second are


def spelled(name: str) -> str:
    """A name's key: its normalised words and signs, in order."""
    return " ".join(_PART.findall(normalise(name))) or normalise(name)


def label_key(label: str) -> str:
    """A subject's key: `яд. фіз.` and `Яд.фіз` are one."""
    return "".join(normalise(label).replace(".", "").split())


def unordered(key: str) -> str:
    return " ".join(sorted(key.split()))


def _rank(key: str) -> tuple[int, str]:
    return len(key), key


def name_arrays(owners: Iterable[Sequence[str]]) -> Arrays:
    """A `NameTable` as an index stores it."""
    ordered, free = [], []
    for position, names in enumerate(owners):
        keys = dict.fromkeys(map(spelled, names))
        ordered += [(len(key), key, bool(i), position) for i, key in enumerate(keys)]
        free += [(len(key), key, False, position) for key in {*map(unordered, keys)}]
    arrays: Arrays = {}
    for table, rows in ((_ORDERED, sorted(ordered)), (_FREE, sorted(free))):
        arrays[table] = pack_strings(row[1] for row in rows)
        arrays[f"{table}.synonym"] = np.array([row[2] for row in rows], np.uint8)
        arrays[f"{table}.owners"] = np.array([row[3] for row in rows], np.int32)
    return arrays


def _signatures(keys: Iterable[str]) -> NDArray[np.uint64]:
    """[2, keys]: 128 bits, one for each pair of adjacent letters. A typo changes six at most."""
    text = "\n".join(["", *keys, ""]).encode("utf-32-le", "replace")
    letters = np.frombuffer(text, np.uint32)
    half, place = np.divmod((letters[:-1] * 1021 + letters[1:]) * 2654435761 >> 25, 64)
    bits = (np.uint64(1) << place) * [half == 0, half == 1]
    return np.bitwise_or.reduceat(bits, np.flatnonzero(letters[:-1] == ord("\n")), axis=1)


class _Keys:
    """In order of length and then of spelling, so that opening them builds nothing."""

    def __init__(self, table: str, arrays: Arrays) -> None:
        self._owners, self._synonym = arrays[f"{table}.owners"], arrays[f"{table}.synonym"]
        self._keys = arrays[table].tobytes().decode().split("\n") if len(self._owners) else []

    def owners(self, key: str) -> list[int]:
        first = bisect_left(self._keys, _rank(key), key=_rank)
        if self._keys[first : first + 1] != [key]:
            return []
        rows = slice(first, bisect_right(self._keys, _rank(key), first, key=_rank))
        return [*self._owners[rows][self._synonym[rows] == self._synonym[first]].tolist()]

    @cached_property
    def _signatures(self) -> NDArray[np.uint64]:
        return np.hstack([*map(_signatures, batched(self._keys, 1 << 14, strict=False))])

    def near(self, key: str, shortest: float, longest: float) -> list[str]:
        """Those that are worth comparing with a key."""
        keys = self._keys
        first, end = bisect_left(keys, shortest, key=len), bisect_right(keys, longest, key=len)
        if len(keys) <= _ALL_COMPARED or end - first <= _LIKELIEST:
            return keys[first:end]
        apart = np.add(*np.bitwise_count(self._signatures[:, first:end] ^ _signatures([key])))
        most = np.bincount(apart).cumsum().searchsorted(_LIKELIEST)
        return [keys[i] for i in (first + np.flatnonzero(apart <= most)).tolist()]


class NameTable:
    """Maps names to the positions of their owners. Each owner's first name is its headword."""

    def __init__(self, owners: Iterable[Sequence[str]], stored: Arrays | None = None) -> None:
        """`owners` are read only if `stored` lacks their `name_arrays`."""
        arrays = stored if stored and _ORDERED in stored else name_arrays(owners)
        self._ordered, self._free = _Keys(_ORDERED, arrays), _Keys(_FREE, arrays)

    def find(self, name: str) -> list[int]:
        """The owners of a name in any word order; a headword outranks a synonym."""
        key = spelled(name)
        return self._ordered.owners(key) or self._free.owners(unordered(key))

    def find_misspelt(self, name: str) -> list[int]:
        """The owners of the names that are one typo away, in the same or the reverse order."""
        key = spelled(name)
        if len(key) < _SHORTEST_WITH_TYPO:
            return []
        typed = dict.fromkeys([key, " ".join(reversed(key.split()))])
        found = (
            hit
            for form in typed
            for hit, _, _ in process.extract(
                form,
                self._ordered.near(form, len(key) - 1, len(key) + 1),
                scorer=OSA.distance,
                score_cutoff=1,
                limit=None,
            )
        )
        closest = [*dict.fromkeys(found)][:_MOST_MISSPELT]
        return list(dict.fromkeys(owner for hit in closest for owner in self.find(hit)))

    def likeness(self, text: str) -> float:
        """From 0 to 1: how nearly a text spells some name. One word alone is taken for a name."""
        key = unordered(spelled(text))
        if len(words(text)) <= 1 and len(key) <= _LONGEST_WORD:
            return 1.0
        low, high = _LIKE_A_NAME
        least = low / (201 - low)  # a name much longer or shorter cannot have that much in common
        nearby = self._free.near(key, len(key) * least, len(key) / least)
        found = process.extractOne(key, nearby, scorer=fuzz.ratio, score_cutoff=low)
        return min(1.0, (found[1] - low) / (high - low)) if found else 0.0
