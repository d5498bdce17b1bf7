import bm25s
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from experts.config import LexicalConfig
from experts.matching.alignment import Alignment
from experts.matching.fields import Fields, best_rows
from experts.matching.lexical import LexicalExpert
from experts.matching.vectors import Vectors


def open_index(expert, texts):
    rows = {field: [[text] for text in texts] for field in ("name", "lead", "text")}
    arrays = expert.index(Fields(rows, expert.lexicon), {})
    match = expert.matcher(arrays, dict.fromkeys(rows, len(texts)))
    return lambda queries: match(queries, None)


def test_bm25_agrees_with_an_independent_implementation(sample, lexicon):
    texts = [concept.definitions[0] for concept in sample.concepts]
    query = "прилад вимірює тиску повітря"
    match = open_index(LexicalExpert(LexicalConfig(level="word"), lexicon), texts)
    peer = bm25s.BM25(k1=1.2, b=0.75, method="lucene")
    peer.index([lexicon.lemmas(text) for text in texts], show_progress=False)
    ours, theirs = match([query])["text"][0], peer.get_scores(lexicon.lemmas(query))
    assert ours / ours.max() == pytest.approx(theirs / theirs.max(), abs=2e-3)


def test_a_text_has_cosine_one_with_itself_and_less_with_foreign_words(lexicon):
    config = LexicalConfig(level="character", weighting="cosine", channels={"name": 1})
    match = open_index(LexicalExpert(config, lexicon), ["маса", "тиск"])
    same, diluted, empty = match(["маса", "маса борщу", "?"])["name"]
    assert same == pytest.approx([1, 0], abs=1e-3)
    assert 0 < diluted[0] < 0.6
    assert not empty.any()


def test_alignment_credits_a_synonym_once(lexicon):
    meanings = {"швидкість": 0, "темп": 0, "маса": 1, "тиск": 2}

    def embed(lemmas):
        return np.eye(3, dtype="f")[[meanings[lemma] for lemma in lemmas]]

    texts = ["швидкість маса", "швидкість темп", "тиск маса", "тиск тиск"]
    match = open_index(
        Alignment(["aligned_text", "covered_name"], lexicon, embed, Vectors(3, None)), texts
    )
    scores = match(["швидкість", "темп"])
    aligned, covered = scores["aligned_text"], scores["covered_name"]
    assert aligned[0, 0] == pytest.approx(aligned[0, 1])
    assert aligned[1, 0] > 0
    assert not aligned[:, 2:].any()
    assert covered[1] == pytest.approx([0.5, 1, 0, 0], abs=5e-3)


def test_a_name_is_quoted_only_whole_and_within_a_longer_query(lexicon):
    config = LexicalConfig(level="word", channels={"quoted_name": -1})
    match = open_index(LexicalExpert(config, lexicon), ["тиск атмосферний", "тиск газу", "+"])
    long, short = match(
        ["прилад, яким на станції вимірюють атмосферного тиску", "що таке атмосферний тиск"]
    )["quoted_name"]
    assert long.tolist() == [1, 0, 0]
    assert not short.any()


@given(st.lists(st.integers(1, 5), min_size=1, max_size=8))
def test_a_concept_scores_as_its_best_row(sizes):
    starts = np.cumsum([0, *sizes])
    scores = np.random.default_rng(0).normal(size=(2, starts[-1])).astype(np.float32)
    assert np.array_equal(best_rows(starts)(scores), np.maximum.reduceat(scores, starts[:-1], 1))
