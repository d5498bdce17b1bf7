"""How near a term is to a definition, by the mixture's experts, and to the glossary's others."""

from collections.abc import Collection, Sequence

import numpy as np
import torch
from torch import Tensor

from moe.glossary.concept import Concept
from moe.mixture.documents import Document
from moe.mixture.mixture import Index, Mixture
from moe.mixture.quantizing import dense_experts

_TABLES = ("gloss", "lead", "text", "context", "name")  # the fittest first
_LEAST_WEIGHT = 0.05
_NEAREST = 10  # rows of the index, whose definitions are then compared with a term


class Meaning:
    """The mean of the experts' cosines, weighted as the mixture weighs them for a bare name."""

    def __init__(self, mixture: Mixture, only: Collection[str] | None = None) -> None:
        mixture.check_experts(only)
        self.experts = {n: e for n, e in dense_experts(mixture).items() if not only or n in only}
        configs = (mixture.config.experts[name] for name in self.experts)
        weights = [max(_LEAST_WEIGHT, (c.bare or c.channels).get("name", 0)) for c in configs]
        self._shares = [weight / sum(weights) for weight in weights]

    def vectors(self, texts: Sequence[str]) -> Tensor:
        """[texts, dimension], whose products are the weighted cosines."""
        return torch.cat([torch.zeros(len(texts), 0), *self._scaled(texts)], 1)

    def parts(self, definition: str, terms: Sequence[str]) -> Tensor:
        """[terms, experts]: each expert's part of the cosine."""
        # Apart, so that the terms are not padded to the definition's length.
        pairs = zip(self._scaled(terms), self._scaled([definition]), strict=True)
        found = (vectors @ defined.T for vectors, defined in pairs)
        return torch.cat([torch.zeros(len(terms), 0), *found], 1)

    def _scaled(self, texts: Sequence[str]) -> list[Tensor]:
        shares = zip(self.experts.values(), self._shares, strict=True)
        return [torch.from_numpy(expert.embed(texts) * share**0.5) for expert, share in shares]


class Explanations:
    """The glossary's definitions. The index finds the near ones, which are then encoded alone."""

    def __init__(self, meaning: Meaning, concepts: Sequence[Concept], index: Index) -> None:
        self.meaning, self.concepts = meaning, concepts
        self._vectors: dict[int, Tensor] = {}
        self._table = None
        experts = meaning.experts.items()
        tables = ((f, n, e) for f in _TABLES for n, e in experts if f in e.fields)
        for field, name, expert in tables:
            cosines = expert.vectors.cosines(index.experts[name][field], index.experts[name])
            self._table = expert, cosines, index.shared[field]
            break

    def nearest(self, texts: Sequence[str]) -> list[list[int]]:
        """For each text, concepts that may be near it, the nearest first."""
        if self._table is None:
            return [[] for _ in texts]
        expert, cosines, starts = self._table
        rows = (
            torch.from_numpy(cosines(expert.embed(texts))).topk(min(_NEAREST, starts[-1])).indices
        )
        owners = np.searchsorted(starts, rows.numpy(), "right") - 1
        return [list(dict.fromkeys(own)) for own in owners.tolist()]

    def encode(self, concepts: Collection[int]) -> None:
        new = {i: Document.of(self.concepts[i]) for i in concepts if i not in self._vectors}
        if texts := [sense[0] for document in new.values() for sense in document.senses]:
            vectors = self.meaning.vectors(texts).split([len(d.senses) for d in new.values()])
            self._vectors.update(zip(new, vectors, strict=True))

    def cosines(self, vector: Tensor, concepts: Sequence[int]) -> dict[int, float]:
        """With the nearest sense of each encoded concept that has one."""
        senses = {i: own for i in concepts if len(own := self._vectors.get(i, vector[:0]))}
        return {i: max((own @ vector).tolist()) for i, own in senses.items()}
