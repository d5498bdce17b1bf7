"""The gate: a one-layer language model that reads a query and weighs the experts."""

import torch
from torch import Tensor, nn

PADDING = 0
MAX_TOKENS = 32

_NAME_GAIN = 10.0  # lets the shift for names learn faster than the rest
_HEAD_FREEDOM = 0.5  # relative to the fusion weights; more did worse on real descriptions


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
        self.for_names = nn.Parameter(torch.zeros(experts))

    def forward(self, tokens: Tensor, likeness: Tensor) -> Tensor:
        """Logits, [queries, experts], from padded tokens, of which each query has one or more.

        `likeness`, from 0 to 1, is how much each query resembles a name. Tokens cannot tell a
        garbled name from a short description, and the two need opposite experts.
        """
        present = tokens != PADDING
        states = self.tokens(tokens) + self.positions[: tokens.shape[1]]
        states = self.layer(states, src_key_padding_mask=~present)
        pooled = (nn.functional.layer_norm(states, states.shape[2:]) * present[..., None]).sum(1)
        logits: Tensor = self.head(pooled / present.sum(1, keepdim=True))
        return logits + _NAME_GAIN * likeness[:, None] * self.for_names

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
