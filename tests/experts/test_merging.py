import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.peers.mergekit import mergekit_merge
from experts.config import PretrainedConfig
from experts.encoders.pretrained import PretrainedEncoder
from experts.errors import ExpertError
from experts.merging.methods import merge_weights
from experts.merging.recipe import METHODS, Recipe


def family(seed, children, shape=(13, 7), spread=0.3):
    chance = torch.Generator().manual_seed(seed)
    base = torch.randn(shape, generator=chance)
    moved = (base + spread * torch.randn(shape, generator=chance) for _ in range(children))
    return [{"w": own} for own in moved], {"w": base}


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=20)
@given(
    seed=st.integers(0, 1000),
    weights=st.lists(st.floats(0.05, 2), min_size=2, max_size=4),
    density=st.floats(0.1, 1),
    spread=st.sampled_from([0.01, 0.3, 3]),
)
def test_each_method_gives_what_mergekit_gives(method, seed, weights, density, spread):
    weights = weights[:2] if method == "slerp" else weights
    models, base = family(seed, len(weights), spread=spread)
    recipe = Recipe.of(method, len(weights), weights, {"ties": density, "dare-ties": 1}.get(method))
    ours, theirs = merge_weights(models, base, recipe), mergekit_merge(models, base, recipe)
    torch.testing.assert_close(ours, theirs, atol=1e-5, rtol=1e-4)


def test_dare_drops_and_rescales_as_mergekit_does_and_repeats_with_its_seed():
    models, base = family(0, 2, (300, 300))
    recipe = Recipe.of("dare-ties", 2, density=0.3)
    ours, theirs = (
        merge(models, base, recipe)["w"] - base["w"] for merge in (merge_weights, mergekit_merge)
    )
    assert (ours == 0).float().mean() == pytest.approx(0.7**2, abs=0.01)
    assert ours.abs().mean() == pytest.approx(theirs.abs().mean().item(), rel=0.02)
    again = [merge_weights(models, base, Recipe.of("dare-ties", 2, seed=s))["w"] for s in (0, 0, 1)]
    assert again[0].equal(again[1]) and not again[0].equal(again[2])


def test_slerp_of_three_stays_on_the_sphere_and_heeds_each_weight():
    models = [{"w": axis} for axis in torch.eye(3)]
    merged = merge_weights(models, None, Recipe.of("slerp", 3, [1, 1, 4]))["w"]
    assert merged.norm() == pytest.approx(1) and merged[0] == merged[1] < merged[2]
    assert merge_weights(models, None, Recipe.of("slerp", 3, [0, 0, 1]))["w"].equal(models[2]["w"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("mean", 2), "choose from: linear"),
        (("linear", 1), "two or more"),
        (("linear", 2, [1]), "give 2 weights"),
        (("linear", 2, [1, float("nan")]), "give 2 weights"),
        (("slerp", 2, [0, 0]), "one above 0"),
        (("ties", 2, [1, -1]), "0 or more"),
        (("ties", 2, None, 0), "density must be"),
        (("ties", 2, None, float("nan")), "density must be"),
        (("linear", 2, None, 0.5), "density is for"),
        (("dare-ties", 2, None, None, -1), "seed"),
    ],
)
def test_a_recipe_that_makes_no_sense_is_refused(arguments, message):
    with pytest.raises(ExpertError, match=message):
        Recipe.of(*arguments)


def tuned(backbone, seed, **settings):
    config = PretrainedConfig(backbone=str(backbone), lora_rank=4, **settings)
    torch.manual_seed(seed)
    encoder = PretrainedEncoder.create(config, torch.device("cpu"))
    for factor in encoder.parameter_groups()[0]["params"]:
        torch.nn.init.normal_(factor, std=0.02)
    return encoder


def test_folded_lora_can_be_taken_out_again(backbone):
    encoder = tuned(backbone, 0).eval()
    before, plain = encoder.embed(["маса тіла"]), encoder.untuned().embed(["маса тіла"])
    encoder.finish()
    assert (before - plain).abs().max() > 1e-3
    torch.testing.assert_close(encoder.embed(["маса тіла"]), before)
    torch.testing.assert_close(encoder.untuned().embed(["маса тіла"]), plain)
    torch.testing.assert_close(encoder.resumed(encoder.config).embed(["маса тіла"]), before)


@pytest.mark.parametrize("level", [None, "q8"])
def test_lora_merges_as_its_products_do(causal_backbone, level):
    """On a packed backbone the result stays a LoRA: the nearest one of the same rank."""
    from peft.utils.merge_utils import task_arithmetic

    encoders = [tuned(causal_backbone, seed, quantization=level) for seed in (0, 1)]
    base = encoders[0].untuned().weights()
    layers = [dict(own.model.named_modules()) for own in encoders]
    recipe = Recipe.of("task-arithmetic", 2, [0.7, 0.4])
    wanted = merge_weights([own.weights() for own in encoders], base, recipe)
    for name, found in encoders[0].with_weights(wanted).weights().items():
        products = [own[name].get_delta_weight("default").detach() for own in layers]
        change = task_arithmetic(products, torch.tensor(recipe.weights))
        left, sizes, right = torch.linalg.svd(change, full_matrices=False)
        nearest = (left[:, :4] * sizes[:4]) @ right[:4] if level else change
        torch.testing.assert_close(found - base[name], nearest, atol=1e-5, rtol=0)
