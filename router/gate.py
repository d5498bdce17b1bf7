"""The gate: a one-layer language model that reads a query and weighs the experts."""

import torch
from torch import Tensor, nn

PADDING = 0
MAX_TOKENS = 32


class Gate(nn.Module):
    def __init__(self, vocabulary: int, width: int, experts: int) -> None:
        super().__init__()
        self.tokens = nn.Embedding(vocabulary, width, padding_idx=PADDING)
        self.positions = nn.Parameter(torch.randn(MAX_TOKENS, width) * 0.1)
        nn.init.normal_(self.tokens.weight, std=0.1)
        self.layer = nn.TransformerEncoderLayer(
            width, 4, 2 * width, 0.0, batch_first=True, norm_first=True
        )
        # The mean forgets the length, which is what tells a typed term from a description.
        self.head = nn.Linear(width + 1, experts)
        nn.init.normal_(self.head.weight, std=0.01)
        nn.init.zeros_(self.head.bias)

    def forward(self, tokens: Tensor) -> Tensor:
        """[queries, tokens], each with one token or more -> logits, [queries, experts]."""
        present = tokens != PADDING
        states = self.tokens(tokens) + self.positions[: tokens.shape[1]]
        states = self.layer(states, src_key_padding_mask=~present)
        lengths = present.sum(1, keepdim=True)
        pooled = (states * present[..., None]).sum(1) / lengths
        logits: Tensor = self.head(torch.cat([pooled, 4 / lengths], 1))
        return logits


def keep_top(shares: Tensor, k: int | None) -> Tensor:
    """Zero all but each query's k largest shares, and make those sum to one.

    The divisor carries no gradient. Otherwise a lone pick would be 1 whatever the gate said,
    and the gate would learn nothing.
    """
    if k is None or k >= shares.shape[1]:
        return shares
    kept = shares * torch.zeros_like(shares).scatter(1, shares.topk(k).indices, 1.0)
    return kept / kept.sum(1, keepdim=True).detach()
