"""What descriptions that it was not trained on say of a mixture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from moe.evaluation.metrics import ranks
from moe.mixture.documents import Document
from moe.mixture.scoring import Scorer
from moe.training.holdout import Asked


@dataclass(frozen=True)
class Validation:
    accuracy: dict[str, float]  # as `EXPERT/acc@10`, and for the `mixture`
    gates: dict[str, float]
    answers: list[dict[str, Any]]

    @property
    def figures(self) -> dict[str, float]:
        gates = {f"{name}/gate": share for name, share in self.gates.items()}
        return {f"held_out/{key}": value for key, value in (self.accuracy | gates).items()}


def validate(scorer: Scorer, queries: Sequence[Asked], documents: Sequence[Document]) -> Validation:
    experts = list(scorer.mixture.experts)
    if not queries:
        return Validation({}, dict.fromkeys(experts, 0.0), [])
    found: dict[str, list[int]] = {name: [] for name in ["mixture", *experts]}
    gates: list[list[float]] = []
    firsts: list[int] = []
    for rows in scorer.batches(len(queries)):
        scores = scorer.score([query.text for query in queries[rows]])
        right = [query.right for query in queries[rows]]
        for name, own in zip(found, [scores.logits, *scores.parts.swapaxes(0, 1)], strict=True):
            found[name] += ranks(own, right).tolist()
        gates += scores.gates.tolist()
        firsts += scores.logits.argmax(1).tolist()

    accuracy = {
        f"{name}/acc@{k}": float(np.mean(np.array(own) <= k))
        for name, own in found.items()
        for k in (1, 10)
    }
    answers = [
        {
            "query": query.text,
            "expected": documents[query.right[0]].names[0],
            "first answer": documents[first].names[0],
            "rank": rank,
        }
        for query, first, rank in zip(queries, firsts, found["mixture"], strict=True)
    ]
    shares = dict(zip(experts, np.mean(gates, 0).tolist(), strict=True))
    return Validation(accuracy, shares, answers)
