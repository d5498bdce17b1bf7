"""BM25 on lemmas, character TF-IDF, and a prior from word counts."""

from collections import Counter
from collections.abc import Callable
from functools import cache

import bm25s
import numpy as np
import pymorphy3
import simplemma
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.peers.fields import Scores, field_scores
from benchmarks.tasks import Task
from experts.text.normalisation import normalise, words


def _lemmatiser(language: str) -> Callable[[str], str]:
    if language != "uk":
        return cache(lambda word: simplemma.lemmatize(word, language).lower())
    analyser = pymorphy3.MorphAnalyzer(lang="uk")
    return cache(lambda word: analyser.parse(word)[0].normal_form)


def bm25(task: Task) -> list[Scores]:
    lemma = _lemmatiser(task.language)
    queries = [[lemma(word) for word in words(query.description)] for query in task.queries]

    def score(texts: list[str]) -> Scores:
        index = bm25s.BM25()
        index.index([[lemma(word) for word in words(text)] for text in texts], show_progress=False)
        return np.stack([index.get_scores(query) for query in queries])

    return field_scores(task, score)


def character_tfidf(task: Task) -> list[Scores]:
    def score(texts: list[str]) -> Scores:
        tfidf = TfidfVectorizer(
            analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True, preprocessor=normalise
        )
        index = tfidf.fit_transform(texts)
        queries = tfidf.transform([query.description for query in task.queries])
        found: Scores = (queries @ index.T).toarray().astype(np.float32)
        return found

    return field_scores(task, score)


def word_frequency(task: Task) -> Scores:
    """The log of how often the indexed definitions use each term."""
    lemma, concepts = _lemmatiser(task.language), task.indexed.concepts
    counts = Counter(lemma(w) for c in concepts for text in c.definitions for w in words(text))
    prior = np.log1p([counts[normalise(concept.term)] for concept in concepts], dtype=np.float32)
    return np.tile(prior, (len(task.queries), 1))
