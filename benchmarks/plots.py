"""The charts of accuracy and of calibration."""

from collections.abc import Collection, Mapping
from pathlib import Path

from matplotlib.figure import Figure

from moe.evaluation.metrics import Estimate

_OURS, _PEERS = "#1f6fb2", "#a6adb4"


def plot_accuracy(
    systems: Mapping[str, Mapping[str, Estimate]], ours: Collection[str], title: str, path: Path
) -> None:
    figure = Figure(figsize=(9, 1.3 + 0.36 * len(systems)), layout="constrained")
    names = list(systems)[::-1]
    for axes, rank in zip(figure.subplots(1, 2, sharey=True), (1, 10), strict=True):
        figures = [systems[name][f"acc@{rank}"] for name in names]
        axes.barh(
            names,
            [f.value for f in figures],
            xerr=[[f.value - f.low for f in figures], [f.high - f.value for f in figures]],
            color=[_OURS if name in ours else _PEERS for name in names],
            error_kw={"elinewidth": 1, "ecolor": "#333333"},
        )
        for row, estimate in enumerate(figures):
            axes.text(estimate.high + 0.015, row, f"{estimate.value:.2f}", va="center")
        axes.set(xlim=(0, 1), xlabel=f"accuracy at {rank}, with 95% interval")
        axes.spines[["top", "right"]].set_visible(False)
    figure.suptitle(title)
    figure.savefig(path, dpi=110)


def plot_calibration(curves: Mapping[str, list[list[float]]], title: str, path: Path) -> None:
    figure = Figure(figsize=(4.4, 4.4), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color=_PEERS, linestyle="--", label="calibrated")
    for name, curve in curves.items():
        axes.plot(*zip(*curve, strict=True), marker="o", label=name)
    axes.set(xlim=(0, 1), ylim=(0, 1), title=title)
    axes.set(xlabel="score of the first answer", ylabel="share of first answers that are right")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)
