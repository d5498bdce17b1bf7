"""Morphemoe, a reverse dictionary: describe a concept and get its term."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from moe.errors import MoeError

if TYPE_CHECKING:
    from moe.dictionary import ReverseDictionary
    from moe.evaluation.queries import Labelled

__all__ = ["Labelled", "MoeError", "ReverseDictionary"]

# Imported on first use, so that `moe --help` starts at once.
_HOMES = {"ReverseDictionary": "moe.dictionary", "Labelled": "moe.evaluation.queries"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'moe' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)
