"""Measuring a model on labelled queries."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from moe.errors import MoeError
from moe.evaluation.metrics import Estimate, ranks, summarise
from moe.evaluation.queries import Labelled, right_answers
from moe.mixture.finder import Finder


@dataclass(frozen=True)
class Evaluation:
    metrics: dict[str, Estimate]
    ranks: list[int]  # of each query's right answer
    missing: list[str]  # terms that the index lacks; their queries count as misses

    def to_dict(self) -> dict[str, Any]:
        return {"queries": len(self.ranks), **asdict(self)}


def evaluate(
    search: Finder, queries: Sequence[Labelled], only: Collection[str] | None
) -> Evaluation:
    answers = [right_answers(query.term, search.names) for query in queries]
    if not any(answers):
        raise MoeError("none of the queries' terms is in this model's glossary; check --model")
    logits = search.logits([query.description for query in queries], only)
    found = np.concatenate(
        [  # a concept of a pair that did not run is not found at any rank
            ranks(row[None], [[i for i in right if row[i] != -np.inf]])
            for row, right in zip(logits, answers, strict=True)
        ]
    )
    missing = [query.term for query, right in zip(queries, answers, strict=True) if not right]
    return Evaluation(summarise(found), found.tolist(), missing)
