"""BM25 on lemmas and character TF-IDF."""

from functools import cache

import bm25s
import numpy as np
import pymorphy3
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.peers.fields import Scores, fields
from benchmarks.tasks import Task
from experts.text.normalisation import normalise, words


def bm25(task: Task) -> list[Scores]:
    analyser = pymorphy3.MorphAnalyzer(lang="uk")
    lemma = cache(lambda word: analyser.parse(word)[0].normal_form)
    queries = [[lemma(word) for word in words(query.description)] for query in task.queries]
    channels = []
    for texts in fields(task.indexed.concepts):
        index = bm25s.BM25()
        index.index([[lemma(word) for word in words(text)] for text in texts], show_progress=False)
        channels.append(np.stack([index.get_scores(query) for query in queries]))
    return channels


def character_tfidf(task: Task) -> list[Scores]:
    channels = []
    for texts in fields(task.indexed.concepts):
        tfidf = TfidfVectorizer(
            analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True, preprocessor=normalise
        )
        index = tfidf.fit_transform(texts)
        queries = tfidf.transform([query.description for query in task.queries])
        channels.append((queries @ index.T).toarray().astype(np.float32))
    return channels
