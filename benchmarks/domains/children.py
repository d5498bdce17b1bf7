"""Two children of one parent, and their merges: python -m benchmarks.domains.children PRESET"""

import argparse
import json
import time
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.accuracy import lead
from benchmarks.models import cache_of, kept
from benchmarks.peers.mergekit import mergekit_merge
from benchmarks.reporting import print_table, save_results, share
from benchmarks.tasks import Task, bucket, descriptions, unseen
from experts.merging.methods import merge_weights
from experts.merging.recipe import METHODS, Recipe
from moe import ReverseDictionary
from moe.mixture.quantizing import dense_experts
from moe.routing.domains import part_of

# The buckets of the Unseen terms test that are left for training.
_PARTS = {"parent": (2, 3), "child A": (4, 5, 6), "child B": (7, 8, 9)}
_SETTINGS = {"coining.enabled": False, "replay": 0}

Ranks = dict[str, NDArray[np.int64]]


def family(preset: str, task: Task) -> dict[str, Path]:
    root = cache_of("children", preset, _SETTINGS)
    folders: dict[str, Path] = {}
    for name, buckets in _PARTS.items():
        concepts = [own for own in task.training.concepts if bucket(own.term) in buckets]
        train = partial(ReverseDictionary.train, config=preset, overrides=_SETTINGS)
        train = partial(train, part_of(task.training, concepts), parent=folders.get("parent"))
        folders[name] = kept(root / name, train)
    children = [folders["child A"], folders["child B"]]
    for method in METHODS:
        merge = partial(ReverseDictionary.merge, children, method, base=folders["parent"])
        folders[method] = kept(root / method, merge)
    return folders


def ranks_of(folder: Path, tasks: list[Task]) -> Ranks:
    """Every model indexes the whole dictionary, so that none wins by holding more entries."""
    if not (stored := folder.with_suffix(".json")).exists():
        model, found = ReverseDictionary.load(folder), {}
        for task in tasks:
            model = model.index(task.indexed)
            found[task.name] = model.evaluate(task.queries).ranks
        stored.write_text(json.dumps(found))
    return {name: np.array(own) for name, own in json.loads(stored.read_text()).items()}


def beside_mergekit(folders: dict[str, Path]) -> dict[str, dict[str, float]]:
    """Over all experts: each side's seconds, and the share of weights on which they differ."""
    models = (ReverseDictionary.load(folders[name]).mixture for name in _PARTS)
    base, *children = (
        {
            f"{name}.{key}": tensor
            for name, expert in dense_experts(mixture).items()
            for key, tensor in expert.encoder.weights().items()
        }
        for mixture in models
    )
    figures = {}
    for method in METHODS:
        recipe = Recipe.of(method, 2, (0.6, 0.4), 1 if method == "dare-ties" else None)
        seconds, merged = [], []
        for merge in (merge_weights, mergekit_merge):
            merge([base] * 2, {key: base[key] for key in [*base][:1]}, recipe)  # imports
            started = time.perf_counter()
            merged.append(merge(children, base, recipe))
            seconds.append(round(time.perf_counter() - started, 2))
        changed = [key for key in base if not base[key].equal(children[0][key])]
        gaps = np.concatenate([(merged[0][k] - merged[1][k]).abs().flatten() for k in changed])
        figures[method] = {
            "weights": len(gaps),
            "over 1e-5 apart": int((gaps > 1e-5).sum()),
            "seconds": seconds[0],
            "mergekit's seconds": seconds[1],
        }
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", choices=("fast", "base"))
    preset, tasks = parser.parse_args().preset, [descriptions(), unseen()]
    folders = family(preset, tasks[1])
    found = {name: ranks_of(folder, tasks) for name, folder in folders.items()}

    results: dict[str, Any] = {"mergekit": beside_mergekit(folders)}
    rows = {name: [name] for name in found}
    for task in tasks:
        for subset, use in task.reported.items():
            ranks = {name: own[task.name][use] for name, own in found.items()}
            figures = {
                name: [float(own.mean()) for own in (r <= 1, r <= 10, 1 / r)]
                for name, r in ranks.items()
            }
            results[f"{task.title}, {subset}"] = {
                "at 1, at 10, MRR": figures,
                "gain at 10": {
                    f"{method} over {name}": asdict(lead(ranks[method], ranks[name], 10))
                    for method in METHODS
                    for name in _PARTS
                },
            }
            for name, own in figures.items():
                rows[name].append(" / ".join(map(share, own)))
    save_results(f"children-{preset}", results)
    print_table(["At 1 / at 10 / MRR", *[*results][1:]], [*rows.values()])
    print(json.dumps(results["mergekit"], indent=1))


if __name__ == "__main__":
    main()
