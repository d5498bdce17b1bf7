"""Systems on the same queries: their table, plot and per-query ranks."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from benchmarks.reporting import share
from benchmarks.tasks import Task
from moe.evaluation.metrics import paired_gain

Ranks = dict[str, list[list[int]]]  # for each system, [seeds, queries]; the first is the baseline

_MEASURES = {"at 1": lambda r: r <= 1, "at 10": lambda r: r <= 10, "MRR": lambda r: 1 / r}


@dataclass(frozen=True)
class Test:
    title: str
    ranks: Ranks
    tuning: NDArray[np.bool_]  # the rows that settings may be tuned on
    reported: NDArray[np.bool_]

    @classmethod
    def of(cls, task: Task, ranks: Ranks) -> Test:
        return cls(task.title, ranks, task.tuning, next(iter(task.reported.values())))

    def figures(self, rows: NDArray[np.bool_]) -> dict[str, dict[str, Any]]:
        """Means over seeds. An interval resamples queries, each with its mean over seeds."""
        found: dict[str, dict[str, Any]] = {name: {} for name in self.ranks}
        for key, measure in _MEASURES.items():
            scores = {n: measure(np.array(own)[:, rows]) for n, own in self.ranks.items()}
            baseline = next(iter(scores.values())).mean(0)
            for name, own in scores.items():
                gain = paired_gain(own.mean(0), baseline)
                found[name][key] = {
                    "mean": round(float(own.mean()), 4),
                    "seeds": own.mean(1).round(4).tolist(),
                    "gain": [round(x, 4) for x in (gain.value, gain.low, gain.high)],
                }
        return found


@dataclass(frozen=True)
class Comparison:
    title: str
    tests: list[Test]

    def results(self) -> dict[str, Any]:
        return {
            test.title: {
                "queries": int(test.reported.sum()),
                "reported": test.figures(test.reported),
                "tuning rows": test.figures(test.tuning),
                "rows not tuned on": test.figures(~test.tuning),
            }
            for test in self.tests
        }

    def table(self) -> list[list[str]]:
        """With its header first."""
        rows = {"": ["System"]} | {name: [name] for name in self.tests[0].ranks}
        for test in self.tests:
            rows[""] += [f"{test.title}: at 1 / at 10 / MRR", "Gain in MRR"]
            for place, (name, own) in enumerate(test.figures(test.reported).items()):
                gain = "{:+.3f} ({:+.3f} to {:+.3f})".format(*own["MRR"]["gain"]).replace("0.", ".")
                means = " / ".join(share(figure["mean"]) for figure in own.values())
                rows[name] += [means, gain if place else ""]
        return [*rows.values()]

    def plot(self, path: Path) -> None:
        baseline, *names = self.tests[0].ranks
        size = 3.2 + 3.1 * len(self.tests), 1.5 + 0.33 * len(names)
        figure = Figure(figsize=size, layout="constrained")
        panels = figure.subplots(1, len(self.tests), sharey=True, squeeze=False)[0]
        for axes, test in zip(panels, self.tests, strict=True):
            found = {name: own["MRR"] for name, own in test.figures(test.reported).items()}
            for row, name in enumerate(names):
                gain, low, high = found[name]["gain"]
                colour = "#1f6fb2" if low > 0 else "#b2457a" if high < 0 else "#777777"
                axes.plot([low, high], [row, row], color=colour)
                axes.plot(gain, row, "o", color=colour)
                seeds = np.subtract(found[name]["seeds"], found[baseline]["seeds"])
                axes.plot(seeds, [row + 0.25] * len(seeds), "|", color="#333333", ms=4)
            axes.axvline(0, color="#333333", linewidth=0.8)
            axes.set_title(test.title, fontsize=10)
            axes.set_yticks(range(len(names)), names)
            axes.set_ylim(len(names) - 0.4, -0.6)
            axes.locator_params("x", nbins=5)
            axes.spines[["top", "right"]].set_visible(False)
        figure.suptitle(self.title)
        figure.supxlabel(f"gain in MRR over '{baseline}'; 95% interval, and each seed", fontsize=9)
        figure.savefig(path, dpi=100)

    def save_ranks(self, path: Path) -> None:
        """A query is known by its row, as its text is not ours to distribute."""
        with path.open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file, lineterminator="\n")
            systems = self.tests[0].ranks.items()
            titles = (f"{name}, seed {seed}" for name, own in systems for seed in range(len(own)))
            table.writerow(["test", "row", "tuning", *titles])
            for test in self.tests:
                for row, ranks in enumerate(np.concatenate([*test.ranks.values()]).T):
                    table.writerow([test.title, row + 1, int(test.tuning[row]), *ranks])
