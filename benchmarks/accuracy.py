"""Accuracy tables, with their peers: python -m benchmarks.accuracy TASK..."""

import argparse
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.models import searching, trained, training_cost
from benchmarks.peers.fields import tuned_sum
from benchmarks.peers.lexical import bm25, character_tfidf, word_frequency
from benchmarks.peers.sentence_encoder import encoder_scores
from benchmarks.plots import plot_accuracy
from benchmarks.reporting import CACHE, RESULTS, print_table, save_results, share
from benchmarks.tasks import TASKS, Task
from moe.evaluation.metrics import Estimate, paired_gain, ranks, summarise

Ranks = dict[str, NDArray[np.int64]]


def peer_ranks(task: Task) -> Ranks:
    lexical, published = bm25(task), encoder_scores(task, CACHE, fine_tuned=False)
    peers = {
        "BM25 on lemmas": lexical,
        "Character TF-IDF": character_tfidf(task),
        "MiniLM as published": published,
    }
    if task.language == "en":
        peers["MiniLM + BM25"] = published + lexical
        peers["MiniLM + BM25 + word frequency"] = [*published, *lexical, word_frequency(task)]
    else:
        peers["MiniLM fine-tuned"] = encoder_scores(task, CACHE, fine_tuned=True)
        peers["MiniLM fine-tuned + BM25"] = peers["MiniLM fine-tuned"] + lexical
    return {name: ranks(tuned_sum(own, task), task.answers()) for name, own in peers.items()}


def our_ranks(task: Task) -> tuple[Ranks, Ranks]:
    """Each preset's mixture, and each expert of `base` alone."""
    mixtures, alone = {}, {}
    for preset in task.presets:
        model = searching(task, preset)
        mixtures[f"Morphemoe {preset}"] = np.array(model.evaluate(task.queries).ranks)
        for name in model.mixture.experts if preset == "base" else ():
            alone[f"base, {name} alone"] = np.array(model.evaluate(task.queries, [name]).ranks)
    return mixtures, alone


def lead(ours: NDArray[np.int64], theirs: NDArray[np.int64], rank: int) -> Estimate:
    """The gain in accuracy, with a paired bootstrap interval."""
    return paired_gain(ours <= rank, theirs <= rank)


def _interval(figure: Estimate) -> str:
    return f"{share(figure.value)} ({share(figure.low)}–{share(figure.high)})"


def measure(task: Task) -> None:
    ours, alone = our_ranks(task)
    peers = peer_ranks(task)
    found = peers | ours | alone
    figures = {
        subset: {name: summarise(own[rows]) for name, own in found.items()}
        for subset, rows in task.reported.items()
    }
    (first, rows), *others = task.reported.items()
    best = max(peers, key=lambda name: figures[first][name]["mrr"].value)
    leads = {
        f"{name} over {best}, acc@{rank}": lead(own[rows], peers[best][rows], rank)
        for name, own in ours.items()
        for rank in (1, 10)
    }
    costs = {preset: training_cost(trained(task, preset)) for preset in task.presets}

    results: dict[str, Any] = {
        "queries": {subset: int(use.sum()) for subset, use in task.reported.items()},
        "candidates": len(task.indexed.concepts),
        "training": costs,
        "leads": {name: asdict(gain) for name, gain in leads.items()},
    }
    for subset, systems in figures.items():
        results[subset] = {
            name: {metric: [round(x, 4) for x in asdict(f).values()] for metric, f in own.items()}
            for name, own in systems.items()
        }
    save_results(task.name, results)
    title = f"{task.title}: {rows.sum()} queries, {len(task.indexed.concepts):,} concepts"
    shown = {name: figures[first][name] for name in peers | ours}
    plot_accuracy(shown, ours, title, RESULTS / f"{task.name}.png")

    print_table(
        ["System", "At 1", "At 10", "At 100", "MRR", "Median rank"]
        + [f"{subset.capitalize()}, at 1 / 10" for subset, _ in others],
        [
            [name, _interval(own["acc@1"]), _interval(own["acc@10"]), share(own["acc@100"].value)]
            + [share(own["mrr"].value), f"{own['median rank'].value:g}"]
            + [
                " / ".join(share(figures[subset][name][m].value) for m in ("acc@1", "acc@10"))
                for subset, _ in others
            ]
            for name, own in figures[first].items()
        ],
    )
    for name, gain in leads.items():
        print(f"{name}: {gain.value:+.3f} ({gain.low:+.3f} to {gain.high:+.3f})")
    print("Training:", costs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="+", choices=TASKS)
    for name in parser.parse_args().tasks:
        measure(TASKS[name]())


if __name__ == "__main__":
    main()
