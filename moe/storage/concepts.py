"""An index's concepts: a JSON list with one on each line, so that only those in use are read."""

import gzip
import json
from collections.abc import Sequence
from pathlib import Path
from typing import overload

import numpy as np

from experts.runtime.files import Content, content
from moe.glossary.concept import Concept

_FILE, _FIRST, _BETWEEN, _LAST = "concepts.json", b"[\n", b",\n", b"\n]"


def save_concepts(concepts: Sequence[Concept], index: Path, compress: bool) -> None:
    listed = (vars(own) | {"senses": [*map(vars, own.senses)]} for own in concepts)
    encode = json.JSONEncoder(ensure_ascii=False).encode
    text = _FIRST + _BETWEEN.join(encode(own).encode() for own in listed) + _LAST
    index.mkdir(parents=True, exist_ok=True)
    (index / (_FILE + ".gz" * compress)).write_bytes(
        gzip.compress(text, mtime=0) if compress else text
    )


def load_concepts(index: Path) -> Sequence[Concept]:
    plain, packed = index / _FILE, index / f"{_FILE}.gz"
    text = content(plain) if plain.exists() else bytearray(gzip.decompress(packed.read_bytes()))
    if text[: len(_FIRST)] == _FIRST:
        return _Lines(text)
    return [*map(Concept.from_dict, json.loads(text[:]))]  # all on one line, before format 7


class _Lines(Sequence[Concept]):
    def __init__(self, text: Content) -> None:
        self._text, self._ends = text, np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
        self._read: dict[int, Concept] = {}

    def __len__(self) -> int:
        return len(self._ends) - 1

    @overload
    def __getitem__(self, at: int) -> Concept: ...
    @overload
    def __getitem__(self, at: slice) -> list[Concept]: ...
    def __getitem__(self, at: int | slice) -> Concept | list[Concept]:
        if isinstance(at, slice):
            return [self[i] for i in range(len(self))[at]]
        if (at := range(len(self))[at]) not in self._read:
            line = self._text[self._ends[at] : self._ends[at + 1]].removesuffix(b",")
            self._read.setdefault(at, Concept.from_dict(json.loads(line)))
        return self._read[at]
