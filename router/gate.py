"""The gate: a one-layer language model that reads a query and weighs the experts."""

from router.arrays import Array, Weights, among_largest, constant, library, linear, softmax

PADDING = 0
MAX_TOKENS, HEADS = 32, 4

_NAME_GAIN = 10.0  # lets the shift for names learn faster than the rest
_HEAD_FREEDOM = 0.5  # relative to the fusion weights; more did worse on real descriptions


def gate_logits(weights: Weights, tokens: Array, likeness: Array) -> Array:
    """[queries, experts], from padded tokens, of which each query has one or more.

    `likeness`, from 0 to 1, is how much each query resembles a name. Tokens cannot tell a
    garbled name from a short description, and the two need opposite experts.
    """
    present = tokens != PADDING
    states = weights["gate.tokens.weight"][tokens] + weights["gate.positions"][: tokens.shape[1]]
    states = _normed(encoder_layer(weights, "gate.layer.", states, present)) * present[..., None]
    pooled = states.sum(1) / present.sum(1, dtype=states.dtype)[:, None]
    for_names = _NAME_GAIN * likeness[:, None] * weights["gate.for_names"]
    return linear(weights, "gate.head.", pooled) + for_names


def encoder_layer(weights: Weights, name: str, states: Array, present: Array) -> Array:
    """With the weights of torch's `TransformerEncoderLayer`, normalising first."""

    def normed(key: str) -> Array:
        return _normed(states) * weights[f"{name}{key}.weight"] + weights[f"{name}{key}.bias"]

    split = linear(weights, f"{name}self_attn.in_proj_", normed("norm1"))
    split = split.reshape(*states.shape[:2], 3, HEADS, -1)
    queries, keys, values = (split[:, :, part].swapaxes(1, 2) for part in range(3))
    logits = queries @ keys.mT / queries.shape[-1] ** 0.5
    attention = softmax(library(logits).where(present[:, None, None], logits, -1e9))
    attended = (attention @ values).swapaxes(1, 2).reshape(states.shape)
    states = states + linear(weights, f"{name}self_attn.out_proj.", attended)
    hidden = linear(weights, f"{name}linear1.", normed("norm2"))
    return states + linear(weights, f"{name}linear2.", hidden * (hidden > 0))


def _normed(states: Array) -> Array:
    centred = states - states.sum(axis=-1, keepdims=True) / states.shape[-1]
    return centred / ((centred**2).sum(axis=-1, keepdims=True) / states.shape[-1] + 1e-5) ** 0.5


def gate_drift(weights: Weights) -> Array:
    """How much the gate leans on the words, which a few hundred queries soon overfit."""
    return (weights["gate.head.weight"] ** 2).sum() / _HEAD_FREEDOM


def keep_top(shares: Array, k: int | None) -> Array:
    """Zero all but each query's k largest shares, and make those sum to one.

    The divisor carries no gradient. Otherwise a lone pick would be 1 whatever the gate said,
    and the gate would learn nothing.
    """
    if k is None or k >= shares.shape[1]:
        return shares
    kept = shares * among_largest(shares, k)
    return kept / constant(kept.sum(axis=1, keepdims=True))
