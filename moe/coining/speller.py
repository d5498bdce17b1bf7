"""The morpheme-level network: it builds a new word, copying pieces of the definition's words."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from experts.matching import sparse
from experts.matching.sparse import Floats
from experts.segmentation.segmenter import Segmenter
from experts.segmentation.splitter import Split
from moe.coining.grammar import KINDS
from moe.coining.phraser import NEVER
from moe.coining.shortlist import TOKEN_FEATURES, Shortlist

END, UNKNOWN = 0, 1  # the end also stands before a word's first piece
MOST_PIECES = 9
ROLES = 2 * len(KINDS)  # a word's kind, and whether it is a term's head

_MOST_SOURCES, _MOST_KNOWN = 64, 1000  # pieces of a definition; pieces with vectors
_DROPOUT, _PIECE_DROPOUT = 0.2, 0.1
_CACHED = 1 << 16


def role(kind: int, head: bool) -> int:
    return 2 * kind + head


class Sources(NamedTuple):
    """The pieces of a definition's words, or a batch of them."""

    pieces: Tensor  # [pieces, 4]: the two before it in its word, itself, and the next
    features: Tensor  # [pieces, TOKEN_FEATURES + 1]: its word's, and its length; 0 for padding


class Pieces:
    """Splits words, and numbers their pieces. A definition numbers its unknown ones itself."""

    def __init__(self, segmenter: Segmenter, known: dict[str, int]) -> None:
        self.segmenter, self.known = segmenter, known
        self._splits: dict[str, Split] = {}

    @classmethod
    def learn(cls, segmenter: Segmenter, words: Iterable[str]) -> Pieces:
        uses = Counter(piece for split in cls(segmenter, {}).split([*words]) for piece in split)
        common = [piece for piece, count in uses.most_common(_MOST_KNOWN) if count > 1]
        return cls(segmenter, sparse.vocabulary([["<end>", "<unknown>", *common]]))

    def split(self, words: Sequence[str]) -> list[Split]:
        """A hyphen is a piece of its own."""
        parts = [*{part: None for word in words for part in word.split("-")}]
        if len(self._splits) > _CACHED:
            self._splits.clear()
        new = [part for part in parts if part not in self._splits]
        self._splits.update(zip(new, self.segmenter.split(new), strict=True))
        return [
            tuple(p for part in word.split("-") for p in ("-", *self._splits[part]))[1:]
            for word in words
        ]

    def sources(self, words: Mapping[str, Floats]) -> tuple[Sources, dict[str, int]]:
        """From words with their tokens' features. With numbers for the pieces that have none."""
        own: dict[str, int] = {}
        pieces, sizes = [[END] * 4], []
        splits = self.split([*words])
        for split in splits:
            numbers = [
                self.known.get(piece) or own.setdefault(piece, len(self.known) + len(own))
                for piece in split
            ]
            ends = [END, END, *numbers, END]
            pieces += [ends[i : i + 4] for i in range(len(split))]
            sizes += [len(piece) / 4 for piece in split]
        features = np.zeros((len(pieces), TOKEN_FEATURES + 1), np.float32)
        if words:
            features[1:, :-1] = np.repeat([*words.values()], [*map(len, splits)], 0)
            features[1:, -1] = sizes
        found = torch.tensor(pieces[:_MOST_SOURCES]), torch.from_numpy(features[:_MOST_SOURCES])
        return Sources(*found), own


def source_words(shortlist: Shortlist) -> dict[str, Floats]:
    """A definition's words in their dictionary forms, each with its first token's features."""
    words: dict[str, Floats] = {}
    for token, features in zip(shortlist.tokens, shortlist.token_features, strict=True):
        if len(token.word) > 1 and token.word[0].isalpha() and token.tags != {"function"}:
            words.setdefault(
                token.lexemes[0].text.lower() if token.lexemes else token.lemma, features
            )
    return words


class Speller(nn.Module):
    def __init__(self, known: int, width: int) -> None:
        super().__init__()
        self.known = known
        self.pieces = nn.Embedding(known, width)
        self.roles = nn.Embedding(ROLES, width)
        for table in (self.pieces, self.roles):
            nn.init.normal_(table.weight, std=0.1)
        self.source = nn.Sequential(
            nn.Linear(3 * width + TOKEN_FEATURES + 1, width), nn.ReLU(), nn.Linear(width, width)
        )
        self.writer = nn.GRU(2 * width, width, batch_first=True)
        self.attention = nn.Linear(width, width)
        self.state = nn.Linear(3 * width, width)
        self.pointer = nn.Linear(width, width)
        self.follows = nn.Linear(width, 3)
        self.output = nn.Linear(width, known)
        self.drop = nn.Dropout(_DROPOUT)

    def encode(self, sources: Sources) -> Tensor:
        """[rows, pieces, width]"""
        vectors = self._vectors(sources.pieces[..., 1:]).flatten(2)
        encoded: Tensor = self.source(torch.cat([vectors, sources.features], 2))
        return encoded

    def forward(
        self, sources: Sources, encoded: Tensor, roles: Tensor, written: Tensor, last: bool = False
    ) -> Tensor:
        """The chances of the piece that follows each beginning of a word: [words, steps, pieces].

        `written` begins with END. With `last`, only the whole of it is followed.
        """
        pieces, width = sources.pieces[:, None], encoded.shape[2]
        before = nn.functional.pad(written, (1, -1), value=END)
        # Which source pieces were just written, which come next in their word, and which were used.
        current = (pieces[..., 2] == written[..., None]) & (written != END)[..., None]
        follows = pieces[..., 1] == written[..., None]
        runs_on = follows & (pieces[..., 0] == before[..., None])
        signs = torch.stack([follows, runs_on, current.cumsum(1) > 0], 3).float()
        read = current / current.sum(2, keepdim=True).clamp(1) @ encoded
        inputs = torch.cat([self._vectors(written) + self.roles(roles)[:, None], read], 2)
        states = self.writer(self.drop(inputs))[0]
        if last:
            states, read, signs = states[:, -1:], read[:, -1:], signs[:, -1:]

        padding = (sources.features[:, None, :, -1] == 0) * NEVER
        weights = (self.attention(states) @ encoded.mT / width**0.5 + padding).softmax(2)
        states = self.drop(self.state(torch.cat([states, weights @ encoded, read], 2)).tanh())
        copied = self.pointer(states) @ encoded.mT / width**0.5 + padding
        copied = (
            copied + (signs * (2 + self.follows(states)[:, :, None])).sum(3) - 4 * signs[..., 2]
        )
        chances = torch.cat([self.output(states), copied], 2).softmax(2)
        spare = chances.new_zeros(*chances.shape[:2], max(0, int(pieces.max()) + 1 - self.known))
        owners = pieces[..., 2].expand_as(copied)
        generated = torch.cat([chances[..., : self.known], spare], 2)
        return generated.scatter_add(2, owners, chances[..., self.known :])

    def _vectors(self, pieces: Tensor) -> Tensor:
        unknown = pieces >= self.known
        if self.training:
            unknown |= (torch.rand_like(pieces, dtype=torch.float) < _PIECE_DROPOUT) & (
                pieces != END
            )
        vectors: Tensor = self.pieces(pieces.masked_fill(unknown, UNKNOWN))
        return vectors
