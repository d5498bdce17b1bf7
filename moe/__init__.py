"""Morphemoe, a reverse dictionary: describe a concept and get its term."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from moe.errors import MoeError

if TYPE_CHECKING:
    from moe.dictionary import ReverseDictionary
    from moe.evaluation.queries import Labelled
    from moe.glossary.columns import Layout
    from moe.glossary.editing import Edit
    from moe.mixture.filters import Filters
    from moe.reporting.page import write_report
    from moe.subwords.segmenting import MorphemeSegmenter
    from moe.subwords.vectors import WordVectors
    from moe.subwords.vocabulary import SubwordVocabulary

__all__ = [
    "Edit",
    "Filters",
    "Labelled",
    "Layout",
    "MoeError",
    "MorphemeSegmenter",
    "ReverseDictionary",
    "SubwordVocabulary",
    "WordVectors",
    "write_report",
]

# Imported on first use, so that `moe --help` starts at once.
_HOMES = {
    "ReverseDictionary": "moe.dictionary",
    "Edit": "moe.glossary.editing",
    "Filters": "moe.mixture.filters",
    "Layout": "moe.glossary.columns",
    "Labelled": "moe.evaluation.queries",
    "MorphemeSegmenter": "moe.subwords.segmenting",
    "SubwordVocabulary": "moe.subwords.vocabulary",
    "WordVectors": "moe.subwords.vectors",
    "write_report": "moe.reporting.page",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'moe' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)
