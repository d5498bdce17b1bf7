"""A report's charts, each as the data URI of an image."""

import base64
import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from matplotlib import colormaps, rc_context
from matplotlib.figure import Figure

from moe.evaluation.memory import MemoryEstimate

_COLOURS = (*colormaps["tab20"].colors[::2], *colormaps["tab20"].colors[1::2])  # type: ignore[attr-defined]
_TITLES = {"pairs_a_second": "pairs a second", "memory_mb": "memory, MB"}


def colour(place: int) -> str:
    return "#" + bytes(round(255 * part) for part in _COLOURS[place % len(_COLOURS)]).hex()


@contextmanager
def _panels(count: int, width: float, uris: list[str]) -> Iterator[Any]:
    style: Any = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
    with rc_context(style | {"font.size": 9}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure(figsize=(width * count, 2.4), layout="constrained")
        yield figure.subplots(1, count, squeeze=False)[0]
        figure.savefig(image := io.BytesIO(), format="svg", metadata={"Date": None})
    uris.append("data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode())


def curves(runs: Mapping[int, Mapping[str, Sequence[float]]]) -> str:
    """One stage's figures, with a line for each run, by its place in the report."""
    keys = [*{key: 0 for own in runs.values() for key in own if not key.startswith("share_")}][1:]
    with _panels(len(keys), 2.7, uris := list[str]()) as panels:
        for axes, key in zip(panels, keys, strict=True):
            for place, own in runs.items():
                if key in own:
                    mark = "o" if len(own["step"]) == 1 else ""
                    axes.plot(own["step"], own[key], color=colour(place), lw=1.2, marker=mark)
            axes.set(title=_TITLES.get(key, key.replace("_", " ")), xlabel="step")
            if key in _TITLES:
                axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
    return uris[0]


def gates(router: Mapping[str, Sequence[float]], final: Mapping[str, float]) -> str:
    """Each expert's share while the router trained, and on the report's queries."""
    with _panels(2, 4.2, uris := list[str]()) as (course, bars):
        for place, (name, share) in enumerate(final.items()):
            if steps := router.get(f"share_{name}"):
                course.plot(router["step"], steps, color=colour(place), lw=1.2)
            bars.bar_label(bars.barh(name, share, color=colour(place)), fmt="%.2f", padding=3)
        course.set(title="while the router trained", xlabel="step", ylabel="mean share")
        course.set_ylim(0)
        bars.set(title="on the queries", xlabel="mean share")
        bars.margins(x=0.15)
        bars.locator_params(axis="x", nbins=5)
        bars.invert_yaxis()
    return uris[0]


def memory(estimate: MemoryEstimate) -> str:
    with _panels(1, 5.5, uris := list[str]()) as (axes,):
        for level, own in estimate.levels.items():
            axes.plot(estimate.tokens, [total / 1e6 for total in own.totals], label=level)
        axes.set(xlabel="tokens in a text", ylabel="MB, estimated")
        axes.set_ylim(0)
        axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    return uris[0]
