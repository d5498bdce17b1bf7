"""An encoder trained from scratch: pieces sum to words, and words to a text."""

from collections.abc import Collection, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, normalize

from experts.config import SmallConfig
from experts.embeddings.compositions import Composition
from experts.embeddings.space import Composer, Space
from experts.encoders.bags import Bags, piece_bags, word_bags
from experts.encoders.body import TransformerBody
from experts.encoders.encoder import Encoder
from experts.encoders.starting import start_composition, starting_table
from experts.encoders.vocabulary import Vocabulary
from experts.lexicon import Lexicon
from experts.matching import sparse
from experts.quantization.layers import pack_layers, sharing_weights, unpacked_state
from experts.quantization.levels import Quantization
from experts.quantization.matrix import PackedMatrix

_SPELT_SHARE = 0.1  # of known words in training, so that the character fallback learns too
_SHORTEST_WITH_DROPOUT = 4  # words; a name keeps all of its own
_BUCKETS = 1 << 15  # of a composition that hashes
_NETWORK_RATE = 0.1  # a composition's layers learn at this share of the tables' rate


class SmallEncoder(Encoder):
    config: SmallConfig
    rarity: Tensor

    def __init__(
        self, config: SmallConfig, vocabulary: Vocabulary, table: Tensor, rarity: Tensor
    ) -> None:
        super().__init__()
        self.config = config
        self.dimension = config.dimension
        self.vocabulary = vocabulary
        self.table: nn.Parameter | PackedMatrix = nn.Parameter(table)
        self.register_buffer("rarity", rarity)
        self.body = TransformerBody(config.body, config.dimension, config) if config.body else None
        self.composition: Composition | None = None
        if config.composition:
            segmenters = vocabulary.lexicon.segmenters
            composer = Composer.create(config.composition, config.dimension, _BUCKETS, segmenters)
            self.composition = composer.network

    @classmethod
    def create(
        cls,
        config: SmallConfig,
        lexicon: Lexicon,
        entries: Sequence[str],
        vectors: Space | None = None,
    ) -> SmallEncoder:
        vocabulary, usage = Vocabulary.learn(config, lexicon, entries)
        rarity = sparse.rarity(usage)
        weighted = sparse.with_values(usage, usage.data * rarity[usage.indices])
        table = starting_table(weighted, vocabulary, vectors)
        encoder = cls(config, vocabulary, table, torch.from_numpy(rarity))
        if encoder.composition:
            rows = table * encoder.rarity[:, None]
            start_composition(encoder.composition, vocabulary, rows, sparse.frequencies(usage))
        return encoder

    def train(self, mode: bool = True) -> SmallEncoder:
        """A composition keeps the statistics that it started with, as checkpoints hold none."""
        super().train(mode)
        for layer in self.modules():
            if isinstance(layer, nn.BatchNorm1d):
                layer.eval()
        return self

    @classmethod
    def load(cls, config: SmallConfig, lexicon: Lexicon, folder: Path) -> SmallEncoder:
        state = load_file(folder / "model.safetensors")
        numbers = sparse.unpack_strings(state.pop("pieces").numpy())
        vocabulary = Vocabulary(config, numbers, lexicon)
        table = torch.empty(len(numbers), config.dimension, device="meta")
        encoder = cls(config, vocabulary, table, state["rarity"])
        encoder._pack(torch.device("meta"))
        encoder.load_state_dict(state, assign=True)
        return encoder.eval()

    def save(self, folder: Path) -> None:
        pieces = torch.tensor(sparse.pack_strings(self.vocabulary.numbers))
        save_file({**self.state_dict(), "pieces": pieces}, folder / "model.safetensors")

    def quantized(self, level: Quantization, scripts: Collection[str] | None) -> SmallEncoder:
        """Its vocabulary is the glossary's own, so none of it is dropped."""
        config = self.config.model_copy(update={"quantization": level})
        copy = SmallEncoder(config, self.vocabulary, torch.empty(0), self.rarity)
        del copy.table
        copy.table, copy.body = self.table, self.body and sharing_weights(self.body)
        copy.composition = self.composition and sharing_weights(self.composition)
        copy.finish()
        return copy

    def resumed(self, config: SmallConfig) -> SmallEncoder:
        return self._copy(config, self.weights())

    def weights(self) -> dict[str, Tensor]:
        return unpacked_state(self)

    def with_weights(self, weights: dict[str, Tensor]) -> SmallEncoder:
        copy = self._copy(self.config, weights)
        copy.finish()
        return copy

    def unlike(self, other: SmallEncoder) -> str | None:
        ours, theirs = self.vocabulary.numbers, other.vocabulary.numbers
        if ours == theirs:
            return None
        common = len(ours.keys() & theirs.keys())
        return f"vocabularies ({len(ours):,} and {len(theirs):,} pieces, {common:,} in common)"

    def _copy(self, config: SmallConfig, weights: dict[str, Tensor]) -> SmallEncoder:
        table, rarity = torch.empty_like(weights["table"]), torch.empty_like(self.rarity)
        copy = SmallEncoder(config, self.vocabulary, table, rarity).to(rarity.device)
        copy.load_state_dict(weights)
        return copy

    def finish(self) -> None:
        """It trains from scratch, and so in full precision; it is packed afterwards."""
        self._pack()
        self.eval()

    def _pack(self, device: torch.device | None = None) -> None:
        if level := self.config.quantization:
            table = self.table
            del self.table  # a module cannot take the place of a parameter
            pack_layers(self, level, device)
            self.table = PackedMatrix.of(table, level, device)

    def parameter_groups(self) -> list[dict[str, Any]]:
        groups = [{"params": [self.table], "lr": self.config.training.learning_rate}]
        if self.body and self.config.body:
            groups += [{"params": [*self.body.parameters()], "lr": self.config.body.learning_rate}]
        for name, own in self.composition.named_parameters() if self.composition else ():
            share = 1 if name == "table.weight" else _NETWORK_RATE
            groups += [{"params": [own], "lr": share * self.config.training.learning_rate}]
        return groups

    def forward(self, texts: Sequence[str]) -> Tensor:
        lemmas, words = word_bags(self.vocabulary.lexicon, texts)
        if self.training:
            kept = torch.rand(len(words.items)).numpy() >= self.config.word_dropout
            kept |= np.repeat(words.sizes < _SHORTEST_WITH_DROPOUT, words.sizes)
            sizes = np.bincount(words.owners[kept], minlength=len(texts))
            words = Bags(words.items[kept], words.weights[kept], sizes)
        vectors = self._compose(lemmas)
        summed = self._summed(words, vectors)
        if self.body:
            summed = summed + self.body(vectors, *map(self._tensor, words))
        return normalize(summed, dim=1)

    @torch.inference_mode()
    def embed_words(self, lemmas: Sequence[str]) -> Tensor:
        """Unit vectors of single lemmas, out of context, on the CPU."""
        return normalize(self._compose(lemmas), dim=1).cpu()

    def _compose(self, lemmas: Sequence[str]) -> Tensor:
        """[lemmas, dimension]: the sum of each lemma's pieces, weighted by their rarity."""
        spelt: set[str] = set()
        if self.training and self.config.level == "word" and self.config.fallback:
            spelt = set(compress(lemmas, (torch.rand(len(lemmas)) < _SPELT_SHARE).tolist()))
        bags = self.vocabulary.encode(lemmas, spelt)
        summed = self._summed(piece_bags(bags, self.rarity.cpu().numpy()), self.table)
        if self.composition is None:
            return summed
        unknown = [i for i, bag in enumerate(bags) if not len(bag)]
        if not (unknown or self.training):
            return summed
        # With a spare word, as every process must use every weight in every step.
        composed = self.composition(self.composition.pieces([*(lemmas[i] for i in unknown), "-"]))
        at = self._tensor(np.array(unknown, np.int64))
        return summed.index_add(0, at, composed[:-1].to(summed.dtype))

    def _summed(self, bags: Bags, table: Tensor | PackedMatrix) -> Tensor:
        items, weights, starts = map(self._tensor, (bags.items, bags.weights, bags.starts))
        if isinstance(table, PackedMatrix):
            used, items = items.unique(return_inverse=True)
            table = table[used]
        return embedding_bag(items, table, starts, mode="sum", per_sample_weights=weights)

    def _tensor(self, array: Any) -> Tensor:
        return torch.from_numpy(array).to(self.table.device)
