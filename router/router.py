"""The gate and the fusion together."""

import torch
from torch import Tensor, nn

from router.config import RouterConfig
from router.fusion import FUSIONS, Weights
from router.gate import Gate, keep_top


def standardise(scores: Tensor) -> Tensor:
    """Put a channel's scores of all candidates (the last axis) on one scale for every query."""
    centred = scores - scores.mean(-1, keepdim=True)
    spread = torch.linalg.vector_norm(centred, dim=-1, keepdim=True) / scores.shape[-1] ** 0.5
    return centred.div_(spread + 1e-3)


class Router(nn.Module):
    def __init__(self, config: RouterConfig, vocabulary: int, weights: Weights) -> None:
        super().__init__()
        self.config = config
        self.gate = Gate(vocabulary, config.width, len(weights))
        self.fusion = FUSIONS[config.fusion](weights)
        self.popularity = nn.Parameter(torch.tensor(config.popularity))

    def route(self, tokens: Tensor, likeness: Tensor) -> tuple[Tensor, Tensor]:
        """Each expert's share, and its gate, which is zero where it is not picked: [Q, E]."""
        shares = self.gate(tokens, likeness).softmax(1)
        return shares, keep_top(shares, self.config.top_k)

    def forward(self, channels: Tensor, gates: Tensor, popularity: Tensor) -> tuple[Tensor, Tensor]:
        """Logits [Q, N] and each expert's part in them [Q, E, N], from standardised channels."""
        parts = self.fusion(channels, gates)
        return parts.sum(1) + self.popularity * popularity, parts

    def drift(self) -> Tensor:
        """The squared distance from the starting point."""
        moved = (self.popularity - self.config.popularity).square()
        return self.gate.drift() + self.fusion.drift() + moved
