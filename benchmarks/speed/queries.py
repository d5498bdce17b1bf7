"""One query, a batch and a whole process, and the chart of accuracy against latency."""

import json
import random
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.models import kept, trained
from benchmarks.peers.searchers import SEARCHERS
from benchmarks.plots import plot_frontier
from benchmarks.processes import measure_process
from benchmarks.reporting import CACHE, RESULTS, print_table, save_results
from benchmarks.tasks import Task, descriptions
from experts.text.normalisation import words
from moe import ReverseDictionary
from moe.glossary.concept import Glossary
from moe.glossary.loading import read_glossary

Search = Callable[[Sequence[str]], object]

_SINGLE_QUERIES, _BATCH, _PROCESS_RUNS, _ROUNDS = 200, 1000, 3, 3
# A system of the Descriptions table, and those that it needs the time of.
_CHARTED = {
    "BM25 on lemmas": ["bm25s"],
    "MiniLM as published": ["sentence-transformers"],
    "MiniLM fine-tuned": ["sentence-transformers"],
    "MiniLM fine-tuned + BM25": ["sentence-transformers", "bm25s"],
    "Morphemoe fast": ["Morphemoe fast"],
    "Morphemoe base": ["Morphemoe base"],
}


def time_queries(
    start: Callable[[], Search], singles: Sequence[str], batch: Sequence[str]
) -> dict[str, float]:
    """The batch gets a system that is opened anew, so that no cache has seen its words."""

    def timed(groups: Sequence[Sequence[str]]) -> list[float]:
        (search := start())(["розігрів перед вимірюванням", "warming up"])
        words.cache_clear()
        seconds = []
        for group in groups:
            started = time.perf_counter()
            search(group)
            seconds.append(time.perf_counter() - started)
        return seconds

    seconds = timed([[query] for query in singles[:_SINGLE_QUERIES]])
    figures = {
        "median ms": np.median(seconds),
        "95% ms": np.percentile(seconds, 95),
        "batch ms": timed([batch])[0] / len(batch),
    }
    return {name: round(1000 * float(value), 2) for name, value in figures.items()}


def time_process(*arguments: str) -> dict[str, float]:
    runs = [measure_process(*arguments) for _ in range(_PROCESS_RUNS)]
    return sorted(runs, key=lambda run: run["seconds"])[len(runs) // 2]


def time_model(folder: Path, singles: Sequence[str], batch: Sequence[str]) -> dict[str, float]:
    def start() -> Search:
        model = ReverseDictionary.load(folder)
        return lambda some: list(model.find_all(some))

    figures = time_queries(start, singles, batch)
    return figures | time_process("-m", "moe", "find", singles[0], "--model", str(folder))


def peer_folder(name: str, size: str, glossary: Glossary) -> Path:
    return kept(CACHE / f"speed-{size}-{name}", partial(SEARCHERS[name].build, glossary))


def time_peer(
    name: str, folder: Path, singles: Sequence[str], batch: Sequence[str]
) -> dict[str, float]:
    figures = time_queries(partial(SEARCHERS[name], folder), singles, batch)
    return figures | time_process("-m", "benchmarks.peers.searchers", name, str(folder), singles[0])


def over_the_sample(task: Task, preset: str) -> Path:
    model = trained(task, preset)
    return kept(Path(f"{model}-sample"), partial(ReverseDictionary.load(model).index, "sample"))


def asked(task: Task) -> tuple[list[str], list[str]]:
    """The descriptions; and for a batch, those and as many runs of a definition's words."""
    chance, queries = random.Random(0), [query.description for query in task.queries]
    chance.shuffle(queries)
    defined = [own.definitions[0].split() for own in task.indexed.concepts if own.definitions]
    pairs = zip(chance.sample(defined, _BATCH - len(queries)), queries, strict=False)
    return queries, queries + [" ".join(said[: len(like.split())]) for said, like in pairs]


def measure() -> None:
    task, timers = descriptions(), dict[str, Callable[..., dict[str, float]]]()
    queries = asked(task)
    for size, glossary in {"sample": read_glossary("sample"), "physics": task.indexed}.items():
        for preset in task.presets:
            folder = over_the_sample(task, preset) if size == "sample" else trained(task, preset)
            timers[f"{size}: Morphemoe {preset}"] = partial(time_model, folder)
        for name in SEARCHERS:
            timers[f"{size}: {name}"] = partial(time_peer, name, peer_folder(name, size, glossary))
    # The systems take turns, so that a slow minute of the machine decides no comparison.
    rounds = [{name: timer(*queries) for name, timer in timers.items()} for _ in range(_ROUNDS)]
    results = {
        name: {key: median(own[name][key] for own in rounds) for key in figures}
        for name, figures in rounds[0].items()
    }
    helping = time_process("-m", "moe", "--help")
    save_results("speed", {"systems": results, "help": helping, "rounds": rounds})
    header = [
        "One query, ms",
        "95th percentile",
        "In a batch, ms a query",
        "Whole process, s",
        "MB",
    ]
    rows = [[name, *(f"{value:g}" for value in own.values())] for name, own in results.items()]
    print_table(["Glossary and system", *header], rows)
    chart()


def chart() -> None:
    """From the saved results of this benchmark and of the Descriptions table."""
    speed, accuracy = (
        json.loads((RESULTS / f"{name}.json").read_text("utf-8"))
        for name in ("speed", "descriptions")
    )
    points = {
        name: (
            sum(speed["systems"][f"physics: {part}"]["median ms"] for part in parts),
            accuracy["all rows"][name]["acc@10"],
        )
        for name, parts in _CHARTED.items()
    }
    plot_frontier(points, RESULTS / "frontier.png")
