"""The peers in their fastest form, with one field and a saved index, for timing.

As a program: python -m benchmarks.peers.searchers NAME FOLDER QUERY
or, to encode a JSON list of texts: python -m benchmarks.peers.searchers encode FILE
Each imports only its own library, so that its process is timed fairly.
"""

import json
import os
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

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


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


class Int8Encoder:
    """The same model on onnxruntime, packed as sentence-transformers packs it for AVX-512 VNNI.

    It is called directly, which spares it that library's imports and wrappers.
    """

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.enable_padding(pad_id=self.tokenizer.token_to_id("<pad>"))
        self.session = onnxruntime.InferenceSession(folder / "int8.onnx")
        self.vectors = np.load(folder / "vectors.npy")

    @classmethod
    def build(cls, glossary: Glossary, folder: Path) -> None:
        import torch
        from onnxruntime.quantization import quantize_dynamic
        from transformers import AutoModel

        SentenceEncoder.build(glossary, folder)
        names, model = ("input_ids", "attention_mask"), AutoModel.from_pretrained(folder)
        inputs = {name: torch.ones(2, 3, dtype=torch.long) for name in names}
        free = dict.fromkeys(names, dict.fromkeys((0, 1), torch.export.Dim.DYNAMIC))
        program = torch.onnx.export(model, (), kwargs=inputs, dynamic_shapes=free, verbose=False)
        assert program
        graph = program.model_proto
        del graph.graph.value_info[:]  # the packer infers shapes anew
        quantize_dynamic(graph, folder / "int8.onnx", per_channel=True)

    def __call__(self, queries: Sequence[str]) -> object:
        ordered, found = sorted(queries, key=len), []
        for start in range(0, len(ordered), 32):
            encoded = self.tokenizer.encode_batch(ordered[start : start + 32])
            mask = np.array([own.attention_mask for own in encoded])
            inputs = {"input_ids": np.array([own.ids for own in encoded]), "attention_mask": mask}
            pooled = (self.session.run(None, inputs)[0] * mask[..., None].astype("f")).sum(1)
            found.append((pooled @ self.vectors.T).argpartition(-10)[:, -10:])
        return found


SEARCHERS: dict[str, type[Bm25] | type[SentenceEncoder] | type[Int8Encoder]] = {
    "bm25s": Bm25,
    "sentence-transformers": SentenceEncoder,
    "onnxruntime int8": Int8Encoder,
}

if __name__ == "__main__":
    if sys.argv[1] == "encode":
        SentenceEncoder(None).model.encode(json.loads(Path(sys.argv[2]).read_text()))
    else:
        print(SEARCHERS[sys.argv[1]](Path(sys.argv[2]))([sys.argv[3]]))
