"""The switch: a unigram language model for each pair, and the choice among them.

Shapes: Q queries, T tokens, P pairs.
"""

from dataclasses import dataclass

import numpy as np

from router.arrays import Array, Weights, among_largest, library, softmax, trainable
from router.config import SwitchConfig

_UNSEEN = 0.1  # the count of a token that a pair of average size has never met


@dataclass(frozen=True, eq=False)
class Switch:
    """The counts belong to the glossaries, so an edited entry is routed to with no training."""

    config: SwitchConfig
    weights: Weights  # `floors` says how ready each pair is for a new word

    @classmethod
    def starting(cls, config: SwitchConfig, pairs: int) -> Switch:
        shapes = {"floors": (pairs,), "priors": (pairs,), "sharpness": ()}
        return cls(config, {name: np.zeros(shape, np.float32) for name, shape in shapes.items()})

    def trainable(self) -> Switch:
        """The same switch in torch. Training it changes this one."""
        return Switch(self.config, trainable(self.weights))

    def __call__(self, counts: Array, weights: Array, totals: Array) -> Array:
        """Logits [Q, P], from each token's counts [Q, T, P] and weight [Q, T], and totals [P]."""
        xp, own = library(counts), self.weights
        chances = xp.log(counts / totals + _UNSEEN / totals.mean() * xp.exp(own["floors"]))
        return (chances * weights[..., None]).sum(1) * xp.exp(own["sharpness"]) + own["priors"]

    def pick(self, logits: Array) -> Array:
        """[Q, P]: true for the pairs that run. One whose logit is -inf never does."""
        with np.errstate(invalid="ignore"):  # all may be -inf
            likely = softmax(logits) >= self.config.least_share
        picked = among_largest(logits, self.config.top_k) & likely | among_largest(logits, 1)
        return picked & library(logits).isfinite(logits)

    def drift(self) -> Array:
        """The squared distance from the starting point."""
        return sum((own**2).sum() for own in self.weights.values())
