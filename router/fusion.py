"""Fusion: the experts' channels and the gates -> what each expert adds to a candidate's score.

With Q queries, C channels, E experts and N candidates: [Q, C, N] and [Q, E] -> [Q, E, N].
"""

from collections.abc import Callable

from router.arrays import Array, Weights, constant, library, linear

HIDDEN = 16
FIXED = ("fusion.start", "fusion.members")  # each channel's starting weight; its expert, [E, C]


def concat(weights: Weights, channels: Array, gates: Array) -> Array:
    """A gated sum. For cosines, that is one product of the concatenated vectors."""
    # Equal gates leave each expert at its own weights.
    own = weights["fusion.members"] * weights["fusion.weights"]
    return (len(own) * gates[..., None] * own) @ channels


def attention(weights: Weights, channels: Array, gates: Array) -> Array:
    """Each candidate attends to the experts, with the query's gates as its prior."""
    odds = library(channels).exp(_correction(weights, channels, gates))
    total = (odds * constant(gates)[..., None]).sum(axis=1, keepdims=True)
    return concat(weights, channels, gates) * odds / total


def mlp(weights: Weights, channels: Array, gates: Array) -> Array:
    """A perceptron adds to each expert's part what a sum cannot express."""
    extra = gates.shape[1] * gates[..., None] * _correction(weights, channels, gates)
    return concat(weights, channels, gates) + extra


def _correction(weights: Weights, channels: Array, gates: Array) -> Array:
    """A small network over each candidate's channels, which starts at zero.

    It reads only experts that were picked, as the others do not run.
    """
    xp, picked = library(channels), constant(gates) @ weights["fusion.members"] > 0
    hidden = linear(weights, "fusion.hidden.", xp.asinh(channels * picked[..., None]).mT)
    return linear(weights, "fusion.out.", xp.tanh(hidden)).mT


def fusion_drift(weights: Weights) -> Array:
    moved = ((weights["fusion.weights"] - weights["fusion.start"]) ** 2).sum()
    out = weights.get("fusion.out.weight")
    return moved if out is None else moved + (out**2).sum() / HIDDEN


FUSIONS: dict[str, Callable[[Weights, Array, Array], Array]] = {
    "concat": concat,
    "attention": attention,
    "mlp": mlp,
}
