"""Continuing a model, and merging its children."""

import shutil
from pathlib import Path

import pytest
import torch

from experts.merging.recipe import METHODS
from moe import Labelled, MoeError, ReverseDictionary
from moe.glossary.concept import Concept, Glossary, Sense
from moe.mixture.documents import Document
from moe.training.plan import plan_training


@pytest.fixture(scope="module")
def family(tmp_path_factory, sample, tiny):
    folder = tmp_path_factory.mktemp("family")
    parts = [Glossary(sample.concepts[i::3], [f"part {i}"]) for i in range(3)]
    shape = {"experts.word.body": {"width": 16}, "experts.character.quantization": "q8"}
    models = {"parent": ReverseDictionary.train(parts[0], folder / "parent", "fast", tiny | shape)}
    for name, part in zip("ab", parts[1:], strict=True):
        longer = {f"experts.{n}.training.epochs": 15 for n in ("word", "morpheme", "character")}
        models[name] = ReverseDictionary.train(
            part, folder / name, None, longer, parent=folder / "parent"
        )
    return models


def encoder(model, name="word"):
    return model.mixture.experts[name].encoder


def fit(model, concepts, name="morpheme"):
    """The mean cosine of a definition with its term, less that with the other terms."""
    documents = [own for own in map(Document.of, concepts) if own.senses]
    said, terms = ([own.openings[0] for own in documents], [own.names[0] for own in documents])
    cosines = encoder(model, name).embed(said) @ encoder(model, name).embed(terms).T
    return cosines.diag().mean() - cosines.mean()


def test_a_child_keeps_the_vocabularies_and_entries_and_learns_the_new_ones(family, sample):
    parent, child, new = family["parent"], family["a"], sample.concepts[1::3]
    assert child.concepts == parent.concepts + new
    assert child.mixture.gate_tokens == parent.mixture.gate_tokens
    for name in ("word", "morpheme", "character"):
        assert encoder(child, name).vocabulary.numbers == encoder(parent, name).vocabulary.numbers
        assert fit(child, new, name) > fit(parent, new, name) + 0.05
    assert encoder(child, "character").config.quantization == "q8"


def test_with_no_steps_a_child_has_its_parents_weights(family, tmp_path):
    more = Glossary([Concept(["маса"], [Sense("ще одне значення")]), Concept(["квазар"])])
    idle = {"experts.word.training.epochs": 0}
    child = ReverseDictionary.train(more, tmp_path / "m", None, idle, parent=family["a"].folder)
    torch.testing.assert_close(encoder(child).weights(), encoder(family["a"]).weights())
    assert "ще одне значення" in child.entry("маса").definitions


def test_a_child_learns_descriptions_of_old_terms_and_sends_nothing_unasked(family, write):
    parent = ReverseDictionary.load(family["parent"].folder)._model
    config = parent.first.mixture.config
    online = config.tracking.model_copy(update={"mode": "online", "entity": "theirs"})
    parent.first.mixture.config = config.model_copy(update={"tracking": online})
    labelled = [Labelled(parent.concepts[2].term, "так кажуть люди")]
    plan = plan_training(write("сова – птах"), None, (), parent=parent, labelled=labelled)
    assert (plan.config.tracking.mode, plan.config.tracking.entity) == (None, None)
    assert plan.lessons[""].taught == [2, len(parent.concepts)]


@pytest.mark.parametrize("number", [1, 5, "2-bitsandbytes"])
def test_a_model_of_an_older_format_can_be_continued_and_merged(tmp_path, number, write):
    archive = Path(__file__).parents[1] / "storage" / f"format-{number}.zip"
    shutil.unpack_archive(archive, tmp_path)
    new, old = write("сова – нічний птах\nкіт – хатній звір\n"), tmp_path / "model"
    quick = {"coining.least_steps": 1, "coining.epochs": 0, "router.steps": 1}
    child = ReverseDictionary.train(new, tmp_path / "child", None, quick, parent=old)
    merged = ReverseDictionary.merge([old, child.folder], "ties", tmp_path / "merged", base=old)
    assert merged.concepts == child.concepts and merged.entry("сова").definitions


@pytest.mark.parametrize(
    ("config", "overrides", "message"),
    [
        (None, ["experts.word.dimension=8"], r"experts.word.dimension: 48 and 8\)"),
        (None, ["experts.word=null"], r"architecture.*\(experts: word, morpheme"),
        (None, ["router.fusion=mlp"], "router.fusion: concat and mlp"),
        ("base", [], "--route-by glossary"),
    ],
)
def test_a_child_cannot_change_its_architecture(family, tmp_path, config, overrides, message):
    with pytest.raises(MoeError, match=message):
        ReverseDictionary.train("sample", tmp_path, config, overrides, parent=family["a"].folder)


def test_entries_in_another_language_are_pointed_to_routing(family, tmp_path, domains):
    with pytest.raises(MoeError, match=r"another language \(en\).*--route-by glossary"):
        ReverseDictionary.train(domains["birds"], tmp_path, parent=family["a"].folder)


@pytest.mark.parametrize("method", METHODS)
def test_a_merge_is_an_ordinary_model_that_has_learned_from_both(family, sample, moe, method):
    children, parent = [family[name].folder for name in "ab"], family["parent"]
    assert (
        moe("merge", *children, "--base", parent.folder, "--method", method, "--out", "m")[0] == 0
    )
    merged = ReverseDictionary.load("m")
    assert {own.term for own in merged.concepts} == {own.term for own in sample.concepts}
    assert merged.mixture.config == family["a"].mixture.config
    for other, part in (("b", sample.concepts[1::3]), ("a", sample.concepts[2::3])):
        assert fit(merged, part) > max(fit(parent, part), fit(family[other], part))
    assert merged.find("чим міряють вологість повітря").results[0].term == "гігрометр"
    assert f"Merged by {method}" in Path("m/README.md").read_text("utf-8")


def test_all_the_weight_on_one_model_gives_that_model(family, moe):
    children = [family[name].folder for name in "ab"]
    assert moe("merge", *children, "--method", "linear", "--weights", "0,1", "--out", "m")[0] == 0
    merged, wanted = ReverseDictionary.load("m"), family["b"]
    torch.testing.assert_close(encoder(merged).weights(), encoder(wanted).weights())
    torch.testing.assert_close(*(own.mixture.router.weights for own in (merged, wanted)))


def test_strangers_are_refused_with_the_reason_and_pointed_to_routing(
    family, sample, tmp_path, model_folder
):
    config, ours = family["parent"].mixture.config, family["a"].folder
    ReverseDictionary.train(Glossary(sample.concepts[:30]), tmp_path / "words", config)
    names = Glossary([Concept([own.term]) for own in sample.concepts[:30]])
    for seed in (0, 1):
        ReverseDictionary.train(names, tmp_path / f"seed {seed}", config, {"seed": seed})
    for models, base, reason in [
        ([ours, tmp_path / "words"], None, r"vocabularies \(.* in common\) in the expert 'word'"),
        ([ours, ours], tmp_path / "words", "vocabularies"),
        ([ours, model_folder], None, r"architectures \(experts.character.quantization: q8 and"),
        ([tmp_path / "seed 0", tmp_path / "seed 1"], None, "bases .*seed 0.*seed 1"),
    ]:
        with pytest.raises(MoeError, match=f"different {reason}.*'moe route'"):
            ReverseDictionary.merge(models, "linear", tmp_path / "out", base=base)
    with pytest.raises(MoeError, match="needs --base"):
        ReverseDictionary.merge([ours, family["b"].folder], "ties", tmp_path / "out")
    assert not (tmp_path / "out").exists()
