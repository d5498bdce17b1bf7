"""What every peer indexes, and how its fields' weights are tuned."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from benchmarks.tasks import Task
from experts.matching.fields import best_rows
from moe.evaluation.metrics import ranks
from moe.glossary.concept import Concept
from moe.glossary.definition import sentences

Scores = NDArray[np.float32]  # [queries, concepts]

_WEIGHTS = (0, 0.1, 0.2, 0.35, 0.5, 0.75, 1, 1.5, 2, 3)


def first_sentences(concept: Concept) -> list[str]:
    return [first for text in concept.definitions for first in sentences(text, concept.term)[:1]]


def field_scores(
    task: Task, score: Callable[[list[str]], Scores], whole: bool = True
) -> list[Scores]:
    """Score each concept's headword, best first sentence, and names with its whole text."""
    concepts = task.indexed.concepts
    fields = [[[concept.term] for concept in concepts]]
    if any(concept.definitions for concept in concepts):
        fields.append([first_sentences(concept) or [concept.term] for concept in concepts])
        if whole:
            fields.append([[_whole(concept)] for concept in concepts])
    return [
        best_rows(np.cumsum([0, *map(len, rows)]))(score([text for own in rows for text in own]))
        for rows in fields
    ]


def _whole(concept: Concept) -> str:
    said = [s for text in concept.definitions for s in sentences(text, concept.term)]
    return " ".join([", ".join(concept.names) + " –", *said])


def tuned_sum(channels: Sequence[Scores], task: Task) -> Scores:
    """The weighted sum of standardised scores with the best MRR on the tuning rows."""
    stack = np.stack(channels)
    stack = (stack - stack.mean(2, keepdims=True)) / (stack.std(2, keepdims=True) + 1e-9)
    answers = [right for right, use in zip(task.answers(), task.tuning, strict=True) if use]
    tuning = stack[:, task.tuning]
    weights = np.ones(len(stack), np.float32)

    def mrr(channel: int, weight: float) -> float:
        weights[channel] = weight
        return float(np.mean(1 / ranks(np.tensordot(weights, tuning, 1), answers)))

    for channel in [*range(len(stack))] * 3:
        weights[channel] = _WEIGHTS[int(np.argmax([mrr(channel, w) for w in _WEIGHTS]))]
    return np.tensordot(weights, stack, 1)
