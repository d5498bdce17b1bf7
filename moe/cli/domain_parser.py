"""Options for several domains: continuing a model, routed pairs and merging."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

from experts.merging.recipe import METHODS


def _numbers(text: str) -> list[float]:
    try:
        return [*map(float, text.split(","))]
    except ValueError:
        raise ArgumentTypeError(f"expected numbers such as 0.7,0.3, not '{text}'") from None


def add_domain_verbs(verb: Callable[[str, str], ArgumentParser], train: ArgumentParser) -> None:
    group = train.add_argument_group("several domains")
    group.add_argument(
        "--from", dest="parent", type=Path, metavar="MODEL", help="continue it, or add pairs to it"
    )
    group.add_argument("--route-by", choices=("glossary", "subject"), help="a pair for each")
    group.add_argument("--pair", metavar="NAME", help="all the glossaries are this one pair's")

    route = verb("route", "join trained models as the pairs of one")
    merge = verb("merge", "merge models that have one parent into one of their size")
    for command in (route, merge):
        command.add_argument("models", nargs="+", type=Path, metavar="MODEL")
        command.add_argument("--out", type=Path, required=True, metavar="DIR", help="new folder")
        command.add_argument("--overwrite", action="store_true", help="replace a model at --out")
    route.add_argument(
        "--pair", action="append", default=[], metavar="NAME", help="keep only the pairs so named"
    )
    route.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="such as switch.top_k=1"
    )
    merge.add_argument(
        "--method", required=True, type=lambda name: name.lower().replace("_", "-"), choices=METHODS
    )
    merge.add_argument("--base", type=Path, metavar="MODEL", help="the parent, for the last three")
    merge.add_argument(
        "--weights", nargs="+", type=_numbers, metavar="W", help="one for each model"
    )
    merge.add_argument(
        "--density", type=float, metavar="SHARE", help="of changes that ties and dare-ties keep"
    )
    merge.add_argument("--seed", type=int, default=0, help="for dare-ties (0)")
