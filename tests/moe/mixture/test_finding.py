import pytest

from moe import MoeError, ReverseDictionary


def terms(answer):
    return [result.term for result in answer.results]


def test_a_description_finds_its_term_with_definition_and_experts(dictionary):
    answer = dictionary.find("прилад, яким вимірюють атмосферний тиск", top=3)
    assert answer.match
    assert "барометр" in terms(answer)
    first = answer.results[0]
    assert first.definition and "&" not in first.definition
    assert sum(first.experts.values()) == pytest.approx(1, abs=0.01)
    assert first.experts["word"] > 0 and first.experts["morpheme"] > 0


def test_scores_are_falling_probabilities_over_all_concepts(dictionary):
    scores = [result.score for result in dictionary.find("світло", top=10_000).results]
    assert len(scores) == len(dictionary.concepts)
    assert scores == sorted(scores, reverse=True)
    assert sum(scores) == pytest.approx(1, abs=0.01)


def test_every_term_finds_itself_in_either_word_order(dictionary):
    wanted = [concept.term for concept in dictionary.concepts]
    for typed in (wanted, [" ".join(reversed(term.upper().split())) for term in wanted]):
        assert [terms(answer)[0] for answer in dictionary.find_all(typed, top=1)] == wanted


def test_a_synonym_or_a_typo_answers_with_the_headword(dictionary):
    concept = next(concept for concept in dictionary.concepts if len(concept.names) > 1)
    assert terms(dictionary.find(concept.names[1]))[0] == concept.term
    assert terms(dictionary.find("баромерт"))[0] == "барометр"


def test_spelling_variants_change_no_result(dictionary):
    plain, varied = dictionary.find_all(["об'єм рідини і газу", "ОБ’Є́М  рiдини i газу"])
    assert plain.results == varied.results


def test_a_batch_answers_as_single_queries_do(dictionary):
    queries = ["сила тяжіння між тілами", "?", "заломлення світла у склі призми"]
    for batched in dictionary.find_all(queries):
        single = dictionary.find(batched.query)
        assert [r.score for r in batched.results] == pytest.approx(
            [r.score for r in single.results], abs=1e-3
        )


@pytest.mark.parametrize("query", ["борщ із пампушками та часником", "zzzz qqqq", "?!"])
def test_a_foreign_query_is_no_match_but_has_results(dictionary, query):
    answer = dictionary.find(query)
    assert not answer.match
    assert len(answer.results) == 10


def test_the_trained_gate_depends_on_the_query_and_starves_no_expert(dictionary):
    queries = ["барометри", "прилад, яким на станції вимірюють тиск повітря над землею"]
    gates = dictionary._model.first.search.scorer.score(queries).gates
    assert abs(gates[0] - gates[1]).max() > 0.05
    assert gates.mean(0).min() > 0.05


def test_a_short_description_is_not_taken_for_the_term_that_it_mentions(dictionary):
    likeness = dictionary._model.first.search.names.likeness
    assert likeness("тиску атмосферного") > 0.5
    assert likeness("表示物体冷热程度") == 0
    assert likeness("чим міряють атмосферний тиск") == 0
    assert terms(dictionary.find("чим міряють атмосферний тиск"))[0] != "тиск атмосферний"


def test_an_expert_that_is_not_picked_is_not_run(tmp_path, tiny):
    model = ReverseDictionary.train("sample", tmp_path / "m", "fast", tiny | {"router.top_k": 2})
    ran, matchers = [], model._model.first.search.scorer.matchers
    for name, match in list(matchers.items()):
        matchers[name] = lambda *asked, name=name, match=match: ran.append(name) or match(*asked)
    shares = model.find("прилад для вимірювання тиску").results[0].experts
    assert len(ran) == 2
    assert {name for name, share in shares.items() if share} <= set(ran)


def test_index_finds_entries_whose_words_are_new(dictionary, write, tmp_path):
    text = "борщ – суп із буряком\nвареник – тісто з начинкою\nузвар – напій із сухофруктів\nквас\n"
    dictionary.index(write(text), tmp_path / "food")
    food = ReverseDictionary.load(tmp_path / "food")
    answers = food.find_all(["буряковий суп", "п'ють відвар сухофруктів", "квас"])
    assert [terms(answer)[0] for answer in answers] == ["борщ", "узвар", "квас"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"query": " \u200b"}, "empty"),
        ({"query": "а" * 2001}, "2,000 characters"),
        ({"query": "маса", "top": 0}, "top"),
        ({"query": "маса", "experts": ["nobody"]}, "choose experts from: word"),
    ],
)
def test_a_bad_request_is_refused(dictionary, options, message):
    with pytest.raises(MoeError, match=message):
        dictionary.find(**options)
