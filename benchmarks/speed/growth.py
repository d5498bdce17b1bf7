"""How time and memory grow with the glossary: random parts of WordNet, and all of it."""

import random
from functools import partial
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


def measure() -> None:
    """`fast` is trained on other entries, and then indexes each part."""
    concepts = [Concept(own.names, own.senses) for own in read_glossary("wordnet").concepts]
    random.Random(0).shuffle(concepts)
    train = partial(ReverseDictionary.train, config="fast", overrides=_SETTINGS)
    model = kept(
        cache_of("wordnet-part", "fast", _SETTINGS), partial(train, Glossary(concepts[-5000:]))
    )
    english = (task for task in domains().values() if task.language == "en")
    queries, results = [query.description for task in english for query in task.queries], {}
    for size in SIZES:
        with TemporaryDirectory() as scratch:
            source, out = Path(scratch, "glossary.tsv"), Path(scratch, "model")
            source.write_bytes(exported([(concepts[:size], "en")], source.suffix))
            verb = "index", str(source), "--model", str(model), "--out", str(out), "--quiet"
            cost = {
                f"indexing, {key}": own for key, own in measure_process("-m", "moe", *verb).items()
            }
            results[f"{size:,}"] = cost | time_model(out, queries, queries[-50:])
    save_results("speed-growth", results)
    rows = [[size, *(f"{value:g}" for value in own.values())] for size, own in results.items()]
    print_table(["Concepts", *next(iter(results.values()))], rows)
