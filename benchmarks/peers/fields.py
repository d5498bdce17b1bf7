"""What every peer indexes, and how its fields' weights are tuned."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from benchmarks.tasks import Task
from moe.evaluation.metrics import ranks
from moe.glossary.concept import Concept
from moe.glossary.definition import sentences

Scores = NDArray[np.float32]  # [queries, concepts]

_WEIGHTS = (0, 0.1, 0.2, 0.35, 0.5, 0.75, 1, 1.5, 2, 3)


def first_sentence(concept: Concept) -> str:
    return " ".join(sentences(" ".join(concept.definitions[:1]), concept.term)[:1])


def fields(concepts: Sequence[Concept]) -> list[list[str]]:
    """Each concept's headword, its first sentence, and its names with its whole text."""
    terms = [concept.term for concept in concepts]
    if not any(concept.definitions for concept in concepts):
        return [terms]
    whole = [
        " ".join(
            [", ".join(concept.names) + " –"]
            + [s for text in concept.definitions for s in sentences(text, concept.term)]
        )
        for concept in concepts
    ]
    return [terms, [first_sentence(concept) or concept.term for concept in concepts], whole]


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
