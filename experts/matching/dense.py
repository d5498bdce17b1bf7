"""Dense experts: the cosine between a query's vector and the vectors of each field."""

from collections.abc import Sequence
from pathlib import Path

import torch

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
        # Training indexes nearly the same texts twice, and sets this to spare the second pass.
        self.remembered: dict[str, torch.Tensor] | None = None

    def index(self, fields: Fields) -> Arrays:
        vectors = {} if self.remembered is None else self.remembered
        texts = dict.fromkeys(text for name in self.fields for text in fields[name].texts)
        if new := [text for text in texts if text not in vectors]:
            vectors.update(zip(new, self.encoder.embed(new).half(), strict=True))
        # [dimension, rows], which a few queries multiply with twice as fast as its transpose.
        arrays: Arrays = {
            name: torch.stack([vectors[text] for text in fields[name].texts]).T.contiguous().numpy()
            for name in self.fields
        }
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
