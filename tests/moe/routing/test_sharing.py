import pytest
import torch

from experts.encoders.sharing import is_shared
from moe import MoeError, ReverseDictionary
from moe.config import Config
from moe.glossary.concept import Glossary

TEXTS = ["маса тіла", "owl"]


def encoder(model, pair):
    return model.pair(pair).mixture.experts["lm"].encoder


def sharing(model):
    """Which pairs hold the backbone of the first, and how many are stored."""
    shared = [is_shared(encoder(model, model.pairs[0]), encoder(model, n)) for n in model.pairs[1:]]
    return shared, len([*model.folder.rglob("backbone")])


@pytest.fixture(scope="module")
def models(tmp_path_factory, sample, backbone, causal_backbone):
    folder = tmp_path_factory.mktemp("apart")
    for i, (name, own) in enumerate({"a": backbone, "b": backbone, "c": causal_backbone}.items()):
        expert = {"kind": "pretrained", "backbone": str(own), "training": {"learning_rate": 0.01}}
        config = Config(
            experts={"lm": expert},
            coining={"enabled": False},
            router={"steps": 2},
            export_onnx=False,
        )
        ReverseDictionary.train(Glossary(sample.concepts[i:60:3]), folder / name, config)
    ReverseDictionary.route([folder / name for name in "abc"], folder / "routed")
    return {name: ReverseDictionary.load(folder / name) for name in (*"abc", "routed")}


def test_pairs_on_one_backbone_hold_and_store_it_once_and_keep_their_own_lora(models):
    assert sharing(models["routed"]) == ([True, False], 2)
    alone = [encoder(models[name], name).embed(TEXTS) for name in "abc"]
    assert (alone[0] - alone[1]).abs().max() > 1e-3
    for name, vectors in zip("abc", alone, strict=True):
        torch.testing.assert_close(encoder(models["routed"], name).embed(TEXTS), vectors)


def test_a_pair_that_is_taken_out_takes_the_backbone_along(models, tmp_path):
    models["routed"].pair("b").save(tmp_path / "b")
    taken = ReverseDictionary.load(tmp_path / "b")
    torch.testing.assert_close(*(encoder(own, "b").embed(TEXTS) for own in (taken, models["b"])))


@pytest.mark.parametrize(
    ("levels", "shared"), [({}, ([True, False], 2)), ({"b": "q4"}, ([False, False], 3))]
)
def test_packed_pairs_share_if_they_have_one_level(models, tmp_path, levels, shared):
    models["routed"].quantize("q8", tmp_path / "packed", experts={"c/lm": None, **levels})
    packed = ReverseDictionary.load(tmp_path / "packed")
    assert sharing(packed) == shared
    found = [encoder(packed, name).config.quantization for name in "abc"]
    assert found == ["q8", levels.get("b", "q8"), None]


def test_continuing_one_pair_leaves_the_other_on_its_backbone_alone(models, tmp_path, write):
    new = write("сова – нічний птах\nкіт – хатній звір\nпес – вірний друг\n")
    model = ReverseDictionary.train(new, tmp_path / "m", parent=models["routed"].folder, pair="a")
    assert sharing(model) == ([True, False], 2)
    before, after = (
        [encoder(own, n).embed(TEXTS) for n in "ab"] for own in (models["routed"], model)
    )
    assert (before[0] - after[0]).abs().max() > 1e-3
    torch.testing.assert_close(before[1], after[1])


def test_lora_experts_with_no_parent_merge_from_their_backbone(models):
    folders = [models[name].folder for name in "ab"]
    merged = ReverseDictionary.merge(folders, "task-arithmetic", weights=[1, 0])
    torch.testing.assert_close(
        *(own.mixture.experts["lm"].encoder.embed(TEXTS) for own in (merged, models["a"]))
    )
    assert len(merged.concepts) == 40


def test_other_backbones_do_not_merge(models, backbone, tmp_path, sample):
    from transformers import AutoModel, AutoTokenizer

    with pytest.raises(MoeError, match=r"different tokenizers in the expert 'lm'; 'moe route'"):
        ReverseDictionary.merge([models[name].folder for name in "ac"], "linear")
    AutoModel.from_config(encoder(models["a"], "a").model.config).save_pretrained(tmp_path / "twin")
    AutoTokenizer.from_pretrained(backbone).save_pretrained(tmp_path / "twin")
    twin = {"experts.lm.backbone": str(tmp_path / "twin")}
    ReverseDictionary.train(
        Glossary(sample.concepts[:5]), tmp_path / "m", models["a"].mixture.config, twin
    )
    with pytest.raises(MoeError, match=r"different backbones .*twin.*'moe route'"):
        ReverseDictionary.merge([models["a"].folder, tmp_path / "m"], "linear")
