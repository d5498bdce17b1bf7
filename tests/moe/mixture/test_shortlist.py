import numpy as np
import pytest

from moe import Edit, Filters, ReverseDictionary
from moe.mixture import shortlist


@pytest.fixture(autouse=True)
def small_sizes(monkeypatch):
    sizes = {"LEAST_CONCEPTS": 20, "_BY_VECTORS": 8, "_BY_WORDS": 8, "_SAMPLE": 50, "_PROBED": 1}
    for name, size in sizes.items():
        monkeypatch.setattr(shortlist, name, size)


@pytest.fixture
def large(dictionary, sample, tmp_path):
    dictionary.index(sample, tmp_path / "large")
    return ReverseDictionary.load(tmp_path / "large")


@pytest.fixture(scope="module")
def queries(sample):
    return [" ".join(own.definitions[0].split()[1:7]) for own in sample.concepts[::4]]


def firsts(model, queries):
    return np.array([answer.results[0].term for answer in model.find_all(queries)])


def test_with_all_in_the_sample_a_shortlist_has_the_exact_scores(large, queries, monkeypatch):
    monkeypatch.setattr(shortlist, "_SAMPLE", 10**6)
    scorer = large._model.first.search.scorer
    for query in [*queries, "zzz", "?"]:
        exact, some = scorer.score([query]), scorer.likely([query], [False])
        assert 8 <= len(some.concepts) <= 16
        assert some.parts == pytest.approx(exact.parts[..., some.concepts], abs=1e-3)
        others = np.delete(exact.logits[0], some.concepts)
        assert some.rest == pytest.approx(np.logaddexp.reduce(others), abs=1e-3)
        assert some.evidence == pytest.approx(exact.evidence, abs=1e-5)


def test_it_gives_the_first_answers_of_exact_search(large, dictionary, queries):
    assert (firsts(large, queries) == firsts(dictionary, queries)).mean() > 0.9
    shown = large.find("щось дуже загальне", top=100).results
    assert len(shown) <= 16 and sum(own.score for own in shown) < 0.95


def test_vectors_alone_find_them_too(large, dictionary, queries, monkeypatch):
    monkeypatch.setattr(shortlist, "_MOST_POSTINGS", 0)
    assert (firsts(large, queries) == firsts(dictionary, queries)).mean() > 0.8


def test_a_name_a_filter_and_a_long_list_reach_past_it(large, dictionary, monkeypatch):
    monkeypatch.setattr(shortlist, "_BY_VECTORS", 1)
    monkeypatch.setattr(shortlist, "_MOST_POSTINGS", 0)
    terms = [concept.term for concept in large.concepts]
    assert firsts(large, terms).tolist() == terms
    assert firsts(large, ["гігромктр"]) == ["гігрометр"]
    for options in ({"filters": Filters(pattern="*метр")}, {"top": 500}, {"experts": ["word"]}):
        ours, exact = (own.find("сила", **options).results for own in (large, dictionary))
        assert len(ours) == len(exact) > 3 and ours[0].term == exact[0].term


def test_it_lasts_through_packing_and_edits(large, queries, tmp_path):
    large.quantize("q8", tmp_path / "packed")
    packed = ReverseDictionary.load(tmp_path / "packed")
    packed.add(Edit(term="борщ", definition="суп із буряком"))
    assert packed._model.first.search.scorer.shortlist
    assert firsts(packed, ["суп із буряком"]) == ["борщ"]
    assert (firsts(packed, queries) == firsts(large, queries)).mean() > 0.9
