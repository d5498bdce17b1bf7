"""Dense experts: the cosine between a query's vector and the vectors of each field."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import xxhash

from experts.encoders.encoder import Encoder
from experts.encoders.small import SmallEncoder
from experts.expert import Matcher, field_of
from experts.matching.alignment import LEMMA_VECTORS, Alignment
from experts.matching.fields import Fields
from experts.matching.sparse import Arrays, Floats
from experts.matching.vectors import CENTRE, Vectors
from experts.quantization.levels import Quantization


class DenseExpert:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        channels = encoder.config.scored
        self.vectors = Vectors(encoder.dimension, encoder.config.quantization)
        self.fields = [channel for channel in channels if channel == field_of(channel)]
        self.alignment = None
        aligned = [channel for channel in channels if channel not in self.fields]
        if aligned and isinstance(encoder, SmallEncoder):
            lexicon = encoder.vocabulary.lexicon
            self.alignment = Alignment(aligned, lexicon, encoder.embed_words, self.vectors)

    def index(self, fields: Fields, earlier: Arrays) -> Arrays:
        earlier = self._converted(earlier, self.vectors)  # format 2 packed no index
        # A vector is known by the hash of its text, so that no text is encoded twice.
        vectors = {
            key: vector
            for name in self.fields
            if f"{name}.keys" in earlier
            for key, vector in zip(earlier[f"{name}.keys"].tolist(), earlier[name].T, strict=True)
        }
        arrays: Arrays = {CENTRE: earlier[CENTRE]} if CENTRE in earlier else {}
        for name in self.fields:
            texts = fields.texts[name]
            keys = [xxhash.xxh3_64_intdigest(text.encode()) for text in texts]
            if new := {k: text for k, text in zip(keys, texts, strict=True) if k not in vectors}:
                encoded = self.vectors.store(self.encoder.embed(list(new.values())), arrays)
                vectors.update(zip(new, encoded.T, strict=True))
            arrays[name] = np.ascontiguousarray(np.array([vectors[key] for key in keys]).T)
            arrays[f"{name}.keys"] = np.array(keys, np.uint64)
        return self.alignment.index(fields, arrays) if self.alignment else arrays

    def matcher(self, arrays: Arrays, rows: dict[str, int]) -> Matcher:
        tables = {name: self.vectors.cosines(arrays[name], arrays) for name in self.fields}
        align = self.alignment.matcher(arrays, rows) if self.alignment else None

        def match(queries: Sequence[str]) -> dict[str, Floats]:
            vectors = self.encoder.embed(queries)
            scores = {name: cosines(vectors).numpy() for name, cosines in tables.items()}
            return scores | (align(queries) if align else {})

        return match

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.encoder.save(folder)

    def quantized(
        self, level: Quantization, scripts: Collection[str] | None, arrays: Arrays
    ) -> tuple["DenseExpert", Arrays]:
        """A packed copy of the expert and of its index. No text is encoded again."""
        packed = DenseExpert(self.encoder.quantized(level, scripts))
        return packed, packed._converted(arrays, self.vectors)

    def _converted(self, arrays: Arrays, source: Vectors) -> Arrays:
        arrays = dict(arrays)
        for name in (*self.fields, LEMMA_VECTORS):
            if name in arrays:
                arrays[name] = self.vectors.convert(arrays[name], source, arrays)
        return arrays
