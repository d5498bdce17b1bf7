"""The router is written once for two kinds of array: torch trains it, and numpy answers."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

Array = Any  # of numpy or of torch, whose functions take the same arguments where they are used
Weights = Mapping[str, Array]


def library(array: Array) -> Any:
    return np if isinstance(array, np.ndarray | np.generic) else sys.modules["torch"]


def constant(array: Array) -> Array:
    """With no gradient."""
    return array if library(array) is np else array.detach()


def trainable(weights: Weights, fixed: tuple[str, ...] = ()) -> dict[str, Array]:
    """Tensors on the same memory, so that training them changes the arrays."""
    import torch

    return {
        name: torch.from_numpy(own).requires_grad_(name not in fixed)
        for name, own in weights.items()
    }


def softmax(logits: Array) -> Array:
    xp = library(logits)
    odds = xp.exp(logits - constant(xp.amax(logits, axis=-1, keepdims=True)))
    return odds / odds.sum(axis=-1, keepdims=True)


def among_largest(values: Array, k: int) -> Array:
    """True for the k largest of each row. Of equals, the first."""
    return (-values).argsort(axis=-1, stable=True).argsort(axis=-1) < k


def linear(weights: Weights, name: str, inputs: Array) -> Array:
    """`name` is all of a layer's key but `weight` or `bias`."""
    return inputs @ weights[f"{name}weight"].T + weights.get(f"{name}bias", 0)
