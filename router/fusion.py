"""Fusion: the experts' channels and the gates -> what each expert adds to a candidate's score.

Shapes: Q queries, C channels, E experts, N candidates.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

Weights = Sequence[Sequence[float]]  # for each expert, the starting weight of each channel

_HIDDEN = 16


class Concat(nn.Module):
    """A gated sum. For cosines, that is one product of the concatenated vectors."""

    start: Tensor
    members: Tensor

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        owners = torch.tensor([expert for expert, own in enumerate(weights) for _ in own])
        self.register_buffer("start", torch.tensor([float(w) for own in weights for w in own]))
        self.register_buffer(
            "members", nn.functional.one_hot(owners).T.float().contiguous()
        )  # [E, C]
        self.weights = nn.Parameter(self.start.clone())

    def forward(self, channels: Tensor, gates: Tensor) -> Tensor:
        """[Q, C, N] and [Q, E] -> [Q, E, N]"""
        # Equal gates leave each expert at its own weights.
        return (len(self.members) * gates[..., None] * self.members * self.weights) @ channels

    def drift(self) -> Tensor:
        """The squared distance from the starting point."""
        return (self.weights - self.start).square().sum()


class _Corrected(Concat):
    """A gated sum with a small network over each candidate's channels, which starts at zero."""

    def __init__(self, weights: Weights) -> None:
        super().__init__(weights)
        self.hidden = nn.Linear(len(self.start), _HIDDEN)
        self.out = nn.Linear(_HIDDEN, len(weights), bias=False)
        nn.init.zeros_(self.out.weight)

    def correction(self, channels: Tensor, gates: Tensor) -> Tensor:
        """[Q, E, N]. It reads only experts that were picked, as the others do not run."""
        picked = (gates > 0).float() @ self.members
        features = (channels * picked[..., None]).asinh().mT
        corrections: Tensor = self.out(self.hidden(features).tanh()).mT
        return corrections

    def drift(self) -> Tensor:
        return super().drift() + self.out.weight.square().sum() / _HIDDEN


class Attention(_Corrected):
    """Each candidate attends to the experts, with the query's gates as its prior."""

    def forward(self, channels: Tensor, gates: Tensor) -> Tensor:
        attention = self.correction(channels, gates).exp()
        total = (attention * gates[..., None].detach()).sum(1, keepdim=True)
        return super().forward(channels, gates) * attention / total


class Mlp(_Corrected):
    """A perceptron adds to each expert's part what a sum cannot express."""

    def forward(self, channels: Tensor, gates: Tensor) -> Tensor:
        extra = len(self.members) * gates[..., None] * self.correction(channels, gates)
        return super().forward(channels, gates) + extra


FUSIONS: dict[str, Callable[[Weights], Concat]] = {
    "concat": Concat,
    "attention": Attention,
    "mlp": Mlp,
}
