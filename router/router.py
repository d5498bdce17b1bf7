"""The gate and the fusion together."""

from dataclasses import dataclass

from router.arrays import Array, Weights, library, softmax, trainable
from router.config import RouterConfig
from router.fusion import FIXED, FUSIONS, fusion_drift
from router.gate import gate_drift, gate_logits, keep_top


def standardise(scores: Array, shares: Array = None) -> Array:
    """Put a channel's scores of all candidates (the last axis) on one scale for every query.

    `shares` says how much of the glossary each stands for, if not all stand for the same.
    """
    if shares is None:
        centred = scores - scores.mean(axis=-1, keepdims=True)
        variance = library(scores).linalg.vecdot(centred, centred) / scores.shape[-1]
    else:
        centred = scores - (scores @ shares)[..., None]
        variance = centred**2 @ shares
    centred /= variance[..., None] ** 0.5 + 1e-3
    return centred


@dataclass(frozen=True, eq=False)
class Router:
    config: RouterConfig
    weights: Weights

    def trainable(self) -> Router:
        """The same router in torch. Training it changes this one."""
        return Router(self.config, trainable(self.weights, FIXED))

    def route(self, tokens: Array, likeness: Array) -> tuple[Array, Array]:
        """Each expert's share, and its gate, which is zero where it is not picked: [Q, E]."""
        shares = softmax(gate_logits(self.weights, tokens, likeness))
        return shares, keep_top(shares, self.config.top_k)

    def fusion(self, channels: Array, gates: Array) -> Array:
        """Each expert's part in the logits, [Q, E, N], from standardised channels."""
        return FUSIONS[self.config.fusion](self.weights, channels, gates)

    def __call__(self, channels: Array, gates: Array, popularity: Array) -> tuple[Array, Array]:
        """Logits [Q, N], and the experts' parts."""
        parts = self.fusion(channels, gates)
        return parts.sum(1) + self.weights["popularity"] * popularity, parts

    def drift(self) -> Array:
        """The squared distance from the starting point."""
        moved = (self.weights["popularity"] - self.config.popularity) ** 2
        return gate_drift(self.weights) + fusion_drift(self.weights) + moved
