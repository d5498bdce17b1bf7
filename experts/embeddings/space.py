"""Word vectors: a table for the known words, and a composition for any other."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from safetensors.torch import load_file, save_file
from torch import Tensor

from experts.embeddings.compositions import COMPOSITIONS, Composition
from experts.segmentation.segmenters import Segmenters, load_segmenters, morphemes, save_segmenters

Compose = Callable[[Sequence[str]], Tensor]

FILE = "vectors.json"
_WORDS_AT_ONCE, _CELLS_AT_ONCE = 2048, 1 << 24


@dataclass(frozen=True)
class Composer:
    """A composition with all that it needs to be saved."""

    name: str
    network: Composition
    segmenters: Segmenters = field(default_factory=dict)

    @classmethod
    def create(cls, name: str, dimension: int, buckets: int, segmenters: Segmenters) -> Composer:
        network = COMPOSITIONS[name](dimension, buckets, partial(morphemes, segmenters=segmenters))
        return cls(name, network, segmenters)

    @torch.no_grad()
    def __call__(self, words: Sequence[str]) -> Tensor:
        found = torch.empty(len(words), self.network.dimension)
        for start in range(0, len(words), _WORDS_AT_ONCE):
            rows = slice(start, start + _WORDS_AT_ONCE)
            found[rows] = self.network(self.network.pieces(words[rows]))
        return found


@dataclass(frozen=True)
class Space:
    """Words are normalised. With no way to compose, a new one borrows from the nearest spelling."""

    words: list[str]
    counts: NDArray[np.int64]
    table: Tensor | None  # None: the known words are composed too
    compose: Compose | None

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    @cached_property
    def known(self) -> Tensor:
        """[words, dimension]"""
        return self(self.words) if self.table is None else self.table

    def __call__(self, words: Sequence[str]) -> Tensor:
        compose = self.compose or self.by_spelling
        if self.table is None:
            return compose(words)
        rows = torch.tensor([self.numbers.get(word, -1) for word in words], dtype=torch.int64)
        found, new = self.table[rows], (rows < 0).nonzero()[:, 0]
        if len(new):
            found[new] = compose([words[i] for i in new.tolist()])
        return found

    def by_spelling(self, words: Sequence[str]) -> Tensor:
        """The vectors of the known words at the least edit distance; of those, the first."""
        size = max(1, _CELLS_AT_ONCE // len(self.words))
        rows = [
            process.cdist(words[i : i + size], self.words, scorer=Levenshtein.distance).argmin(1)
            for i in range(0, len(words), size)
        ]
        return self.known[np.concatenate([np.empty(0, np.int64), *rows])]


def save_space(space: Space, composer: Composer, folder: Path) -> None:
    """The large tables are stored in half precision."""
    stored = {
        "composition": composer.name,
        "dimension": composer.network.dimension,
        "buckets": composer.network.buckets,
        "words": space.words,
    }
    (folder / FILE).write_text(json.dumps(stored, ensure_ascii=False), "utf-8")
    tensors = {**composer.network.state_dict(), "counts": torch.from_numpy(space.counts)}
    if space.table is not None:
        tensors["words"] = space.table
    for name in {"words", "table.weight"} & tensors.keys():
        if (halved := tensors[name].half()).isfinite().all():
            tensors[name] = halved
    save_file({k: v.contiguous() for k, v in tensors.items()}, folder / "vectors.safetensors")
    if composer.segmenters:
        save_segmenters(composer.segmenters, folder / "morphemes")


def load_space(folder: Path) -> Space:
    stored = json.loads((folder / FILE).read_text("utf-8"))
    name, tensors = stored["composition"], load_file(folder / "vectors.safetensors")
    segmenters = load_segmenters(folder / "morphemes") if name == "morphemes" else {}
    composer = Composer.create(name, stored["dimension"], stored["buckets"], segmenters)
    counts, table = tensors.pop("counts").numpy(), tensors.pop("words", None)
    composer.network.eval().load_state_dict(tensors)
    return Space(stored["words"], counts, None if table is None else table.float(), composer)
