import json
import random
from itertools import product

import numpy as np
import pytest

from experts.text.normalisation import words
from moe import MoeError, ReverseDictionary
from moe.coining.evidence import highest
from moe.coining.grammar import grammar_of
from moe.coining.shortlist import Shortlister
from moe.coining.stock import Stock
from moe.glossary.concept import Concept, Glossary, Sense
from moe.glossary.names import NameTable
from moe.mixture.documents import Document

NAMELESS = "прилад для вимірювання магнітної енергії рідини"


def test_proposals_are_ranked_explained_and_marked(dictionary):
    found = dictionary.coin(NAMELESS, top=30).results
    names = NameTable(concept.names for concept in dictionary.concepts)
    assert len({proposal.term for proposal in found}) == 30
    assert [p.score for p in found] == sorted((p.score for p in found), reverse=True)
    for proposal in found:
        assert ["".join(word) for word in proposal.morphemes] == list(words(proposal.term))
        assert proposal.new == (not names.find(proposal.term)) == (not proposal.definition)
        assert all(names.find(term) for term in proposal.modelled_on)
        assert proposal.term not in proposal.modelled_on
    assert sum(bool(proposal.modelled_on) for proposal in found) > 20
    assert sum(proposal.new for proposal in found) > 20


def test_a_concept_that_has_a_term_is_offered_it_first(dictionary):
    concept = next(own for own in dictionary.concepts if own.term == "амперметр")
    first = dictionary.coin(concept.definitions[0]).results[0]
    assert (first.term, first.new, first.definition) == ("амперметр", False, concept.definitions[0])


def test_the_weights_of_the_criteria_reach_the_ranking(dictionary):
    plain, brief = (dictionary.coin(NAMELESS, 60, weights=w).results for w in ({}, {"brevity": 50}))
    length = [sum(p.score * len(p.term) for p in own) for own in (plain, brief)]
    assert length[1] < length[0]


def test_it_learns_to_build_new_words_as_its_glossary_does(tmp_path, tiny):
    """Each thing has a 'meter' and a 'study'. Those that are asked about lack one."""
    things = ["".join(own) for own in product("bdgklpv", "aiu", "nrz", ["ko", "ta"])]
    random.Random(0).shuffle(things)
    meters = [f"&{own}&meter& – device that measures &{own}&" for own in things[3:60]]
    studies = [f"{own} study – science about all {own} there is" for own in things[:57]]
    (tmp_path / "terms.txt").write_text("\n".join(meters + studies))
    settings = tiny | {"language": "en", "coining.enabled": True, "coining.least_steps": 60}
    model = ReverseDictionary.train(tmp_path / "terms.txt", tmp_path / "model", "fast", settings)
    for thing in things[:3]:
        first = model.coin(f"device that measures {thing}").results[0]
        assert (first.morphemes, first.new) == ([[thing, "meter"]], True)
        assert first.modelled_on[0].endswith("meter")
    for thing in things[57:60]:
        first = model.coin(f"science about all {thing} there is").results[0]
        assert first.term == f"{thing} study"
        assert "good_sound" not in first.criteria


def test_an_entry_that_is_left_out_gives_no_sign_of_its_name(sample, lexicon):
    """Else the generator would learn to read the answer off the stock."""
    documents = [Document.of(concept) for concept in sample.concepts]
    documents.append(Document(["глюонний бджолиний рій"], [["зграя частинок у магнітному полі"]]))
    grammar = grammar_of(lexicon.lemmatiser)
    shortlister = Shortlister(Stock.learn(documents, grammar), grammar)

    def offered(without):
        found = shortlister(documents[-1].openings[0], lambda own: highest(own, 9999), without)
        assert np.isfinite(found.features).all()
        return {lexeme.text for lexeme in found.lexemes}

    assert offered(None) - offered(len(documents) - 1) == {"глюонний", "бджолиний", "рій"}


def test_another_glossary_gives_the_generator_its_words(dictionary, tmp_path):
    bees = [
        Concept([f"{kind} вулик"], [Sense(f"житло для бджіл із {stuff}")])
        for kind, stuff in (("дерев'яний", "дерева"), ("солом'яний", "соломи"))
    ]
    dictionary.index(Glossary(bees), tmp_path / "bees")
    found = ReverseDictionary.load(tmp_path / "bees").coin("житло для бджіл зі скла", 20).results
    assert any(own.new and "вулик" in own.term for own in found)


def test_a_packed_model_coins_too(dictionary, tmp_path):
    dictionary.quantize("q8", tmp_path / "packed")
    packed = ReverseDictionary.load(tmp_path / "packed")
    assert packed.coin(NAMELESS).results[0].term == dictionary.coin(NAMELESS).results[0].term


@pytest.mark.parametrize("definition", ["і", "2 + 2", "дуже швидко бігти", "поле " * 400])
def test_a_definition_with_little_to_go_on_does_not_fail(dictionary, definition):
    found = dictionary.coin(definition).results
    assert len(found) == 10
    assert all(0 <= proposal.score <= 1 for proposal in found)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((" ",), "empty"),
        ((NAMELESS, 101), "100 or less"),
        ((NAMELESS, 5, ["nobody"]), "choose experts"),
        (("a device that measures the thickness of honey",), "not in the glossary's language"),
    ],
)
def test_bad_input_is_refused(dictionary, arguments, message):
    with pytest.raises(MoeError, match=message):
        dictionary.coin(*arguments)


def test_a_term_list_trains_and_says_why_it_cannot_coin(tmp_path, tiny, write):
    settings = tiny | {"coining.enabled": True}
    model = ReverseDictionary.train(write("маса\nсила\nтиск\n"), tmp_path / "m", "fast", settings)
    with pytest.raises(MoeError, match="glossary that has definitions"):
        model.coin(NAMELESS)


def test_the_command_has_the_shape_of_find(moe, model_folder, write):
    queries = write(f"{NAMELESS}\nнаука про рух газів\n", "queries.txt")
    found, coined = (
        [
            json.loads(line)
            for line in moe(
                verb, "--queries", queries, "--model", model_folder, "--json", "--top", 3
            )[1].splitlines()
        ]
        for verb in ("find", "coin")
    )
    assert [own.keys() for own in coined] == [own.keys() for own in found]
    assert [len(own["results"]) for own in coined] == [3, 3]
    assert coined[0]["results"][0].keys() > found[0]["results"][0].keys()
    code, shown, _ = moe("coin", NAMELESS, "--model", model_folder)
    assert code == 0
    assert all(part in shown for part in ("  new\n", "morphemes: ", "modelled on: "))
