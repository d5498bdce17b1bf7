"""The word-level network: it picks a term's words from a shortlist, one after another.

It sees a word by its features alone. With a vector for each word it memorises the glossary's
terms, and names new concepts worse.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, one_hot, pad
from torch.nn.utils.rnn import pad_sequence

from moe.coining.grammar import ADJECTIVE, MOST_WORDS, NOUN, PLAIN, PROPER
from moe.coining.shortlist import LINK_FEATURES, STOP, TOKEN_FEATURES, WORD_FEATURES, Shortlist

NEVER = -1e4

_FARTHEST = 6  # tokens between two words' sources
_DISTANCES = 2 * _FARTHEST + 2


def padded[Tensors: tuple[Tensor, ...]](rows: Sequence[Tensors]) -> Tensors:
    """Named tuples of tensors as one batch, padded with zeros."""
    columns = zip(*rows, strict=True)
    return type(rows[0])(*(pad_sequence(list(own), batch_first=True) for own in columns))


class Choices(NamedTuple):
    """A shortlist as tensors, or a batch of them."""

    tokens: Tensor  # [tokens, TOKEN_FEATURES]
    features: Tensor  # [choices, WORD_FEATURES]
    kinds: Tensor  # [choices]
    copied_from: Tensor  # a token's place plus one, or 0
    derived_from: Tensor

    @classmethod
    def of(cls, shortlist: Shortlist) -> Choices:
        return cls(
            torch.from_numpy(shortlist.token_features),
            torch.from_numpy(shortlist.features),
            torch.tensor([kind for kind, _ in shortlist.lexemes]),
            torch.from_numpy(shortlist.copied_from + 1),
            torch.from_numpy(shortlist.derived_from + 1),
        )


class Phraser(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.token = nn.Linear(TOKEN_FEATURES, width)
        self.readers = nn.ModuleList(nn.Conv1d(width, width, 3, padding=1) for _ in range(2))
        self.sources = nn.Linear(width, 2 * width)
        self.evidence = nn.Linear(WORD_FEATURES, width)
        self.choice = nn.Linear(width, width)
        self.history = nn.Linear(width + (MOST_WORDS - 1) * (width + 2), width)
        self.state = nn.Linear(width, 2 * width)
        self.links = nn.Linear(LINK_FEATURES + _DISTANCES, width, bias=False)
        self.scores = nn.Linear(width, 2)

    def encode(self, choices: Choices) -> tuple[Tensor, Tensor]:
        """[rows, choices, width] for the words, and [rows, width] for the whole definition."""
        states, padding = self.token(choices.tokens), ~choices.tokens.any(2, keepdim=True)
        for reader in self.readers:
            states = states + reader(states.masked_fill(padding, 0).mT).mT.relu()
        copied, derived = pad(self.sources(states), (0, 0, 1, 0)).chunk(2, 2)
        words = self.evidence(choices.features)
        words = words + _rows(copied, choices.copied_from) + _rows(derived, choices.derived_from)
        return self.choice(words.relu()), states.masked_fill(padding, NEVER).amax(1)

    def forward(
        self,
        choices: Choices,
        encoded: tuple[Tensor, Tensor],
        rows: Tensor,
        chosen: Tensor,
        plural: Tensor,
        links: Tensor,
    ) -> Tensor:
        """Logits of the next word, in the singular and the plural: [phrases, choices, 2].

        Each phrase belongs to one of the batch's `rows`. `chosen` and `plural` hold its words so
        far, [phrases, MOST_WORDS - 1], with STOP for none.
        """
        words, whole = (own.index_select(0, rows) for own in encoded)
        kinds, taken = choices.kinds[rows], chosen != STOP
        step = taken.sum(1, keepdim=True)
        before = torch.cat([_rows(words, chosen), one_hot(plural.long(), 2)], 2) * taken[..., None]
        history = self.history(torch.cat([whole, before.flatten(1)], 1)).relu()
        shift, query = self.state(history)[:, None].chunk(2, 2)

        last = chosen.gather(1, (step - 1).clamp(0))
        sources = torch.maximum(choices.copied_from, choices.derived_from)[rows]
        origin = sources.gather(1, last)
        distances = (sources - origin).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST + 1
        distances = one_hot(distances * ((sources > 0) & (origin > 0)), _DISTANCES)
        hidden = self.links(torch.cat([links, distances], 2)).add_(words).add_(shift).relu_()
        logits: Tensor = self.scores(hidden) + words @ query.mT / words.shape[2] ** 0.5

        barred = ~choices.features.any(2)[rows] | (step == 0) & (kinds != NOUN) & (kinds != PLAIN)
        barred |= (kinds.gather(1, last) == PROPER) & (kinds == ADJECTIVE)
        barred = barred.scatter(1, chosen, True)
        barred[:, STOP] = step[:, 0] == 0
        singular = kinds != NOUN
        singular[:, STOP] = True
        return logits.masked_fill(torch.stack([barred, barred | singular], 2), NEVER)


def _rows(table: Tensor, places: Tensor) -> Tensor:
    """[rows, any, width] and [rows, places] -> [rows, places, width]"""
    starts = torch.arange(len(table))[:, None] * table.shape[1]
    return embedding(places + starts, table.flatten(0, 1))
