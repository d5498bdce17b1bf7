"""The chart of a switch's training: how the load settles, and where each pair's queries go."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

_LONGEST_LABEL, _MOST_LINES, _MOST_WITH_FIGURES = 24, 10, 12


def plot_routing(names: Sequence[str], report: Mapping[str, Any], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    labels, places = [name[:_LONGEST_LABEL] for name in names], range(len(names))
    height = max(4.0, 1.8 + 0.2 * len(names))
    with rc_context({"text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a name in a script that the font lacks
        figure = Figure(figsize=(7 + 1.15 * height, height), layout="constrained")
        curves, load, routes = figure.subplots(1, 3, width_ratios=[3.2, 3, height])

        shares = zip(*report["shares by step"], strict=True)
        lines = [curves.plot(own, lw=1)[0] for own in [*shares][:_MOST_LINES]]
        curves.set(title="Share of each batch", xlabel="step", ylim=(0, 1))
        if lines:
            curves.legend(lines, labels[:_MOST_LINES], frameon=False, ncols=2, fontsize=8)

        for offset, key, colour in ((-0.2, "owned", "#a6adb4"), (0.2, "load", "#1f6fb2")):
            load.barh([place + offset for place in places], report[key], 0.4, color=colour)
        load.legend(["its own", "it runs for"], frameon=False, fontsize=8)
        load.set(title="Balance", xlabel="share of held-out queries", xlim=(0, 1))
        load.set_yticks(places, labels)
        load.invert_yaxis()

        routes.imshow(report["routes"], cmap="Blues", vmin=0, vmax=1, aspect="auto")
        routes.set(title="Routing", xlabel="first choice", ylabel="owner of the query")
        routes.set_xticks(places, labels, rotation=45, ha="right")
        routes.set_yticks(places, labels)
        for row, own in enumerate(report["routes"] if len(names) <= _MOST_WITH_FIGURES else ()):
            for column, share in enumerate(own):
                colour = "white" if share > 0.5 else "black"
                routes.text(column, row, f"{share:.0%}", ha="center", va="center", color=colour)
        for axes in (curves, load):
            axes.spines[["top", "right"]].set_visible(False)
        figure.savefig(path, dpi=100)
