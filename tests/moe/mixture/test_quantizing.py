import numpy as np
import pytest

from experts.quantization.levels import BITS
from moe import Labelled, MoeError, ReverseDictionary
from moe.glossary.concept import Concept, Glossary, Sense
from moe.storage.manifest import folder_bytes

QUERIES = ["прилад для вимірювання тиску", "міра інертності тіла", "?!"]
HEBREW = Concept(["алеф"], [Sense("перша літера, אלף")])


@pytest.fixture(scope="module")
def pair(tmp_path_factory, causal_backbone, sample):
    """The causal preset, trained on a packed base, over a glossary with some Georgian."""
    glossary = Glossary([*sample.concepts[:40], Concept(["фізика", "ფიზიკა"])])
    overrides = {
        "experts.subword": {"backbone": str(causal_backbone), "quantization": "q8"},
        "experts.word.dimension": 64,
        "router.steps": 5,
    }
    return ReverseDictionary.train(glossary, tmp_path_factory.mktemp("pair"), "causal", overrides)


def scores(model):
    answers = model.find_all(QUERIES[:2], top=len(model.concepts))
    return np.array([[s for _, s in sorted((r.term, r.score) for r in a.results)] for a in answers])


def test_each_level_is_smaller_and_further_from_the_original(dictionary, model_folder, tmp_path):
    before, sizes, errors = scores(dictionary), [folder_bytes(model_folder)], []
    for level in BITS:
        packed = dictionary.quantize(level, tmp_path / level)
        loaded = ReverseDictionary.load(tmp_path / level)
        assert list(loaded.find_all(QUERIES)) == list(packed.find_all(QUERIES))
        sizes.append(folder_bytes(tmp_path / level))
        errors.append(np.abs(np.log(scores(packed) / before)).mean())
    assert sizes == sorted(set(sizes), reverse=True)
    assert errors == sorted(errors) and 0 < errors[0] < 0.05
    assert np.array_equal(scores(dictionary), before)


def test_a_packed_model_indexes_again_without_drift(dictionary, sample):
    packed = dictionary.quantize("q5")
    names = [
        own._model.first.index.experts["word"]["name"] for own in (packed, packed.index(sample))
    ]
    assert names[0].dtype == np.uint8 and np.array_equal(*names)
    new = packed.index(Glossary([*sample.concepts, Concept(["квазар"], [Sense("ядро галактики")])]))
    assert new.find("ядро галактики").results[0].term == "квазар"


def test_a_glossary_with_no_words_can_be_packed(dictionary):
    packed = dictionary.index(Glossary([Concept(["∇"])])).quantize("q5")
    assert packed.find("набла").results[0].term == "∇"


def test_a_causal_pair_answers_at_levels_of_its_own(pair):
    assert [own.quantization for own in pair.mixture.config.experts.values()] == ["q5", "q8"]
    queries = [Labelled(c.term, c.definitions[0]) for c in pair.concepts if c.definitions]
    for name in ("word", "subword"):
        assert pair.evaluate(queries, [name]).metrics["acc@10"].value > 0.4  # chance: 0.24


def test_a_dropped_script_is_refused_with_the_reason(pair, tmp_path):
    pair.quantize("q5", tmp_path / "small", experts={"subword": "q8"})
    small = ReverseDictionary.load(tmp_path / "small")
    assert np.array_equal(scores(small), scores(pair))
    assert "no longer reads: Hebrew." in (tmp_path / "small/README.md").read_text("utf-8")
    with pytest.raises(MoeError, match=r"'алеф' has text in the Hebrew script.*--keep-scripts"):
        small.index(Glossary([*pair.concepts, HEBREW]), tmp_path / "refused")
    assert not (tmp_path / "refused").exists()
    with pytest.raises(MoeError, match="Hebrew script"):
        small.find("כוח החיכוך")
    assert small.find("потужність множини ℵ").results
    assert small.index(Glossary(pair.concepts)).find("ფიზიკა").results[0].term == "фізика"
    whole = pair.quantize("q5", keep_scripts=True).index(Glossary([*pair.concepts, HEBREW]))
    assert whole.find("אלף").results


@pytest.mark.parametrize(
    ("level", "experts", "message"),
    [
        ("q7", {}, "choose q4, q5, q6 or q8"),
        ("q5", {"words": "q8"}, "choose from: word, subword"),
        ("q6", {}, "'word' is at q5, and q6 would bring nothing back"),
    ],
)
def test_a_level_that_cannot_be_had_is_explained(pair, tmp_path, level, experts, message):
    with pytest.raises(MoeError, match=message):
        pair.quantize(level, tmp_path / "out", experts=experts)
    assert not list(tmp_path.iterdir())
