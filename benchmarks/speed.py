"""Query time and memory beside the peers: python -m benchmarks.speed"""

import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.models import trained
from benchmarks.peers.searchers import SEARCHERS
from benchmarks.processes import measure_process
from benchmarks.reporting import CACHE, print_table, save_results
from benchmarks.tasks import descriptions
from experts.text.normalisation import words
from moe import ReverseDictionary
from moe.glossary.concept import Glossary
from moe.glossary.loading import read_glossary

Search = Callable[[Sequence[str]], object]

_SINGLE_QUERIES, _PROCESS_RUNS = 200, 3


def time_queries(search: Search, queries: Sequence[str]) -> dict[str, float]:
    """The single queries and the batch share no text, so that no cache has seen them."""
    search(["розігрів перед вимірюванням"])
    words.cache_clear()
    seconds = []
    for query in queries[:_SINGLE_QUERIES]:
        started = time.perf_counter()
        search([query])
        seconds.append(time.perf_counter() - started)
    started = time.perf_counter()
    search(queries[_SINGLE_QUERIES:])
    batch = (time.perf_counter() - started) / len(queries[_SINGLE_QUERIES:])
    figures = {
        "median ms": np.median(seconds),
        "95% ms": np.percentile(seconds, 95),
        "batch ms": batch,
    }
    return {name: round(1000 * float(value), 2) for name, value in figures.items()}


def time_process(*arguments: str) -> dict[str, float]:
    runs = [measure_process(*arguments) for _ in range(_PROCESS_RUNS)]
    return sorted(runs, key=lambda run: run["seconds"])[len(runs) // 2]


def time_model(folder: Path, queries: Sequence[str]) -> dict[str, float]:
    model = ReverseDictionary.load(folder)
    figures = time_queries(lambda some: list(model.find_all(some)), queries)
    return figures | time_process("-m", "moe", "find", queries[0], "--model", str(folder))


def peer_folder(name: str, size: str, glossary: Glossary) -> Path:
    folder = CACHE / f"speed-{size}-{name}"
    if not folder.exists():
        SEARCHERS[name].build(glossary, folder)
    return folder


def time_peer(name: str, folder: Path, queries: Sequence[str]) -> dict[str, float]:
    figures = time_queries(SEARCHERS[name](folder), queries)
    return figures | time_process("-m", "benchmarks.peers.searchers", name, str(folder), queries[0])


def main() -> None:
    task = descriptions()
    queries = [query.description for query in task.queries]
    np.random.default_rng(0).shuffle(queries)
    results: dict[str, dict[str, Any]] = {}
    for size, glossary in {"sample": read_glossary("sample"), "physics": task.indexed}.items():
        for preset in task.presets:
            folder = trained(task, preset)
            if size == "sample":
                source, folder = folder, Path(f"{folder}-sample")
                ReverseDictionary.load(source).index(glossary, folder, overwrite=True)
            results[f"{size}: Morphemoe {preset}"] = time_model(folder, queries)
        for name in SEARCHERS:
            results[f"{size}: {name}"] = time_peer(name, peer_folder(name, size, glossary), queries)
        print(f"{size}: done", file=sys.stderr)
    save_results("speed", {"systems": results, "help": time_process("-m", "moe", "--help")})
    header = [
        "One query, ms",
        "95th percentile",
        "In a batch, ms a query",
        "Whole process, s",
        "MB",
    ]
    rows = [[name, *(f"{value:g}" for value in own.values())] for name, own in results.items()]
    print_table(["Glossary and system", *header], rows)


if __name__ == "__main__":
    main()
