"""Worked examples, over a glossary small enough to count by eye."""

from dataclasses import astuple, replace

import pytest

from moe.glossary.concept import Concept, Sense
from moe.judging.criteria import CRITERIA, Candidate, Mark
from moe.judging.usage import Usage
from moe.judging.verdicts import all_weights, total

MEANINGS = {
    "поле": 3,
    "магнітне поле": 1,
    "поле електричне": 1,
    "лінія магнітного поля": 1,
    "мікроскоп": 1,
    "ультрамікроскоп": 1,
    "електричний струм": 1,
    "маса": 0,
}


@pytest.fixture(scope="module")
def mark(lexicon):
    concepts = [Concept([term], [*map(Sense, "абв"[:count])]) for term, count in MEANINGS.items()]
    splits = {"ультрамікроскоп": ("ультра", "мікро", "скоп")}
    segmenters = {level: own.corrected(splits) for level, own in lexicon.segmenters.items()}
    usage = Usage(concepts, replace(lexicon, segmenters=segmenters))
    blank = {"ukrainian": True, "morphemes": [], "combined": [], "defining": set(), "cosine": 0.5}
    blank |= {"rivals": [], "own": (), "usage": usage}
    return lambda name, term="", **known: astuple(CRITERIA[name](Candidate(term, **blank | known)))


def test_exactness_is_the_cosine(mark):
    assert mark("exactness", cosine=0.62)[:2] == (0.62, 0.62)
    assert mark("exactness", cosine=-0.1)[:2] == (-0.1, 0)


def test_essentiality_is_the_largest_degree_over_the_second(mark):
    rivals = [(0.4, "маса"), (0.2, "поле")]
    assert mark("essentiality", cosine=0.8, rivals=rivals)[:2] == (2, 0.75)
    assert mark("essentiality", cosine=0.4, rivals=rivals)[:2] == (1, 0.5)
    value, score, reason = mark("essentiality", cosine=0.1, rivals=rivals)
    assert (value, score) == (2, 0.125)
    assert "«маса» better" in reason


def test_plainness_is_the_share_of_subwords_that_the_definition_has(mark):
    split, defining = [("тепл", "о", "мір"), ("газ",)], {"ви", "мір", "тепл", "а"}
    assert mark("plainness", morphemes=split, defining=defining) == (
        0.5,
        0.5,
        "the definition has 2 of its 4 morphemes: тепл, мір",
    )


def test_derivativity_wants_an_open_ending_and_a_stem_that_takes_more(mark):
    assert mark("derivativity", "магніт")[:2] == (2, 1)
    assert mark("derivativity", "жужмо")[:2] == (1, 0.5)
    assert mark("derivativity", "жужіння")[:2] == (0, 0)
    assert "ends in -ння" in mark("derivativity", "коливання")[2]
    assert "ends in -ття" in mark("derivativity", "покриття")[2]
    assert mark("derivativity", "магніт і жужіння")[:2] == (1, 0.5)


def test_good_sound_counts_faults_within_words(mark):
    assert mark("good_sound", "тиск пари")[:2] == (1, 0.5)
    assert mark("good_sound", "спектр")[0] == 2
    assert mark("good_sound", "маса іона")[0] == 1  # а and і are in different words
    assert mark("good_sound", "стан плазми")[:2] == (0, 1)


def test_systemness_counts_broader_and_narrower_terms(mark):
    assert mark("systemness", "поле")[:2] == (3, 0.6)
    assert mark("systemness", "магнітне поле")[:2] == (2, 0.5)
    assert mark("systemness", "слабке поле")[2].endswith("1 other term: поле")
    assert mark("systemness", "мікроскоп")[2].endswith(": ультрамікроскоп")
    assert mark("systemness", "ультрамікроскоп")[2].endswith(": мікроскоп")
    assert mark("systemness", "маса")[:2] == (0, 0)


def test_organicity_is_the_inverse_number_of_longest_subwords(mark):
    assert mark("organicity", combined=[("тиск",)])[:2] == (1, 1)
    assert mark("organicity", combined=[("тепл", "овий"), ("рух",), ("газу",)])[:2] == (0.25, 0.25)


def test_compatibility_is_valence_or_that_of_analogues(mark):
    assert mark("compatibility", "поле")[:2] == (3, 0.6)
    assert mark("compatibility", "маса")[:2] == (0, 0)
    value, _, reason = mark("compatibility", "магнітний струм")
    assert value == 0.5
    assert "analogues (магнітне поле, електричний струм)" in reason


def test_unambiguity_is_the_inverse_number_of_definitions(mark):
    assert mark("unambiguity", "Поле") == (1 / 3, 1 / 3, "has 3 meanings in the glossary")
    assert mark("unambiguity", "електричне поле")[:2] == (1, 1)
    assert mark("unambiguity", "жужмо")[:2] == (1, 1)


@pytest.mark.parametrize(
    ("term", "value"),
    [
        ("тиск", 1),
        ("кванти і дефекти", 1 / 2),
        ("здатність рухатися", 1 / 2),
        ("гріти або гнутись", 1 / 4),
    ],
)
def test_nominativity_counts_conjunctions_and_verbs(mark, term, value):
    assert mark("nominativity", term)[:2] == (value, value)


def test_brevity_is_the_inverse_number_of_symbols(mark):
    assert mark("brevity", "ма́са") == (1 / 4, 1, "4 symbols")
    assert mark("brevity", "сила тертя") == (1 / 10, 0.5, "10 symbols")


@pytest.mark.parametrize("name", ["derivativity", "good_sound", "nominativity"])
def test_a_ukrainian_criterion_says_so_elsewhere(mark, name):
    assert mark(name, "stack", ukrainian=False) == (None, None, "applies to Ukrainian only")


def test_the_total_is_a_weighted_mean_of_what_applies():
    marks = {
        "brevity": Mark(0, 1, ""),
        "exactness": Mark(0, 0.2, ""),
        "good_sound": Mark(None, None, ""),
    }
    assert total(marks, all_weights()) == 0.6
    assert total(marks, all_weights({"Exactness": 3, "good sound": 9})) == 0.4
