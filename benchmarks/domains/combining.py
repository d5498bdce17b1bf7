"""Four domains apart, joint, routed and merged: python -m benchmarks.domains.combining PRESET"""

import argparse
import json
import shutil
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from benchmarks.domains import systems
from benchmarks.domains.glossaries import domains
from benchmarks.reporting import RESULTS, print_table, save_results, share
from benchmarks.tasks import Task
from moe import ReverseDictionary
from moe.storage.manifest import folder_bytes

System = Mapping[str, ReverseDictionary]  # the model that answers each domain


def at_1_and_10(ranks: ArrayLike) -> list[float]:
    return [round(float((np.asarray(ranks) <= k).mean()), 4) for k in (1, 10)]


def accuracy(model: ReverseDictionary, task: Task) -> dict[str, list[float]]:
    ranks = np.array(model.evaluate(task.queries).ranks)
    return {subset: at_1_and_10(ranks[rows]) for subset, rows in task.reported.items()}


def latencies(models: Mapping[str, System]) -> dict[str, dict[str, float]]:
    """Median milliseconds for a query that is new to the model. The systems take turns at each."""
    times: dict[str, dict[str, list[float]]] = {name: {} for name in models}
    for domain, task in domains().items():
        for system in models.values():
            system[domain].find(task.training.concepts[0].definitions[0])
        for turn, query in enumerate(task.queries[:150]):
            for name in np.random.default_rng(turn).permutation([*models]):
                started = time.perf_counter()
                models[name][domain].find(query.description)
                times[name].setdefault(domain, []).append(1000 * (time.perf_counter() - started))
    return {
        name: {key: round(float(np.median(own)), 2) for key, own in found.items()}
        | {"all": round(float(np.median([*found.values()])), 2)}
        for name, found in times.items()
    }


def cost_of_adding(whole: Path) -> dict[str, dict[str, dict[str, list[float]]]]:
    """For each domain, the others' accuracy before its pair is added."""
    before = {}
    for added in domains():
        others = {name: task for name, task in domains().items() if name != added}
        model = ReverseDictionary.route([whole], pairs=[*others])
        before[added] = {name: accuracy(model, task) for name, task in others.items()}
    return before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", choices=("fast", "base"), help="base is not merged")
    preset, tasks = parser.parse_args().preset, domains()
    apart, folders = systems.separate(preset), systems.routed(preset)
    folders |= systems.of_one_size(preset) if preset == "fast" else {}

    models: dict[str, System] = {"separate": {n: ReverseDictionary.load(apart[n]) for n in tasks}}
    models |= {name: dict.fromkeys(tasks, ReverseDictionary.load(f)) for name, f in folders.items()}
    sizes = {name: folder_bytes(folder) / 1e6 for name, folder in folders.items()}
    sizes["separate"] = sum(map(folder_bytes, apart.values())) / 1e6
    times = latencies(models)
    found = {
        name: {domain: accuracy(system[domain], task) for domain, task in tasks.items()}
        for name, system in models.items()
    }
    results: dict[str, Any] = {
        "concepts": {name: len(task.training.concepts) for name, task in tasks.items()},
        "at 1 and 10": found,
        "MB": {name: round(size, 1) for name, size in sizes.items()},
        "median ms": times,
        "before a pair is added": cost_of_adding(folders["routed"]),
    }
    if preset == "fast":
        subjects = ReverseDictionary.load(systems.by_subject(preset))
        results["physics by subject"] = {"pairs": len(subjects.pairs)}
        results["physics by subject"] |= accuracy(subjects, tasks["physics"])
        shutil.copy(folders["routed"] / "switch" / "routing.png", RESULTS / "routing.png")
    save_results(f"domains-{preset}", results)

    rows = []
    for name, figures in found.items():
        cells = (" / ".join(map(share, own["all rows"])) for own in figures.values())
        rows.append([name, *cells, f"{sizes[name]:.0f}", f"{times[name]['all']:.1f}"])
    print_table(["At 1 / at 10", *tasks, "MB", "ms"], rows)
    ratios = {
        key: round(own / times["separate"][key], 2) for key, own in times["routed, top 1"].items()
    }
    print("Top 1 of four pairs, against one pair's time:", ratios)
    print(json.dumps({key: results[key] for key in [*results][4:]}))


if __name__ == "__main__":
    main()
