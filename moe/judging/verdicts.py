"""What `judge` returns, and the weights that make one total of the criteria."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any

import regex

from moe.errors import MoeError, check_choice
from moe.judging.criteria import CRITERIA, Mark


@dataclass(frozen=True)
class Verdict:
    term: str  # as it was given
    read_as: str  # the same in the glossary's alphabet
    total: float  # the weighted mean of the scores that apply
    new: bool
    morphemes: list[list[str]]  # of each word
    criteria: dict[str, Mark]


@dataclass(frozen=True)
class Judgement:
    definition: str
    weights: dict[str, float]
    results: list[Verdict]  # the best first

    @classmethod
    def of(cls, definition: str, weights: dict[str, float], verdicts: list[Verdict]) -> Judgement:
        return cls(definition, weights, sorted(verdicts, key=lambda verdict: -verdict.total))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def all_weights(given: Mapping[str, float] | None = None) -> dict[str, float]:
    """Each criterion weighs 1 unless it is given another weight."""
    weights = dict.fromkeys(CRITERIA, 1.0)
    for typed, weight in (given or {}).items():
        name = regex.sub("[ -]", "_", typed.strip().lower())
        check_choice("a criterion", name, CRITERIA)
        if not isinstance(weight, Real) or not 0 <= float(weight) < math.inf:
            raise MoeError(f"the weight of {name} must be a number, 0 or more, not {weight}")
        weights[name] = float(weight)
    if not any(weights.values()):
        raise MoeError("every weight is 0; give one criterion or more a weight")
    return weights


def total(marks: Mapping[str, Mark], weights: Mapping[str, float]) -> float:
    """0 if no criterion that has weight applies."""
    largest = max(weights.values())
    scored = [(weights[n] / largest, m.score) for n, m in marks.items() if m.score is not None]
    whole = sum(weight for weight, _ in scored)
    return round(sum(weight * score for weight, score in scored) / whole, 4) if whole else 0.0
