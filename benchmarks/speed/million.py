"""A million synthetic entries: the shortlist beside exact search."""

import json
import random
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import psutil

from benchmarks.reporting import CACHE, print_table, save_results
from benchmarks.speed.growth import english_queries, index, wordnet
from moe import ReverseDictionary
from moe.glossary.concept import Concept, Sense
from moe.mixture.finder import best_first
from moe.storage.manifest import folder_bytes

ENTRIES, _COMPARED = 1_000_000, 150  # the queries that exact search answers too
FOLDER = CACHE / "million"


def synthetic() -> list[Concept]:
    """Each joins the headwords of two of WordNet's entries, and half of each definition."""
    real = [(own.term, own.definitions[0].split()) for own in wordnet() if own.definitions]
    chance, made = random.Random(0), dict[str, str]()
    while len(made) < ENTRIES:
        (one, start), (other, end) = chance.sample(real, 2)
        halves = start[: -(-len(start) // 2)] + end[len(end) // 2 :]
        made[f"{one} {other.split()[-1]}".lower()] = " ".join(halves)
    return [Concept([term], [Sense(definition)]) for term, definition in made.items()]


def indexed() -> dict[str, float]:
    cost = FOLDER.with_suffix(".json")
    if not FOLDER.exists():
        cost.write_text(json.dumps(index(synthetic(), FOLDER)))
    return dict(json.loads(cost.read_text()))


def _answering(folder: Path, queries: list[str]) -> dict[str, float]:
    started = time.perf_counter()
    (model := ReverseDictionary.load(folder)).find("warming up")
    opening, answers, times = time.perf_counter() - started, [], []
    for query in queries:
        started = time.perf_counter()
        answers.append({result.term for result in model.find(query).results})
        times.append(time.perf_counter() - started)
    memory, shared, exact = psutil.Process().memory_info(), [], []
    everything = np.arange(len(model.concepts))
    for query, found in [*zip(queries, answers, strict=True)][:: len(queries) // _COMPARED]:
        started = time.perf_counter()
        best = best_first(next(model._model.finder.rankings([query], None, everything)).logits, 10)
        exact.append(time.perf_counter() - started)
        shared.append(np.mean([model.concepts[i].term in found for i in best]))
    return {
        "to the first answer, seconds": opening,
        "median ms": 1000 * float(np.median(times)),
        "95% ms": 1000 * float(np.percentile(times, 95)),
        "own MB": (memory.rss - memory.shared) / 1e6,
        "with mapped files, MB": memory.rss / 1e6,
        "share of exact search's top 10": float(np.mean(shared)),
        "exact search, median ms": 1000 * float(np.median(exact)),
    }


def measure() -> None:
    results = indexed() | {"on disk, MB": folder_bytes(FOLDER) / 1e6}
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        results |= fresh.submit(_answering, FOLDER, english_queries()).result()
    save_results("speed-million", results := {key: round(own, 3) for key, own in results.items()})
    print_table([f"{ENTRIES:,} entries", ""], [[key, f"{own:g}"] for key, own in results.items()])
