"""The ways to merge models, and their settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite

from experts.errors import ExpertError

METHODS = ("linear", "slerp", "task-arithmetic", "ties", "dare-ties")
_OF_CHANGES, _SPARSE = METHODS[2:], METHODS[3:]
_DENSITIES = {"ties": 0.5, "dare-ties": 0.7}


@dataclass(frozen=True)
class Recipe:
    method: str
    weights: tuple[float, ...]  # of each model
    density: float  # the share of each model's changes that is kept
    seed: int = 0

    @classmethod
    def of(
        cls,
        method: str,
        models: int,
        weights: Sequence[float] | None = None,
        density: float | None = None,
        seed: int = 0,
    ) -> Recipe:
        """Checked, and with defaults for what is not given."""
        if method not in METHODS:
            raise ExpertError(f"method cannot be '{method}'; choose from: {', '.join(METHODS)}")
        if models < (1 if method in _OF_CHANGES else 2):
            raise ExpertError(f"too few models for a {method} merge; give two or more")
        if density is not None and method not in _SPARSE:
            raise ExpertError(f"{method} keeps every change; density is for ties and dare-ties")
        if density is not None and not 0 < density <= 1:
            raise ExpertError(f"density must be above 0 and at most 1, not {density:g}")
        if not 0 <= seed < 2**31:
            raise ExpertError(f"the seed must be from 0 to {2**31 - 1:,}, not {seed}")
        # Changes that are unrelated then add up to the size of one. The other methods take a mean.
        weights = (models**-0.5,) * models if weights is None else weights
        if len(weights) != models or not all(map(isfinite, weights)):
            raise ExpertError(f"give {models} weights, a number for each model")
        # Only a plain sum of changes can take one away; the other methods divide by the weights.
        if method != "task-arithmetic" and (min(weights) < 0 or not any(weights)):
            raise ExpertError(f"{method} needs weights of 0 or more, and one above 0")
        return cls(method, tuple(map(float, weights)), density or _DENSITIES.get(method, 1.0), seed)

    @property
    def needs_base(self) -> bool:
        return self.method in _OF_CHANGES
