import json

import pytest

from moe import Filters, MoeError
from moe.glossary.concept import Concept, Glossary, Sense


@pytest.fixture(scope="module")
def small(dictionary):
    def concept(names, text, subject="", **columns):
        return Concept(
            names.split(","), [Sense(text, labels=(subject,) * bool(subject), columns=columns)]
        )

    concepts = [
        concept("амперметр", "прилад, що міряє струм", "Ел. техн.", English="ammeter; amp meter"),
        concept("об’єм,місткість", "частина простору", "мех.", de="Volumen", status="preferred"),
        concept("сила струму", "заряд за одиницю часу", "ел. техн."),
        concept("пружний", "що відновлює форму", "мех."),
        concept("нагрівати", "робити теплішим"),
        concept("piano", "тихо", **{"Частина мови": "присл."}),
    ]
    return dictionary.index(Glossary(concepts))


@pytest.mark.parametrize(
    ("filters", "terms"),
    [
        ({"subject": "ел.техн"}, {"амперметр", "сила струму"}),
        ({"pos": "прикметник"}, {"пружний"}),
        ({"pos": "verb"}, {"нагрівати"}),
        ({"pos": "adv"}, {"piano"}),
        ({"pos": "noun"}, {"амперметр", "об’єм", "сила струму"}),
        ({"pattern": "*МЕ́ТР"}, {"амперметр"}),
        ({"pattern": "об'?м"}, {"об’єм"}),
        ({"pattern": "мiст*"}, {"об’єм"}),
        ({"pattern": "[а-я]*"}, set()),
        ({"length": 4}, {"об’єм"}),
        ({"length": "10-"}, {"сила струму"}),
        ({"length": "5–7"}, {"пружний", "piano"}),
        ({"words": 2}, {"сила струму"}),
        ({"pattern": "міст*", "length": "-4"}, set()),
    ],
)
def test_a_filter_keeps_just_what_passes(small, filters, terms):
    for query in ("щось про струм", ""):
        answer = small.find(query, filters=Filters(**filters))
        assert {result.term for result in answer.results} == terms
        assert terms or not answer.match


def test_a_filter_reaches_past_the_first_results_and_keeps_their_scores(dictionary):
    every = dictionary.find("прилад", top=999).results
    found = dictionary.find("прилад", filters=Filters(words=3)).results
    assert found == [own for own in every if own in found]
    assert every.index(found[-1]) > 10


def test_empty_filters_are_none():
    assert not Filters(subject="", length=None)


def test_coining_takes_filters(dictionary):
    found = dictionary.coin("сила, що діє в магнітному полі", filters=Filters(words=2)).results
    assert {len(own.term.split()) for own in found} == {2}
    assert dictionary.coin("сила в полі", filters=Filters(pattern="щщщ*")).results == []


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"subject": "хім."}, "there are: ел. техн., мех."),
        ({"pos": "gerund"}, "choose from: noun"),
        ({"length": "8-5"}, "a range such as"),
        ({"words": "-"}, "a range such as"),
        ({"pattern": "*" * 101}, "over 100"),
    ],
)
def test_a_bad_filter_is_refused(small, filters, message):
    with pytest.raises(MoeError, match=message):
        small.find("струм", filters=Filters(**filters))


@pytest.mark.parametrize(("query", "term"), [("Amp Meter", "амперметр"), ("volumen", "об’єм")])
def test_an_equivalent_finds_its_concept(small, query, term):
    answer = small.find(query)
    assert (answer.match, answer.results[0].term) == (True, term)


def test_the_command_filters_and_shows_other_columns(small, moe, tmp_path):
    small.index(Glossary(small.concepts), tmp_path / "m")
    shown = moe("find", "--pattern", "об*", "--model", "m")[1]
    assert " 1. об’єм мех. [preferred]\n" in shown
    assert "de: Volumen" in shown
    found = json.loads(
        moe("find", "струм", "--subject", "мех", "--pos", "noun", "--model", "m", "--json")[1]
    )
    assert [own["equivalents"] for own in found["results"]] == [{"de": ["Volumen"]}]
