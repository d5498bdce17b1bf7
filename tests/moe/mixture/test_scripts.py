import pytest
import uklatn

from moe import ReverseDictionary
from moe.glossary.concept import Concept, Glossary, Sense
from moe.mixture.scripts import Scripts


@pytest.mark.parametrize("scheme", [uklatn.DSTU_9112_A, uklatn.DSTU_9112_B, uklatn.KMU_55])
def test_terms_are_found_in_latin_letters(dictionary, scheme):
    wanted = [concept.term for concept in dictionary.concepts]
    answers = dictionary.find_all([uklatn.encode(term, scheme) for term in wanted], top=1)
    found = [answer.results[0].term for answer in answers]
    assert sum(map(str.__eq__, found, wanted, strict=True)) >= 0.98 * len(wanted)


def test_a_transliterated_description_answers_as_the_cyrillic_one(dictionary):
    latin, cyrillic = dictionary.find_all(
        ["prylad dlya vymiryuvannya tysku povitrya", "прилад для вимірювання тиску повітря"]
    )
    assert latin.query.startswith("prylad")
    assert (latin.match, latin.results) == (cyrillic.match, cyrillic.results)


@pytest.mark.parametrize(
    ("query", "foreign"),
    [
        ("a device to measure air pressure", True),
        ("气压", True),
        ("тиск in Pa", False),
        ("1?", False),
    ],
)
def test_another_language_is_told_by_its_script(sample, lexicon, query, foreign):
    assert Scripts(sample.concepts, lexicon).read(query) == (query, foreign)


def test_latin_is_left_alone_in_a_glossary_that_uses_it(dictionary):
    concepts = [Concept(["маса"], [Sense("міра інертності")]), Concept(["dough"], [Sense("masa")])]
    assert dictionary.index(Glossary(concepts)).find("masa").results[0].term == "dough"


def test_only_a_pretrained_expert_answers_a_foreign_query(tmp_path, tiny, backbone):
    expert = {"kind": "pretrained", "backbone": str(backbone), "training": {"epochs": 0}}
    model = ReverseDictionary.train("sample", tmp_path / "m", "fast", tiny | {"experts.lm": expert})
    foreign, native = model.find_all(["a device to measure air pressure", "чим міряють тиск"])
    assert foreign.results[0].experts["lm"] == 1
    assert native.results[0].experts["lm"] < 1
