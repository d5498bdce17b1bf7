"""What each of `base`'s experts is worth, and the three ways to fuse them."""

import torch

from benchmarks.study.bench import Bench, compared
from benchmarks.study.comparison import Comparison
from router.fusion import FUSIONS


def _with(bench: Bench, settings: dict[str, object]) -> list[int]:
    return bench.routed(*bench.fitted(settings))


def alone() -> Comparison:
    """As `--experts NAME` answers: with all its own channels, and no prior."""

    def systems(bench: Bench) -> dict[str, list[int]]:
        (router, columns), names = bench.fitted(), bench.config.experts

        def by(gates: torch.Tensor) -> list[int]:
            return bench.ranks(lambda _, channels: router.fusion(channels, gates[None]).sum(1))

        found = zip(names, map(by, torch.eye(len(names))), strict=True)
        return {"All six": bench.routed(router, columns)} | {f"{n} alone": own for n, own in found}

    return compared("Each expert alone", "alone", systems)


def without() -> Comparison:
    """The router is fitted again for each."""

    def systems(bench: Bench) -> dict[str, list[int]]:
        found = {f"without {n}": _with(bench, {f"experts.{n}": None}) for n in bench.config.experts}
        return {"All six": _with(bench, {})} | found

    return compared("The mixture without each expert", "without", systems)


def fusions() -> Comparison:
    def systems(bench: Bench) -> dict[str, list[int]]:
        return {name: _with(bench, {"router.fusion": name}) for name in FUSIONS}

    return compared("Fusions", "fusions", systems)
