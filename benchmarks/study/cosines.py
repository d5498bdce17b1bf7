"""The cosine of a definition and a term: the scale for exactness, and native terms' lead."""

import csv
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.stats import bootstrap
from torch import Tensor

from benchmarks.reporting import DATA, share
from benchmarks.study.experts import language_model
from benchmarks.study.runs import SEEDS, small_experts, unseen
from moe import ReverseDictionary
from moe.judging.meaning import Meaning
from moe.mixture.documents import Document
from moe.mixture.quantizing import pretrained_encoders

Samples = dict[str, NDArray[np.float32]]  # each is [seeds, pairs]
Embed = Callable[[Sequence[str]], Tensor]

_PERCENTILES = (5, 25, 50, 75, 95)


def _exactness() -> list[Embed]:
    """As `moe judge` takes it, for each seed of `base`'s small experts."""
    models = (ReverseDictionary.load(small_experts(unseen(), seed)) for seed in SEEDS)
    return [Meaning(model.mixture).vectors for model in models]


def scale(embed: Embed) -> Samples:
    task = unseen()
    terms = [concept.term for concept in task.indexed.concepts]
    cosines = embed([query.description for query in task.queries]) @ embed(terms).T
    rows, right = torch.arange(len(cosines)), torch.tensor([own[0] for own in task.answers()])
    shifts = torch.from_numpy(np.random.default_rng(0).integers(1, len(terms), len(rows)))
    found = {
        "Its own term, never seen": cosines[rows, right],
        "A random term": cosines[rows, (right + shifts) % len(terms)],
        "The nearest wrong term": cosines.scatter(1, right[:, None], -1).amax(1),
    }
    seen = [own for own in map(Document.of, task.training.concepts) if own.senses]
    known = embed([own.senses[0][0] for own in seen]) * embed([own.names[0] for own in seen])
    return {"Its own term, trained on": known.sum(1).numpy()} | {
        name: own.numpy() for name, own in found.items()
    }


def by_origin(embed: Embed) -> Samples:
    """Of held-out terms of one word, whose origins are model-labelled."""
    with (DATA / "origins.tsv").open(encoding="utf-8") as file:
        origins = {row["term"]: row["origin"] for row in csv.DictReader(file, delimiter="\t")}
    asked = [query for query in unseen().queries if query.term in origins]
    cosines = (embed([q.description for q in asked]) * embed([q.term for q in asked])).sum(1)
    labels = np.array([origins[query.term] for query in asked])
    return {name: cosines.numpy()[labels == name] for name in ("native", "international")}


def _over(embeds: Sequence[Embed], measure: Callable[[Embed], Samples]) -> Samples:
    found = [*map(measure, embeds)]
    return {name: np.stack([own[name] for own in found]) for name in found[0]}


def _difference(samples: Samples) -> dict[str, Any]:
    means = [own.mean(0).astype(float) for own in samples.values()]
    low, high = bootstrap(means, lambda a, b: a.mean() - b.mean(), rng=0).confidence_interval
    return {name: round(own.mean(), 3) for name, own in zip(samples, means, strict=True)} | {
        "terms": [*map(len, means)],
        "difference": np.round([means[0].mean() - means[1].mean(), low, high], 3).tolist(),
    }


def measure(folder: Path) -> tuple[dict[str, Any], list[list[list[str]]]]:
    """Results and tables. The plot and each pair's cosine go to `folder`."""
    exactness = _exactness()
    tuned = pretrained_encoders(ReverseDictionary.load(language_model()).mixture)["pretrained"]
    encoders: dict[str, Sequence[Embed]] = {
        "Exactness": exactness,
        "MiniLM with LoRA": [tuned.embed],
        "MiniLM as published": [tuned.untuned().eval().embed],
    }
    pairs = _over(exactness, scale)
    origins = {name: _over(own, by_origin) for name, own in encoders.items()}
    percentiles = {name: np.percentile(own, _PERCENTILES).tolist() for name, own in pairs.items()}
    leads = {name: _difference(own) for name, own in origins.items()}
    _plot(pairs, origins["Exactness"], folder / "cosines.png")
    with (folder / "cosines.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["pair", "row", *(f"seed {seed}" for seed in SEEDS)])
        for name, own in (pairs | origins["Exactness"]).items():
            table.writerows([name, i, *map(share, row)] for i, row in enumerate(own.T, 1))

    first = [["A definition and", *(f"{p}%" for p in _PERCENTILES)]]
    first += [[name, *(f"{x:.2f}" for x in own)] for name, own in percentiles.items()]
    second = [["Mean cosine by", "Native", "International", "Difference"]]
    for name, lead in leads.items():
        gap = "{:+.3f} ({:+.3f} to {:+.3f})".format(*lead["difference"]).replace("0.", ".")
        second.append([name, share(lead["native"]), share(lead["international"]), gap])
    return {"percentiles": percentiles, "by origin": leads}, [first, second]


def _plot(pairs: Samples, origins: Samples, path: Path) -> None:
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    panels = figure.subplots(1, 2, sharex=True)
    for axes, samples, bins in zip(panels, (pairs, origins), (50, 15), strict=True):
        for name, own in samples.items():
            axes.hist(own.ravel(), bins, (-0.3, 1), True, label=name, histtype="step", lw=1.6)
        axes.set(xlabel="cosine of a definition and a term", yticks=[])
        axes.legend(frameon=False, fontsize=9)
        axes.spines[["top", "right", "left"]].set_visible(False)
    panels[0].set_title("True and false pairs")
    panels[1].set_title("Unseen terms of one word, by origin")
    figure.savefig(path, dpi=100)
