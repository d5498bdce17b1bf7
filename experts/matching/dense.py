"""Dense experts: the cosine between a query's vector and the vectors of each field."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import xxhash

from experts.encoders.encoder import Encoder
from experts.expert import Matcher
from experts.matching.alignment import Alignment
from experts.matching.fields import Fields
from experts.matching.sparse import Arrays, Floats


class DenseExpert:
    def __init__(
        self, encoder: Encoder, fields: Sequence[str], alignment: Alignment | None = None
    ) -> None:
        self.encoder = encoder
        self.fields = fields
        self.alignment = alignment

    def index(self, fields: Fields, earlier: Arrays) -> Arrays:
        # A vector is known by the hash of its text, so that no text is encoded twice.
        vectors = {
            key: vector
            for name in self.fields
            if f"{name}.keys" in earlier
            for key, vector in zip(earlier[f"{name}.keys"].tolist(), earlier[name].T, strict=True)
        }
        arrays: Arrays = {}
        for name in self.fields:
            texts = fields.texts[name]
            keys = [xxhash.xxh3_64_intdigest(text.encode()) for text in texts]
            if new := {k: text for k, text in zip(keys, texts, strict=True) if k not in vectors}:
                encoded = self.encoder.embed(list(new.values())).half().numpy()
                vectors.update(zip(new, encoded, strict=True))
            # [dimension, rows], which a few queries multiply with twice as fast as its transpose.
            arrays[name] = np.ascontiguousarray(np.array([vectors[key] for key in keys]).T)
            arrays[f"{name}.keys"] = np.array(keys, np.uint64)
        return arrays | (self.alignment.index(fields) if self.alignment else {})

    def matcher(self, arrays: Arrays, rows: dict[str, int]) -> Matcher:
        tables = {name: torch.from_numpy(arrays[name]).float() for name in self.fields}
        align = self.alignment.matcher(arrays, rows) if self.alignment else None

        def match(queries: Sequence[str]) -> dict[str, Floats]:
            vectors = self.encoder.embed(queries)
            scores = {name: (vectors @ table).numpy() for name, table in tables.items()}
            return scores | (align(queries) if align else {})

        return match

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.encoder.save(folder)
