"""The charts of accuracy, calibration and memory."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from moe.evaluation.metrics import Estimate

_OURS, _PEERS = "#1f6fb2", "#a6adb4"
_LEVELS = {"q8": "#1f6fb2", "q6": "#2a9d6f", "q5": "#e08a1e", "q4": "#b2457a"}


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


def plot_memory(
    panels: Mapping[str, Mapping[str, Sequence[Mapping[str, Any]]]], path: Path
) -> None:
    """Each panel maps a level to its points. A hollow point did not run all of its tokens."""
    figure = Figure(figsize=(12, 7.4), layout="constrained")
    grid = figure.subplots(2, len(panels) // 2, sharex=True, sharey=True)
    for axes, (title, lines) in zip(grid.flat, panels.items(), strict=True):
        for level, points in lines.items():
            colour = _LEVELS.get(level, "#555555")
            ran = [point for point in points if point["really ran"]]
            for own, style, face in ((points, ":", "white"), (ran, "-", colour)):
                pairs = [(point["tokens"], point["growth MB"]) for point in own]
                axes.plot(*zip(*pairs, strict=True), f"o{style}", color=colour, mfc=face, ms=4.5)
            axes.lines[-1].set_label(level)
        axes.set_title(title, fontsize=11)
        axes.set_xticks([1024, 8192, 16384, 32768], ["1,024", "8,192", "16,384", "32,768"])
        axes.grid(axis="y", alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, ncols=3, loc="upper left", fontsize=9)
    grid[0, 0].set_ylim(0, grid[0, 0].get_ylim()[1] * 1.1)
    figure.supxlabel("tokens; at a hollow point the cache was filled directly", fontsize=11)
    figure.supylabel("peak memory over the program's idle size, MB", fontsize=11)
    figure.savefig(path, dpi=100)


def plot_frontier(points: Mapping[str, tuple[float, Sequence[float]]], path: Path) -> None:
    """Each system's milliseconds, and its accuracy with the ends of its interval."""
    figure = Figure(figsize=(7.5, 3.9), layout="constrained")
    axes = figure.subplots()
    for name, (time, (value, low, high)) in points.items():
        colour, left = (_OURS if "Morphemoe" in name else "#6b737b"), name.endswith("fast")
        axes.errorbar(time, value, [[value - low], [high - value]], fmt="o", color=colour, lw=0.8)
        side = {"xytext": (-8 if left else 8, 0), "ha": "right" if left else "left", "va": "center"}
        axes.annotate(name, (time, value), textcoords="offset points", color=colour, **side)  # type: ignore[arg-type]
    axes.set(xscale="log", xlabel="one query, ms", ylabel="right term among the first 10")
    axes.set_xlim(right=7 * max(time for time, _ in points.values()))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_title("503 descriptions, 5,022 physics concepts, two CPU cores", fontsize=10)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)
