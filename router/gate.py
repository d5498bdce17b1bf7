"""The gate: a one-layer language model that reads a query and weighs the experts."""

import torch
from torch import Tensor, nn

PADDING = 0
MAX_TOKENS = 32

_TERM_LENGTH = 4.0  # words
_LENGTH_GAIN = 10.0  # lets the two rows by length learn faster than the rest
_HEAD_FREEDOM = 4.0


class Gate(nn.Module):
    def __init__(self, vocabulary: int, width: int, experts: int) -> None:
        super().__init__()
        self.tokens = nn.Embedding(vocabulary, width, padding_idx=PADDING)
        self.positions = nn.Parameter(torch.randn(MAX_TOKENS, width) * 0.1)
        nn.init.normal_(self.tokens.weight, std=0.1)
        self.layer = nn.TransformerEncoderLayer(
            width, 4, 2 * width, 0.0, batch_first=True, norm_first=True
        )
        self.head = nn.Linear(width, experts, bias=False)
        nn.init.normal_(self.head.weight, std=0.01)
        # The mean forgets the length, which is what tells a typed term from a description.
        self.by_length = nn.Parameter(torch.zeros(2, experts))

    def forward(self, tokens: Tensor) -> Tensor:
        """[queries, tokens], each with one token or more -> logits, [queries, experts]."""
        present = tokens != PADDING
        states = self.tokens(tokens) + self.positions[: tokens.shape[1]]
        states = self.layer(states, src_key_padding_mask=~present)
        lengths = present.sum(1, keepdim=True)
        pooled = (nn.functional.layer_norm(states, states.shape[2:]) * present[..., None]).sum(1)
        shortness = torch.sigmoid(_TERM_LENGTH - lengths)
        kinds = torch.cat([shortness, 1 - shortness], 1)
        logits: Tensor = self.head(pooled / lengths) + _LENGTH_GAIN * kinds @ self.by_length
        return logits

    def drift(self) -> Tensor:
        """How much the gate leans on the words, which a few hundred queries soon overfit."""
        return self.head.weight.square().sum() / _HEAD_FREEDOM


def keep_top(shares: Tensor, k: int | None) -> Tensor:
    """Zero all but each query's k largest shares, and make those sum to one.

    The divisor carries no gradient. Otherwise a lone pick would be 1 whatever the gate said,
    and the gate would learn nothing.
    """
    if k is None or k >= shares.shape[1]:
        return shares
    kept = shares * torch.zeros_like(shares).scatter(1, shares.topk(k).indices, 1.0)
    return kept / kept.sum(1, keepdim=True).detach()
