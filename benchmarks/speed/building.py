"""From a glossary to something that answers: indexing, and training."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.models import trained, training_cost
from benchmarks.peers.sentence_encoder import PEER_COST, encoder_scores
from benchmarks.processes import measure_process
from benchmarks.reporting import CACHE, print_table, save_results
from benchmarks.tasks import descriptions
from moe import ReverseDictionary
from moe.glossary.loading import read_glossary
from moe.mixture.documents import Document


def _report(name: str, costs: dict[str, dict[str, float]]) -> None:
    save_results(f"speed-{name}", costs)
    rows = [[key, *(f"{value:.0f}" for value in own.values())] for key, own in costs.items()]
    print_table([name.capitalize(), "Seconds", "Peak MB"], rows)


def indexing() -> None:
    """Whole processes over the physics dictionary, of which no text is encoded beforehand."""
    task, costs = descriptions(), {}
    documents = [*map(Document.of, task.indexed.concepts)]
    texts = {text for own in documents for text in own.names + own.leads}
    with TemporaryDirectory() as scratch:
        for preset in task.presets:
            blank = ReverseDictionary.load(trained(task, preset))
            blank.index(read_glossary("sample"), start := f"{scratch}/{preset}")
            verb = "index", "physics", "--model", start, "--out", f"{start}-physics", "--quiet"
            costs[f"Morphemoe {preset}"] = measure_process("-m", "moe", *verb)
        (listed := Path(scratch, "texts.json")).write_text(json.dumps(sorted(texts)))
        peer = measure_process("-m", "benchmarks.peers.searchers", "encode", str(listed))
    _report("indexing", costs | {"sentence-transformers": peer})


def training() -> None:
    """As it was timed when the models of the Descriptions table were made."""
    task = descriptions()
    encoder_scores(task, CACHE, fine_tuned=True)
    costs = {f"Morphemoe {own}": training_cost(trained(task, own)) or {} for own in task.presets}
    with TemporaryDirectory() as scratch:
        verb = "train", "physics", "--config", "fast", "--out", scratch + "/model", "--quiet"
        lean = measure_process("-m", "moe", *verb, "--set", "coining.enabled=false")
    peer = json.loads((CACHE / f"{task.trained_on}-fine-tuned" / PEER_COST).read_text())
    _report("training", costs | {"Morphemoe fast, with no generator of terms": lean} | peer)
