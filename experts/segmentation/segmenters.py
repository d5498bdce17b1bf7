"""A segmenter for each level: learning them, and their files."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from safetensors.numpy import load_file, save_file

from experts.segmentation.inventory import INVENTORIES, inventory_weights
from experts.segmentation.segmenter import Segmenter
from experts.segmentation.splitter import Split, Weights
from experts.segmentation.unsupervised import discover_splits

Segmenters = dict[str, Segmenter]

LEVELS = ("individual", "combined")
UNSUPERVISED, UNNAMED = "unsupervised", "marked"  # levels that are not known to be either
FILE, _WEIGHTS = "segmenters.json", "segmenters.safetensors"
# A few marked entries in a plain glossary are too little to learn from.
_LEAST_MARKED_SHARE = 0.1


def from_inventory(language: str) -> Segmenters:
    return {
        level: Segmenter("inventory", "inventory", weights=inventory_weights(language, level))
        for level in LEVELS
    }


def learn_segmenters(
    counts: Counter[str],
    splits: Mapping[str, Mapping[str, Split]],
    language: str,
    method: str,
    seed: int,
) -> Segmenters:
    """From a text's marks. With few or none: the language's inventory, else Morfessor."""
    least = max(1, len(counts) * _LEAST_MARKED_SHARE)
    if levels := {level: found for level, found in splits.items() if len(found) >= least}:
        return {level: Segmenter.learn(own, method, seed=seed) for level, own in levels.items()}
    marked = {word: split for found in splits.values() for word, split in found.items()}
    if language in INVENTORIES:
        return {level: own.corrected(marked) for level, own in from_inventory(language).items()}
    # Morfessor's splits are too rough for the neural method to gain anything.
    found = discover_splits(counts, seed) | marked
    return {UNSUPERVISED: Segmenter.learn(found, "linear", "morfessor", seed)}


def serving(level: str, segmenters: Segmenters) -> str | None:
    """The segmenter for a level, if there is one. One of no known level serves either."""
    names = (level, UNNAMED, UNSUPERVISED) if level in LEVELS else (level,)
    return next((name for name in names if name in segmenters), None)


def morphemes(words: Sequence[str], segmenters: Segmenters) -> list[list[str]]:
    """The morphemes of each level, and adjacent ones joined.

    A prefix and a root together often mean what neither does alone.
    """
    pieces: list[dict[str, None]] = [{} for _ in words]
    for segmenter in segmenters.values():
        for own, split in zip(pieces, segmenter.split(words), strict=True):
            own.update(dict.fromkeys([*split, *map("".join, pairwise(split))]))
    return [list(own) for own in pieces]


def save_segmenters(segmenters: Segmenters, folder: Path) -> None:
    stored = {
        level: {
            "method": own.method,
            "source": own.source,
            "examples": own.examples,
            "known": list(own.known.values()),
            "corrections": list(own.corrections.values()),
        }
        for level, own in segmenters.items()
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / FILE).write_text(json.dumps(stored, ensure_ascii=False), "utf-8")
    weights = {
        f"{level}/{k}": v for level, own in segmenters.items() for k, v in own.weights.items()
    }
    save_file(weights, folder / _WEIGHTS)


def load_segmenters(folder: Path) -> Segmenters:
    weights = load_file(folder / _WEIGHTS)
    if not (folder / FILE).exists():
        return _before_format_4(folder, weights)
    return {
        level: Segmenter(
            own["method"],
            own["source"],
            own["examples"],
            _by_word(own["known"]),
            {k.split("/")[1]: v for k, v in weights.items() if k.startswith(f"{level}/")},
            _by_word(own["corrections"]),
        )
        for level, own in json.loads((folder / FILE).read_text("utf-8")).items()
    }


def _before_format_4(folder: Path, weights: Weights) -> Segmenters:
    stored = json.loads((folder / "lexicon.json").read_text("utf-8"))
    return {
        level: Segmenter(
            "linear",
            "morfessor" if level == UNSUPERVISED else "marks",
            stored["examples"][level],
            _by_word(["&".join(split) for split in exceptions.values()]),
            {"margins": weights[level]},
        )
        for level, exceptions in stored["exceptions"].items()
    }


def _by_word(splits: Sequence[str]) -> dict[str, str]:
    return {split.replace("&", ""): split for split in splits}
