"""The peers in their fastest form, with one field and a saved index, for timing.

As a program: python -m benchmarks.peers.searchers NAME FOLDER QUERY
Each imports only its own library, so that its process is timed fairly.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from moe.glossary.concept import Glossary

BACKBONE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Bm25:
    def __init__(self, folder: Path | None) -> None:
        import bm25s
        import pymorphy3

        analyser = pymorphy3.MorphAnalyzer(lang="uk")
        self.lemma = cache(lambda word: analyser.parse(word)[0].normal_form)
        self.index = bm25s.BM25.load(folder) if folder else bm25s.BM25()

    @classmethod
    def build(cls, glossary: Glossary, folder: Path) -> None:
        peer = cls(None)
        texts = [" ".join(concept.names + concept.definitions) for concept in glossary.concepts]
        peer.index.index(peer.lemmas(texts), show_progress=False)
        peer.index.save(folder)

    def lemmas(self, texts: Sequence[str]) -> list[list[str]]:
        return [
            [self.lemma(word) for word in re.findall(r"[\w']+", text.lower())] for text in texts
        ]

    def __call__(self, queries: Sequence[str]) -> object:
        return self.index.retrieve(self.lemmas(queries), k=10, show_progress=False)


class SentenceEncoder:
    def __init__(self, folder: Path | None) -> None:
        from sentence_transformers import SentenceTransformer

        self.model = SentenceTransformer(str(folder) if folder else BACKBONE, device="cpu")
        self.vectors = np.load(folder / "vectors.npy") if folder else np.empty(0)

    @classmethod
    def build(cls, glossary: Glossary, folder: Path) -> None:
        model = cls(None).model
        terms = [concept.term for concept in glossary.concepts]
        vectors = model.encode(terms, normalize_embeddings=True)
        model.save(str(folder), create_model_card=False)
        np.save(folder / "vectors.npy", vectors)

    def __call__(self, queries: Sequence[str]) -> object:
        from sentence_transformers.util import dot_score, semantic_search

        asked = self.model.encode(list(queries), normalize_embeddings=True)
        return semantic_search(asked, self.vectors, top_k=10, score_function=dot_score)


SEARCHERS: dict[str, type[Bm25] | type[SentenceEncoder]] = {
    "bm25s": Bm25,
    "sentence-transformers": SentenceEncoder,
}

if __name__ == "__main__":
    print(SEARCHERS[sys.argv[1]](Path(sys.argv[2]))([sys.argv[3]]))
