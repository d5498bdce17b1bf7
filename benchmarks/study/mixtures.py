"""What each of `base`'s experts is worth, and the three ways to fuse them."""

from collections.abc import Callable
from functools import partial

from benchmarks.study.bench import Bench, compared
from benchmarks.study.comparison import Comparison
from router.fusion import FUSIONS


def _with(bench: Bench, settings: dict[str, object]) -> list[int]:
    return bench.routed(*bench.fitted(settings))


def _subsets(bench: Bench, drop: Callable[[str, str], bool], title: str) -> dict[str, list[int]]:
    """The router is fitted again for each."""
    found, names = {"All six": _with(bench, {})}, bench.config.experts
    for name in names:
        dropped: dict[str, object] = {f"experts.{own}": None for own in names if drop(name, own)}
        found[title.format(name)] = _with(bench, dropped)
    return found


def alone() -> Comparison:
    systems = partial(_subsets, drop=str.__ne__, title="{} alone")
    return compared("Each expert alone", "alone", systems)


def without() -> Comparison:
    systems = partial(_subsets, drop=str.__eq__, title="without {}")
    return compared("The mixture without each expert", "without", systems)


def fusions() -> Comparison:
    def systems(bench: Bench) -> dict[str, list[int]]:
        return {name: _with(bench, {"router.fusion": name}) for name in FUSIONS}

    return compared("Fusions", "fusions", systems)
