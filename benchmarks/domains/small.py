"""A small pair beside three large ones: python -m benchmarks.domains.small

Each English domain in turn gives small glossaries, drawn around the answers to its even rows.
"""

import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.domains import systems
from benchmarks.domains.combining import at_1_and_10
from benchmarks.domains.glossaries import domains
from benchmarks.reporting import print_table, save_results, share
from benchmarks.tasks import Task
from moe import Labelled, ReverseDictionary
from moe.glossary.concept import Glossary

_DRAWS = {3: 5, 10: 3, 30: 1, 100: 1}  # of each domain, by the number of concepts
_PLAIN = {"coining.enabled": False, "export_onnx": False}


def drawn(task: Task, size: int) -> Iterator[tuple[Glossary, list[Labelled]]]:
    rows, answers = np.flatnonzero(~task.tuning).tolist(), task.answers()
    concepts, chance = task.training.concepts, random.Random(f"{task.name} {size}")
    for _ in range(_DRAWS[size]):
        asked = chance.sample(rows, min(size, len(rows)))
        held = {answers[row][0] for row in asked}
        while len(held) < size:
            held.add(chance.randrange(len(concepts)))
        glossary = Glossary([concepts[i] for i in sorted(held)], ["small"], language="en")
        yield glossary, [task.queries[row] for row in asked]


def measure() -> dict[int, dict[str, list[int]]]:
    """For each size, the ranks of the small pairs' queries and of the other English domains'."""
    folders = systems.separate("fast")
    english = {name: task for name, task in domains().items() if task.language == "en"}
    ranks: dict[int, dict[str, list[int]]] = {size: defaultdict(list) for size in _DRAWS}
    for name, task in english.items():
        large = [folder for other, folder in folders.items() if other != name]
        others = [q for own in english.values() if own is not task for q in own.queries[1::2]]
        before = ReverseDictionary.route(large).evaluate(others).ranks
        for size, found in ranks.items():
            for glossary, queries in drawn(task, size):
                with TemporaryDirectory() as scratch:
                    folder = Path(scratch) / "small"
                    alone = ReverseDictionary.train(glossary, folder, "fast", _PLAIN)
                    routed = ReverseDictionary.route([*large, folder])
                    found["alone"] += alone.evaluate(queries).ranks
                    found["routed"] += routed.evaluate(queries).ranks
                    found["others, before"] += before
                    found["others, after"] += routed.evaluate(others).ranks
    return ranks


def main() -> None:
    results, rows = {}, []
    for size, ranks in measure().items():
        found = {key: at_1_and_10(own) for key, own in ranks.items()}
        results[str(size)] = {"queries": len(ranks["alone"]), "at 1 and 10": found}
        cells = (" / ".join(map(share, own)) for own in found.values())
        rows.append([str(size), str(len(ranks["alone"])), *cells])
    save_results("domains-small", results)
    print_table(["Concepts", "Queries", *found], rows)


if __name__ == "__main__":
    main()
