"""An expert's training examples, and the batches that they come in."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from torch import Tensor

from experts.config import Schedule
from moe.mixture.documents import Document

_MOST_SYNONYMS = 8
_NEIGHBOURHOOD = 8  # pairs of like meaning that stay together in a batch


class Example(NamedTuple):
    query: str
    target: str
    concept: int


def training_examples(
    documents: Sequence[Document],
    related: Sequence[Sequence[int]],
    schedule: Schedule,
    among: Sequence[int] | None = None,
) -> list[Example]:
    """Sentence or description -> term, lead -> synonym, and lead -> a cross-reference's lead."""
    pairs = []
    for i in range(len(documents)) if among is None else among:
        document = documents[i]
        term, lead = document.names[0], document.leads[0]
        for sense in document.senses:
            pairs += [Example(sentence, term, i) for sentence in sense[: schedule.sentences]]
        pairs += [Example(description, term, i) for description in document.descriptions]
        if schedule.synonyms:
            pairs += [Example(lead, name, i) for name in document.names[1 : 1 + _MOST_SYNONYMS]]
        if schedule.related:
            pairs += [Example(lead, documents[other].leads[0], other) for other in related[i]]
    if schedule.most_pairs and len(pairs) > schedule.most_pairs:
        # A phrase mostly repeats words that are taught on their own, and costs more to encode.
        taught = {text for document in documents for text in document.descriptions}
        random.Random(0).shuffle(pairs)
        pairs.sort(key=lambda pair: (pair.query not in taught, pair.target.count(" ")))
    return pairs[: schedule.most_pairs]


def count_steps(pairs: int, schedule: Schedule) -> int:
    return schedule.epochs * -(-pairs // schedule.batch_size) if pairs > 1 else 0


def batches(
    pairs: Sequence[Example], schedule: Schedule, seed: int, meanings: Tensor | None = None
) -> Iterator[list[Example]]:
    """Every batch of a run. They depend on the seed alone, not on the number of processes.

    With a vector for each concept in `meanings`, a batch is made of neighbourhoods, whose
    members are hard negatives for one another.
    """
    generator = np.random.default_rng(seed)
    for _ in range(schedule.epochs if len(pairs) > 1 else 0):
        order = generator.permutation(len(pairs))
        if meanings is not None:
            vectors = meanings[[pair.concept for pair in pairs]].numpy()
            groups = _neighbourhoods(order, vectors, generator)
            order = np.concatenate([groups[i] for i in generator.permutation(len(groups))])
        for rows in np.array_split(order, -(-len(pairs) // schedule.batch_size)):
            yield [pairs[row] for row in rows.tolist()]


def _neighbourhoods(
    rows: np.ndarray, vectors: np.ndarray, generator: np.random.Generator
) -> list[np.ndarray]:
    """Halve the rows again and again, each time along a direction in which they spread."""
    if len(rows) <= _NEIGHBOURHOOD:
        return [rows]
    centred = vectors[rows] - vectors[rows].mean(0)
    direction = centred[generator.integers(len(rows))]
    for _ in range(2):
        direction = (centred @ direction) @ centred
    halves = np.array_split(rows[np.argsort(centred @ direction, kind="stable")], 2)
    return [group for half in halves for group in _neighbourhoods(half, vectors, generator)]
