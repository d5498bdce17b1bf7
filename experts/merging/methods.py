"""Merging the same tensor of several models. Each method means what it does in mergekit."""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor

from experts.merging.recipe import Recipe

_PARALLEL = 0.9995  # a cosine above which the arc is as good as a line, and its sine unsafe


def _linear(tensors: Sequence[Tensor], base: Tensor, recipe: Recipe) -> Tensor:
    shares = [weight / sum(recipe.weights) for weight in recipe.weights]
    return sum(map(torch.mul, tensors, shares, strict=True), torch.zeros(()))


def _slerp(tensors: Sequence[Tensor], base: Tensor, recipe: Recipe) -> Tensor:
    """Along the arc between two. Each further model joins the result by its share of the weight."""
    (total, merged), *rest = (own for own in zip(recipe.weights, tensors, strict=True) if own[0])
    for weight, tensor in rest:
        total += weight
        shares = torch.tensor([1 - weight / total, weight / total], dtype=torch.float64)
        cosine = torch.cosine_similarity(merged.double().flatten(), tensor.double().flatten(), 0)
        if cosine.abs() <= _PARALLEL:
            shares = (shares * cosine.acos()).sin() / cosine.acos().sin()
        merged = float(shares[0]) * merged + float(shares[1]) * tensor
    return merged


def _changes(
    tensors: Sequence[Tensor], base: Tensor, recipe: Recipe, pruning: str | None = None
) -> Tensor:
    """Add the models' changes to the base. Pruned ones count only where they agree in sign."""
    changes = [tensor - base for tensor in tensors]
    if pruning is None:
        return sum(map(torch.mul, changes, recipe.weights, strict=True), base)
    # peft's own `ties` elects a sign before it weighs, and so lets a model of no weight vote.
    from peft.utils import merge_utils

    if recipe.density < 1:
        changes = [merge_utils.prune(own, recipe.density, pruning, rescale=True) for own in changes]
    weights = torch.tensor(recipe.weights).view(-1, *[1] * base.dim())
    weighted = torch.stack(changes) * weights
    agreeing: Tensor = merge_utils.calculate_majority_sign_mask(weighted)
    total = (weighted * agreeing).sum(0)
    if pruning == "magnitude":
        total /= (weights * agreeing).sum(0).clamp(min=1e-12)
    return base + total


MERGES: dict[str, Callable[[Sequence[Tensor], Tensor, Recipe], Tensor]] = {
    "linear": _linear,
    "slerp": _slerp,
    "task-arithmetic": _changes,
    "ties": partial(_changes, pruning="magnitude"),
    "dare-ties": partial(_changes, pruning="random"),
}


@torch.no_grad()
def merge_weights(
    models: Sequence[dict[str, Tensor]], base: dict[str, Tensor] | None, recipe: Recipe
) -> dict[str, Tensor]:
    """A tensor that no model has changed stays as it is, to the last bit."""
    merged = dict(base or models[0])
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(recipe.seed)
        for name, start in merged.items():
            tensors = [model[name] for model in models]
            if not all(map(start.equal, tensors)):
                merged[name] = MERGES[recipe.method](tensors, start, recipe)
    return merged
