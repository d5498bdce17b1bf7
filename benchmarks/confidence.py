"""Scores against accuracy, and "no match": python -m benchmarks.confidence"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from benchmarks.models import searching
from benchmarks.plots import plot_calibration
from benchmarks.reporting import RESULTS, data_folder, print_table, save_results, share
from benchmarks.tasks import Task, descriptions
from moe import ReverseDictionary
from moe.evaluation.queries import read_queries, right_answers
from moe.glossary.concept import Concept, Glossary
from moe.glossary.names import NameTable

_BINS = 5
_SIZES = (30, 100, 500)


def models(task: Task) -> Iterator[tuple[str, ReverseDictionary]]:
    """Each preset over the dictionary and parts of it, and `fast` trained on the parts."""
    concepts, generator = task.indexed.concepts, random.Random(0)
    described = sorted({i for right in task.answers() for i in right})
    left_out = set(generator.sample(described, len(described) // 2))
    others = sorted(set(range(len(concepts))) - set(described))
    parts = {
        f"{size} concepts": Glossary(
            [concepts[i] for i in generator.sample(described, min(size, len(described) // 2))]
            + [concepts[i] for i in generator.sample(others, max(0, size - len(described) // 2))]
        )
        for size in _SIZES
    }
    glossaries = {
        "half the described concepts left out": replace(
            task.indexed, concepts=[c for i, c in enumerate(concepts) if i not in left_out]
        ),
        "names alone": Glossary([Concept(concept.names) for concept in concepts]),
    }
    for preset in task.presets:
        model = searching(task, preset)
        yield preset, model
        for name, glossary in (glossaries | parts).items():
            yield f"{preset}, indexed: {name}", model.index(glossary)
    for name, glossary in parts.items():
        with TemporaryDirectory() as folder:
            yield f"fast, trained: {name}", ReverseDictionary.train(glossary, Path(folder), "fast")


def reliability(scores: NDArray[np.float64], right: NDArray[np.bool_]) -> list[list[float]]:
    """The mean score and the accuracy in groups of equal size, from the least sure up."""
    groups = np.array_split(np.argsort(scores), _BINS)
    return [[float(scores[rows].mean()), float(right[rows].mean())] for rows in groups]


def measure(
    model: ReverseDictionary, task: Task, outside: Sequence[str]
) -> tuple[dict[str, float | None], list[list[float]]]:
    names = NameTable(concept.names for concept in model.concepts)
    terms = [{model.concepts[i].term for i in right_answers(q.term, names)} for q in task.queries]
    answers = list(model.find_all([q.description for q in task.queries] + [*outside], top=1))
    flagged = np.array([not answer.match for answer in answers])
    scores = np.array([answer.results[0].score for answer in answers])
    right = np.array([a.results[0].term in own for a, own in zip(answers, terms, strict=False)])
    present, absent = (np.flatnonzero([bool(t) == kind for t in terms]) for kind in (True, False))
    curve = reliability(scores[present], right[present])
    figures = {
        "Descriptions flagged": flagged[present].mean(),
        "Outside physics flagged": flagged[len(terms) :].mean(),
        "Left-out concepts flagged": flagged[absent].mean() if len(absent) > _BINS else None,
        "Mean score": scores[present].mean(),
        "Accuracy": right[present].mean(),
        "Calibration error": np.mean([abs(score - accuracy) for score, accuracy in curve]),
        "Mean score outside physics": scores[len(terms) :].mean(),
    }
    return {name: None if f is None else round(float(f), 4) for name, f in figures.items()}, curve


def main() -> None:
    task = descriptions()
    outside = read_queries(data_folder() / "descriptions" / "no-match.txt")
    even = replace(
        task, queries=[q for q, odd in zip(task.queries, task.tuning, strict=True) if not odd]
    )
    results, curves = {}, {}
    for name, model in models(task):
        results[name], _ = measure(model, task, outside)
        if name in task.presets:
            results[f"{name}, even rows"], curves[name] = measure(model, even, outside[1::2])
    save_results("confidence", {**results, "curves": curves})
    plot_calibration(curves, "Descriptions, even rows", RESULTS / "confidence.png")
    print_table(
        ["Model", *results[task.presets[0]]],
        [[n, *("" if f is None else share(f) for f in own.values())] for n, own in results.items()],
    )


if __name__ == "__main__":
    main()
