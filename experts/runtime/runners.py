"""Trained encoders as they answer on a CPU, with no torch: tables, and exported networks."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from experts.config import DenseConfig, PretrainedConfig, SmallConfig
from experts.encoders.bags import piece_bags, word_bags
from experts.encoders.vocabulary import Vocabulary
from experts.lexicon import Lexicon
from experts.matching.sparse import Floats, unpack_strings
from experts.runtime.files import Snapshot, arrays_in
from experts.runtime.graph import GRAPH, Graph
from experts.runtime.tokens import Tokens
from experts.text.normalisation import normalise

_KEY = "runtime-table.txt"
_TOKENIZER, _BACKBONE = "backbone/tokenizer.json", "backbone/model.safetensors"


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-12)[:, None]


class Runner(ABC):
    config: DenseConfig
    table: Floats  # [pieces or tokens, width]
    graph: Graph | None
    dimension: int
    dropped_scripts: frozenset[str] = frozenset()  # only packing drops any

    @abstractmethod
    def embed(self, texts: Sequence[str]) -> Floats: ...

    def save(self, folder: Path) -> None:
        """What its encoder does not save."""
        if self.graph:
            (folder / GRAPH).write_bytes(self.graph.stored)


class SmallRunner(Runner):
    config: SmallConfig

    def __init__(
        self, vocabulary: Vocabulary, table: Floats, rarity: Floats, graph: Graph | None
    ) -> None:
        self.config, self.dimension = vocabulary.config, table.shape[1]
        self.vocabulary, self.table, self.rarity, self.graph = vocabulary, table, rarity, graph

    @classmethod
    def load(cls, config: SmallConfig, lexicon: Lexicon, files: Snapshot) -> SmallRunner:
        state = arrays_in(files["model.safetensors"])
        vocabulary = Vocabulary(config, unpack_strings(state["pieces"]), lexicon)
        graph = Graph(files[GRAPH]) if config.body else None
        return cls(vocabulary, state["table"], state["rarity"], graph)

    def embed(self, texts: Sequence[str]) -> Floats:
        lemmas, words = word_bags(self.vocabulary.lexicon, texts)
        vectors = self._compose(lemmas)
        summed = words.summed(vectors)
        if self.graph and self.config.body:
            starts = words.starts

            def inputs(rows: list[int], length: int) -> dict[str, Floats]:
                at = starts[rows, None] + np.arange(length)
                return {"vectors": vectors[words.items[at]], "weights": words.weights[at]}

            read = np.minimum(words.sizes, self.config.body.max_words).tolist()
            summed += self.graph(read, inputs, self.dimension)
        return _unit(summed)

    def embed_words(self, lemmas: Sequence[str]) -> Floats:
        return _unit(self._compose(lemmas))

    def _compose(self, lemmas: Sequence[str]) -> Floats:
        return piece_bags(self.vocabulary.encode(lemmas), self.rarity).summed(self.table)


class PretrainedRunner(Runner):
    config: PretrainedConfig
    graph: Graph

    def __init__(
        self, config: PretrainedConfig, tokens: Tokens, table: Floats, graph: Graph, key: str
    ) -> None:
        """`key` is the table's name in the backbone's file."""
        self.config, self.tokens, self.table, self.graph = config, tokens, table, graph
        self.key, self.dimension = key, table.shape[1]

    @classmethod
    def load(
        cls, config: PretrainedConfig, files: Snapshot, lender: PretrainedRunner | None
    ) -> PretrainedRunner:
        """`lender` has the backbone, if `files` do not."""
        key = bytes(files[_KEY]).decode()
        if lender:
            whole, table = lender.tokens.whole, lender.table
        else:
            whole, table = files[_TOKENIZER], arrays_in(files[_BACKBONE])[key]
        tokens = Tokens.load(whole, files, config.max_tokens)
        return cls(config, tokens, table, Graph(files[GRAPH]), key)

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.tokens.save(folder)
        (folder / _KEY).write_text(self.key, "utf-8")

    def embed(self, texts: Sequence[str]) -> Floats:
        numbers = self.tokens([*map(normalise, texts)])

        def inputs(rows: list[int], _: int) -> dict[str, Floats]:
            return {"vectors": self.table[[numbers[row] for row in rows]]}

        return _unit(self.graph([*map(len, numbers)], inputs, self.dimension))
