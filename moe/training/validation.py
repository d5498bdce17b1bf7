"""What the held-out descriptions say of a trained mixture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from moe.evaluation.metrics import ranks
from moe.mixture.documents import Document
from moe.mixture.scoring import Scorer
from moe.training.holdout import Query

_SAMPLE_ANSWERS = 50


@dataclass(frozen=True)
class Validation:
    figures: dict[str, float]
    answers: list[dict[str, Any]]


def validate(scorer: Scorer, queries: Sequence[Query], documents: Sequence[Document]) -> Validation:
    experts = list(scorer.mixture.experts)
    found: dict[str, list[int]] = {name: [] for name in ["mixture", *experts]}
    gates: list[list[float]] = []
    firsts: list[int] = []
    for rows in scorer.batches(len(queries)):
        scores = scorer.score([query.text for query in queries[rows]])
        right = [[query.concept] for query in queries[rows]]
        for name, own in zip(found, [scores.logits, *scores.parts.unbind(1)], strict=True):
            found[name] += ranks(own.numpy(), right).tolist()
        gates += scores.gates.tolist()
        firsts += scores.logits.argmax(1).tolist()

    figures = {
        f"held_out/{name}/acc@{k}": float(np.mean(np.array(own) <= k))
        for name, own in found.items()
        for k in (1, 10)
    }
    for name, share in zip(experts, np.mean(gates, 0).tolist(), strict=True):
        figures[f"held_out/{name}/gate"] = share
    answers = [
        {
            "query": query.text,
            "expected": documents[query.concept].names[0],
            "first answer": documents[first].names[0],
            "rank": rank,
        }
        for query, first, rank in zip(
            queries[:_SAMPLE_ANSWERS], firsts, found["mixture"], strict=False
        )
    ]
    return Validation(figures, answers)
