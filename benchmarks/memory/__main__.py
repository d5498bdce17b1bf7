"""Memory against tokens, beside llama.cpp: python -m benchmarks.memory [--device cuda]"""

import argparse
from typing import Any

import numpy as np

from benchmarks.memory import subjects
from benchmarks.memory.paper import table_2
from benchmarks.memory.point import REALLY_RUN, SYSTEMS
from benchmarks.memory.series import LLAMA_CPP, Point, Series, level_of
from benchmarks.peers import llama_cpp
from benchmarks.plots import plot_memory
from benchmarks.reporting import RESULTS, print_table, save_results
from experts.context.estimate import Estimator
from moe.config import load_config
from moe.evaluation.memory import TOKENS
from moe.training.tracking import tracked

_UNDER_CACHES = "q5"  # the weights beside which the levels of the cache are compared
_CACHES = ("float16", "q8", "q4")
_TITLES = {"expert": "One expert", "pair": "A pair", "mixture": "Two pairs, two experts routed"}


def panels(device: str) -> dict[str, dict[str, Series]]:
    def by_weights(system: str, device: str) -> dict[str, Series]:
        return {level: Series(system, level, device=device) for level in llama_cpp.WEIGHTS}

    def by_cache(system: str, device: str) -> dict[str, Series]:
        return {level: Series(system, _UNDER_CACHES, level, device) for level in _CACHES}

    return {f"{_TITLES[system]}, by weights": by_weights(system, device) for system in SYSTEMS} | {
        "llama.cpp, by weights": by_weights(LLAMA_CPP, "cpu"),
        "One q5 expert, by KV cache": by_cache("expert", device),
        "llama.cpp at Q5_0, by KV cache": by_cache(LLAMA_CPP, "cpu"),
    }


def fit(points: list[Point]) -> dict[str, float]:
    """A straight line through the points that really ran."""
    tokens, growth = np.array([(p["tokens"], p["growth MB"]) for p in points if p["really ran"]]).T
    slope, intercept = np.polyfit(tokens, growth, 1)
    explained = np.corrcoef(tokens, growth)[0, 1] ** 2
    figures = {"intercept MB": round(intercept, 1), "bytes a token": round(slope * 1e6)}
    return figures | {"R2": round(explained, 4)}


def summary(series: Series, points: list[Point], estimator: Estimator) -> dict[str, Any]:
    """Also gives each point of one expert its estimate."""
    found: dict[str, Any] = {**vars(series), **fit(points)}
    if series.system == LLAMA_CPP:
        size, count = llama_cpp.weights(subjects.gguf(series.weights))
        found["bits a weight"] = round(8 * size / count, 2)
    elif series.system == "expert":
        found["bits a weight"] = round(8e6 * points[0]["weights MB"] / estimator.parameters, 2)
        for point in points:
            parts = estimator.memory(
                level_of(series.weights), point["tokens"], level_of(series.cache)
            )
            point["estimate MB"] = round(sum(parts) / 1e6, 1)
        errors = [point["estimate MB"] / point["growth MB"] - 1 for point in points]
        found["worst estimate"] = round(max(errors, key=abs), 3)
    return found


def print_series(measured: dict[Series, list[Point]], summaries: list[dict[str, Any]]) -> None:
    sizes, parts = [], []
    for (series, points), line in zip(measured.items(), summaries, strict=True):
        name = [series.system, series.weights, series.cache]
        growth = [f"{point['growth MB']:,.0f}" for point in points]
        fitted = [f"{line['intercept MB']:,.0f}", f"{line['bytes a token']:,}", f"{line['R2']:.4f}"]
        sizes.append(name + growth + fitted)
        first, last = points[0], points[TOKENS.index(REALLY_RUN)]
        split = [f"{last[f'{part} MB']:,.0f}" for part in ("weights", "cache", "rest")]
        speeds = [
            f"{first[key]:.0f} / {last[key]:.0f}" for key in ("prefill tokens/s", "single tokens/s")
        ]
        parts.append([*name, str(line.get("bits a weight", "")), *split, *speeds])
    header = ["System", "Weights", "Cache"]
    lengths = [f"{n:,}{'' if n <= REALLY_RUN else '†'}" for n in TOKENS]
    print_table([*header, *lengths, "Intercept", "Bytes a token", "R²"], sizes)
    columns = ["Bits a weight", "Weights, MB", "Cache, MB", "Rest, MB", "Prefill", "One by one"]
    print_table(header + columns, parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    device = parser.parse_args().device
    layout = panels(device)
    measured = {series: series.points() for own in layout.values() for series in own.values()}
    estimator = Estimator(str(subjects.backbone()))
    summaries = [summary(series, points, estimator) for series, points in measured.items()]
    rows = [point for points in measured.values() for point in points]
    paper = table_2()

    name = "memory" if device == "cpu" else f"memory-{device}"
    subject = {"backbone": subjects.backbone_name(), "llama.cpp": llama_cpp.version()}
    save_results(name, subject | {"series": summaries, "table 2": paper, "points": rows})
    lines = {title: {k: measured[s] for k, s in own.items()} for title, own in layout.items()}
    plot_memory(lines, RESULTS / f"{name}.png")
    with tracked(load_config("causal", {"tracking.name": name}), "benchmarks", True) as tracker:
        tracker.log_table("memory", rows)
        tracker.log_table("memory fits", summaries)

    print_series(measured, summaries)
    cells = [
        [level, *(f"{cell['estimate GB']:.2f} / {cell['paper GB']:.2f}" for cell in own)]
        for level, own in paper.items()
    ]
    print_table(["Estimate / paper, GB", *(f"{tokens:,}" for tokens in TOKENS)], cells)
    errors = [c["estimate GB"] / c["paper GB"] - 1 for own in paper.values() for c in own]
    print(f"Estimates against Table 2: {min(errors):+.1%} to {max(errors):+.1%}")
    errors = [row["estimate MB"] / row["growth MB"] - 1 for row in rows if "estimate MB" in row]
    print(f"Against one expert's {len(errors)} points: {min(errors):+.1%} to {max(errors):+.1%}")


if __name__ == "__main__":
    main()
