"""VOLT's curves, and the map of words by affix."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from experts.vocabularies.volt import Search

_CHOSEN = "#e08a1e"


def plot_search(search: Search) -> Figure:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    sizes = [step.size for step in search.steps]
    curves = {
        "entropy, nats a letter": [step.entropy for step in search.steps],
        "marginal utility: fall in entropy\nfor 1,000 tokens more": [
            np.nan if step.utility is None else 1000 * step.utility for step in search.steps
        ],
    }
    for axes, (label, values) in zip(
        figure.subplots(1, 2, sharex=True), curves.items(), strict=True
    ):
        axes.plot(sizes, values, marker="o", markersize=3.5)
        axes.axvline(search.best.size, color=_CHOSEN, linestyle="--")
        axes.set(xlabel="tokens in the vocabulary", ylabel=label)
        axes.spines[["top", "right"]].set_visible(False)
    figure.suptitle(f"VOLT chooses {search.best.size:,} tokens")
    return figure


def plot_affixes(groups: Mapping[str, NDArray[np.float32]]) -> Figure:
    """t-SNE of the vectors of all groups, with a colour for each."""
    from sklearn.manifold import TSNE

    vectors = np.concatenate(list(groups.values()))
    method = TSNE(perplexity=min(30, (len(vectors) - 1) / 3), metric="cosine", random_state=0)
    ends = np.cumsum([len(own) for own in groups.values()])
    figure = Figure(figsize=(7.5, 6), layout="constrained")
    axes = figure.subplots()
    for i, (affix, points) in enumerate(
        zip(groups, np.split(method.fit_transform(vectors), ends[:-1]), strict=True)
    ):
        label = f"{affix} ({len(points)})"
        axes.scatter(
            points[:, 0],
            points[:, 1],
            16,
            marker="o^s"[i % 3],
            label=label,
            alpha=0.8,
            linewidths=0,
        )
    axes.set_axis_off()
    axes.set_title("Words by affix (t-SNE)")
    figure.legend(loc="outside right center", frameon=False, markerscale=1.8)
    return figure
