"""mergekit, on the tensors of one expert."""

from collections.abc import Sequence

from torch import Tensor

from experts.merging.recipe import Recipe

Weights = dict[str, Tensor]


def mergekit_merge(models: Sequence[Weights], base: Weights, recipe: Recipe) -> Weights:
    """Its SLERP takes two models. Its DARE draws its own masks, so only density 1 can agree."""
    from mergekit.merge_methods import merge_tensors

    settings: dict[str, object] = {"weight": [*recipe.weights]}
    if recipe.method == "slerp":
        settings = {"t": recipe.weights[1] / sum(recipe.weights)}
    elif recipe.method.endswith("ties"):
        settings["density"] = recipe.density
    inputs = [base, *models] if recipe.needs_base else models
    return {
        name: merge_tensors(
            [own[name] for own in inputs],
            recipe.method.replace("-", "_"),
            parameters=settings,
            base_index=None if recipe.method == "linear" else 0,
        )
        for name in base
    }
