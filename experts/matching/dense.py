"""Dense experts: the cosine between a query's vector and the vectors of each field."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import xxhash
from numpy.typing import NDArray

from experts.expert import Matcher, field_of
from experts.matching.alignment import LEMMA_VECTORS, Alignment
from experts.matching.fields import Fields
from experts.matching.selection import Selection, part
from experts.matching.sparse import Arrays, Floats
from experts.matching.vectors import CENTRE, Stored, Vectors, by_text
from experts.quantization.levels import Quantization
from experts.runtime.runners import Runner

if TYPE_CHECKING:
    from experts.encoders.encoder import Encoder


class DenseExpert:
    def __init__(
        self, embedder: Encoder | Runner, encoder: Callable[[], Encoder] | None = None
    ) -> None:
        """A runner comes with a way to get its `encoder`, which answering does not need."""
        self.embedder, self.config, self._encoder = embedder, embedder.config, encoder
        self.runner = embedder if isinstance(embedder, Runner) else None
        channels = self.config.scored
        self.vectors = Vectors(embedder.dimension, self.config.quantization)
        self.fields = [channel for channel in channels if channel == field_of(channel)]
        self._last: tuple[list[str], Floats] | None = None
        self.alignment = None
        if aligned := [channel for channel in channels if channel not in self.fields]:
            small: Any = embedder

            def embed_words(lemmas: Sequence[str]) -> Floats:
                return np.asarray(small.embed_words(lemmas))

            self.alignment = Alignment(aligned, small.vocabulary.lexicon, embed_words, self.vectors)

    @cached_property
    def encoder(self) -> Encoder:
        return self._encoder() if self._encoder else cast("Encoder", self.embedder)

    def embed(self, texts: Sequence[str]) -> Floats:
        return np.asarray(self.embedder.embed(texts))

    def asked(self, queries: Sequence[str]) -> Floats:
        """The vectors of queries. The last are kept, as a shortlist needs them three times."""
        if (last := self._last) is None or last[0] != [*queries]:
            last = self._last = [*queries], self.embed(queries)
        return last[1]

    def index(self, fields: Fields, earlier: Arrays) -> Arrays:
        earlier = self._converted(earlier, self.vectors)  # older formats held whole vectors
        arrays: Arrays = {CENTRE: earlier[CENTRE]} if CENTRE in earlier else {}
        # A vector is known by the hash of its text, so that no text is encoded twice.
        known = [(earlier[f"{n}.keys"], earlier[n]) for n in self.fields if f"{n}.keys" in earlier]
        for name in self.fields:
            texts = fields.texts[name]
            keys = np.array([xxhash.xxh3_64_intdigest(text.encode()) for text in texts], np.uint64)
            sources, new = _sources([held for held, _ in known], keys)
            encoded = fields.encoded(self.embed, [texts[i] for i in new.tolist()])
            stored = [own for _, own in known] + [self.vectors.store(v, arrays) for v in encoded]
            rows = np.concatenate([*map(by_text, stored)])[sources]
            arrays |= {name: np.ascontiguousarray(by_text(rows)), f"{name}.keys": keys}
            known.append((keys, arrays[name]))
        return self.alignment.index(fields, arrays) if self.alignment else arrays

    def matcher(self, arrays: Arrays, rows: dict[str, int]) -> Matcher:
        tables = {name: self.vectors.cosines(arrays[name], arrays) for name in self.fields}
        align = self.alignment.matcher(arrays, rows) if self.alignment else None

        def match(queries: Sequence[str], among: Selection | None) -> dict[str, Floats]:
            vectors = self.asked(queries)
            scores = {name: part(own, name, among)(vectors) for name, own in tables.items()}
            return scores | (align(queries, among) if align else {})

        return match

    def save(self, folder: Path, backbone: bool = True) -> None:
        """Without `backbone`, another expert's folder has that."""
        folder.mkdir(parents=True, exist_ok=True)
        encoder: Any = self.encoder
        (encoder.save if backbone else encoder.save_lora)(folder)
        if self.runner:
            self.runner.save(folder)

    def quantized(
        self, level: Quantization, scripts: Collection[str] | None, arrays: Arrays
    ) -> tuple[DenseExpert, Arrays]:
        """A packed copy of the expert and of its index. No text is encoded again."""
        packed = DenseExpert(self.encoder.quantized(level, scripts))
        return packed, packed._converted(arrays, self.vectors)

    def _converted(self, arrays: Arrays, source: Vectors) -> Arrays:
        arrays = dict(arrays)
        for name in (*self.fields, LEMMA_VECTORS):
            if name in arrays:
                arrays[name] = self.vectors.convert(arrays[name], source, arrays)
        return arrays


def _sources(known: list[Stored], keys: Stored) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each key's place among the known ones followed by the new ones, and which are new."""
    count = sum(map(len, known))
    _, first, slots = np.unique(np.concatenate([*known, keys]), True, True)
    sources = first[slots[count:]]
    new = np.unique(sources[sources >= count])
    return np.where(sources < count, sources, count + new.searchsorted(sources)), new - count
