"""The switch: a unigram language model for each pair, and the choice among them.

Shapes: Q queries, T tokens, P pairs.
"""

import torch
from torch import Tensor, nn

from router.config import SwitchConfig

_UNSEEN = 0.1  # the count of a token that a pair of average size has never met


class Switch(nn.Module):
    """The counts belong to the glossaries, so an edited entry is routed to with no training."""

    def __init__(self, config: SwitchConfig, pairs: int) -> None:
        super().__init__()
        self.config = config
        self.floors = nn.Parameter(torch.zeros(pairs))  # how ready each is for a new word
        self.priors = nn.Parameter(torch.zeros(pairs))
        self.sharpness = nn.Parameter(torch.zeros(()))

    def forward(self, counts: Tensor, weights: Tensor, totals: Tensor) -> Tensor:
        """Logits [Q, P], from each token's counts [Q, T, P] and weight [Q, T], and totals [P]."""
        floors = _UNSEEN / totals.mean() * self.floors.exp()
        chances = (counts / totals + floors).log()
        return (chances * weights[..., None]).sum(1) * self.sharpness.exp() + self.priors

    def pick(self, logits: Tensor) -> Tensor:
        """[Q, P]: true for the pairs that run. One whose logit is -inf never does."""
        shares = logits.softmax(1)
        best = shares.topk(min(self.config.top_k, shares.shape[1])).indices
        picked = torch.zeros_like(shares, dtype=torch.bool).scatter(1, best, True)
        picked = (picked & (shares >= self.config.least_share)).scatter(1, best[:, :1], True)
        return picked & logits.isfinite()

    def drift(self) -> Tensor:
        """The squared distance from the starting point."""
        return torch.stack([own.square().sum() for own in self.parameters()]).sum()
