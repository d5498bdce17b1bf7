import shutil

import pytest
import torch

from experts.config import Schedule
from moe import MoeError, ReverseDictionary
from moe.mixture.documents import Document
from moe.training.examples import Example, batches, count_steps, training_examples
from moe.training.holdout import hold_out
from router.config import RouterConfig

GLOSSARIES = {
    "en": (
        "compiler – a program that translates source code into machine code\n"
        "cache – a small fast memory that keeps recently used data\n"
        "router – a device that forwards packets between networks\n",
        "it forwarded a packet to another network",
        "router",
    ),
    "zh": (
        "质量：物体惯性大小的量度\n温度：表示物体冷热程度的物理量\n速度：描述运动快慢的物理量\n",
        "冷热的程度",
        "温度",
    ),
}


@pytest.mark.parametrize("language", GLOSSARIES)
def test_a_plain_glossary_trains_in_its_own_language(write, tmp_path, tiny, language):
    text, query, term = GLOSSARIES[language]
    model = ReverseDictionary.train(write(text), tmp_path / "m", "fast", tiny)
    assert model.find(query).results[0].term == term
    card = (tmp_path / "m" / "README.md").read_text("utf-8")
    assert f"Language: {language}" in card and "Segmentation: unsupervised" in card


@pytest.mark.parametrize("text", ["маса\nсила тертя\n", "a – b\n", "+\n"])
def test_the_smallest_glossaries_train(write, tmp_path, tiny, text):
    model = ReverseDictionary.train(write(text), tmp_path / "m", "fast", tiny)
    term = text.split()[0]
    assert model.find(term).results[0].term == term


def test_training_teaches_an_expert_its_terms(sample, dictionary, tmp_path, tiny):
    idle = tiny | {"experts.morpheme.training.epochs": 0}
    untrained = ReverseDictionary.train("sample", tmp_path / "m", "fast", idle)

    def named(model):
        encoder = model.mixture.experts["morpheme"].encoder
        definitions = encoder.embed([concept.definitions[0] for concept in sample.concepts])
        best = (
            definitions @ encoder.embed([concept.term for concept in sample.concepts]).T
        ).argmax(1)
        return (best == torch.arange(len(best))).float().mean()

    assert named(dictionary) > named(untrained) + 0.05


def test_base_trains_and_answers_without_its_backbone(backbone, tmp_path):
    own = shutil.copytree(backbone, tmp_path / "backbone")
    short = {
        f"experts.{n}.training.epochs": 1 for n in ("word", "morpheme", "character", "pretrained")
    }
    short |= {"experts.pretrained.backbone": str(own), "router.steps": 5}
    before = ReverseDictionary.train("sample", tmp_path / "m", "base", short).find("тиск повітря")
    shutil.rmtree(own)
    moved = shutil.move(tmp_path / "m", tmp_path / "elsewhere")
    assert ReverseDictionary.load(moved).find("тиск повітря") == before
    assert any(result.experts["pretrained"] for result in before.results)


def test_bf16_trains(tmp_path, tiny, backbone):
    from accelerate.state import AcceleratorState

    mixed = tiny | {"mixed_precision": "bf16", "experts.word.body": {"width": 16}}
    mixed |= {
        "experts.lm": {"kind": "pretrained", "backbone": str(backbone), "training": {"epochs": 1}},
        "experts.lm.quantization": "q6",
    }
    AcceleratorState._reset_state(True)  # accelerate fixes the precision for the whole process
    try:
        model = ReverseDictionary.train("sample", tmp_path / "m", "fast", mixed)
        assert AcceleratorState().mixed_precision == "bf16"
    finally:
        AcceleratorState._reset_state(True)
    found = model.find("прилад для вимірювання атмосферного тиску", top=5)
    assert "барометр" in [result.term for result in found.results]


def test_a_backbone_that_cannot_be_had_leaves_nothing(tmp_path):
    with pytest.raises(MoeError, match="could not load the backbone 'nobody/nothing'"):
        ReverseDictionary.train(
            "sample", tmp_path / "m", "base", {"experts.pretrained.backbone": "nobody/nothing"}
        )
    assert not list(tmp_path.iterdir())


def test_the_routers_queries_hold_text_that_experts_never_see(sample, lexicon):
    documents = [Document.of(concept) for concept in sample.concepts]
    holdout = hold_out(documents, lexicon, RouterConfig(), seed=0)
    described = [query for query in holdout.queries if query.kind == "made"]
    assert len(described) >= 25
    for query in described:
        whole, left = documents[query.concept], holdout.documents[query.concept]
        assert whole.senses[0][1] not in left.text
        assert not set(lexicon.lemmas(query.text)) & set(lexicon.lemmas(whole.names[0]))


def test_hard_negatives_share_batches_and_each_pair_comes_once_an_epoch():
    pairs = [Example("query", "term", i) for i in range(64)]
    meanings = torch.eye(2)[torch.arange(64) % 2]
    schedule = Schedule(epochs=2, batch_size=8)
    made = list(batches(pairs, schedule, 0, meanings))
    assert len(made) == count_steps(len(pairs), schedule)
    assert sorted(pair for batch in made for pair in batch) == sorted(pairs * 2)
    assert all(len({pair.concept % 2 for pair in batch}) == 1 for batch in made)


def test_an_edited_glossary_holds_out_the_same_text(sample, lexicon):
    documents = [Document.of(concept) for concept in sample.concepts]

    def held(own):
        queries = hold_out(own, lexicon, RouterConfig(), seed=0).queries
        return {own[query.concept].names[0] for query in queries if query.kind == "made"}

    assert len(held(documents) - held(documents[:0:-1])) <= 1


def test_a_query_is_marked_when_a_synonym_keeps_its_text_in_the_index(sample, lexicon):
    documents = [Document.of(concept) for concept in sample.concepts]
    twins = [Document([f"двійник {d.names[0]}"], d.senses) for d in documents[:100]]
    queries = hold_out(documents + twins, lexicon, RouterConfig(), seed=0).queries
    made = [query for query in queries if query.kind == "made"]
    assert {query.echoed for query in made} == {True, False}
    assert all(query.echoed == (not 100 <= query.concept < len(documents)) for query in made)


def test_a_cap_on_pairs_keeps_descriptions_and_then_short_terms():
    documents = [
        Document(["a long term"], [["first"]], descriptions=("mine",)),
        Document(["two words"], [["second"]]),
        Document(["one"], [["third"]]),
    ]
    pairs = training_examples(documents, [[]] * 3, Schedule(most_pairs=2))
    assert [pair.query for pair in pairs] == ["mine", "third"]
