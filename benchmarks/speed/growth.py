"""How time and memory grow with the glossary: random parts of WordNet, and all of it."""

import random
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.domains.glossaries import domains
from benchmarks.models import cache_of, kept
from benchmarks.processes import measure_process
from benchmarks.reporting import print_table, save_results
from benchmarks.speed.queries import time_model
from moe import ReverseDictionary
from moe.exchange.export import exported
from moe.glossary.concept import Concept, Glossary
from moe.glossary.loading import read_glossary

SIZES = (5_000, 25_000, 117_000)
_SETTINGS = {"coining.enabled": False, "language": "en"}


def wordnet() -> list[Concept]:
    concepts = [Concept(own.names, own.senses) for own in read_glossary("wordnet").concepts]
    random.Random(0).shuffle(concepts)
    return concepts


def english_queries() -> list[str]:
    english = (task for task in domains().values() if task.language == "en")
    return [query.description for task in english for query in task.queries]


def index(concepts: list[Concept], out: Path) -> dict[str, float]:
    """The cost of `moe index`, with `fast` as it was trained on 5,000 of WordNet's entries."""

    def train(folder: Path) -> None:
        ReverseDictionary.train(Glossary(wordnet()[-5000:]), folder, "fast", _SETTINGS)

    model = kept(cache_of("wordnet-part", "fast", _SETTINGS), train)
    with TemporaryDirectory() as scratch:
        (source := Path(scratch, "glossary.tsv")).write_bytes(exported([(concepts, "en")], ".tsv"))
        verb = "index", str(source), "--model", str(model), "--out", str(out), "--quiet"
        return {f"indexing, {key}": own for key, own in measure_process("-m", "moe", *verb).items()}


def measure() -> None:
    concepts, queries, results = wordnet(), english_queries(), {}
    for size in SIZES:
        with TemporaryDirectory() as scratch:
            cost = index(concepts[:size], out := Path(scratch, "model"))
            results[f"{size:,}"] = cost | time_model(out, queries, queries[-50:])
    save_results("speed-growth", results)
    rows = [[size, *(f"{value:g}" for value in own.values())] for size, own in results.items()]
    print_table(["Concepts", *next(iter(results.values()))], rows)
