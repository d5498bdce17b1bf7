import math
from collections import Counter

import pytest

from experts.text.normalisation import words
from experts.vocabularies import volt as module
from experts.vocabularies.subwords import SUBWORDS, as_segmenter, learned_size
from experts.vocabularies.volt import entropy, volt


@pytest.fixture(scope="module")
def counts(sample):
    return Counter(word for text in sample.texts() for word in words(text))


@pytest.mark.parametrize("method", SUBWORDS)
def test_a_vocabulary_has_its_size_and_is_the_same_every_time(counts, method):
    first, second = (SUBWORDS[method](counts, 400) for _ in range(2))
    assert 380 <= learned_size(first) <= 400
    splits = as_segmenter(first).split(list(counts))
    assert splits == as_segmenter(second).split(list(counts))
    assert ["".join(split) for split in splits] == list(counts)
    assert 1 < sum(map(len, splits)) / len(splits) < sum(map(len, counts)) / len(counts) / 1.5


@pytest.mark.parametrize("method", SUBWORDS)
def test_a_size_below_the_alphabet_keeps_every_letter(counts, method):
    assert {*"".join(counts)} <= {t[-1] for t in SUBWORDS[method](counts, 1).get_vocab()}


def test_entropy_is_divided_by_the_mean_length_of_the_vocabulary():
    assert entropy({"a": 5, "bcd": 5}, {"a", "bcd", "ef"}) == pytest.approx(math.log(2) / 2)


def test_volt_takes_the_step_at_which_entropy_falls_fastest(counts):
    search = volt(counts)
    falls = [
        (a.entropy - b.entropy, b) for a, b in zip(search.steps, search.steps[1:], strict=False)
    ]
    assert len(falls) >= 8
    assert search.best == max(falls, key=lambda fall: fall[0])[1]
    assert learned_size(search.tokenizer) == search.best.size


def test_the_transport_drops_a_token_whose_letters_are_not_there():
    supply, demand = {"a": 10**6, "b": 10**6, "x": 1}, Counter(ab=10**6, xx=10**6, xxa=10)
    merges = [("a", "b"), ("x", "x"), ("xx", "a")]
    assert module._transported(list(supply), merges, supply, demand) == [("a", "b")]


@pytest.mark.parametrize("counts", [{"a": 1}, {"ab": 2}, {"x" * 99: 3}])
def test_volt_copes_with_next_to_no_text(counts):
    assert "".join(as_segmenter(volt(counts).tokenizer).split(["abc"])[0]) == "abc"
