"""A trained mixture: its experts, their router, and the scores that pass between them."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from experts.expert import Expert
from experts.lexicon import Lexicon
from experts.matching.sparse import Arrays
from moe.config import Config
from moe.errors import MoeError
from moe.mixture.gate_tokens import VOCABULARY
from router.router import Router


@dataclass(frozen=True)
class Thresholds:
    """The least evidence for a match. Training and indexing derive their own where they can."""

    native: float = 0.2
    foreign: float = 0.2  # for a query in another language, which fewer experts read
    overlap: float = 0.0  # in spelling with some definition, for a native query


@dataclass
class Mixture:
    """Everything that is learned. It can index any glossary."""

    config: Config
    lexicon: Lexicon
    experts: dict[str, Expert]
    gate_tokens: dict[str, int]
    router: Router
    thresholds: Thresholds = Thresholds()
    report: dict[str, Any] = field(default_factory=dict)  # what training saw and measured
    generator: Arrays | None = None  # of terms, as it is stored; opened only for coining

    def check_experts(self, only: Collection[str] | None) -> None:
        check_experts(only, self.experts)

    def own_experts(self, only: Collection[str] | None) -> list[str] | None:
        """Those of them that it has."""
        return None if only is None else [name for name in only if name in self.experts]


@dataclass(frozen=True)
class Index:
    shared: Arrays  # each field's `starts`, the concepts' popularity and names, and which are bare
    experts: dict[str, Arrays]


def check_experts(only: Collection[str] | None, experts: Collection[str]) -> None:
    if only is not None and (not only or set(only) - set(experts)):
        raise MoeError(f"choose experts from: {', '.join(experts)}")


class Slot(NamedTuple):
    """One input of the router: an expert's channel, for concepts of one kind or of both."""

    expert: str
    channel: str
    weight: float
    bare: bool | None


def slots(config: Config) -> list[Slot]:
    found = []
    for name, own in config.experts.items():
        kind = None if own.bare is None else False
        found += [Slot(name, channel, weight, kind) for channel, weight in own.channels.items()]
        found += [Slot(name, channel, weight, True) for channel, weight in (own.bare or {}).items()]
    return found


def new_router(config: Config) -> Router:
    from router.starting import starting_router

    weights = [[s.weight for s in slots(config) if s.expert == name] for name in config.experts]
    return starting_router(config.router, VOCABULARY, weights)
