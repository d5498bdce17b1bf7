"""Segmentation by rule: the cheapest way to build a word from an inventory of morphemes."""

import math
from bisect import insort
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from experts.segmentation.splitter import Alternatives, Split, Weights

INVENTORIES = {"uk": Path(__file__).with_name("ukrainian.yaml")}

Analysis = tuple[float, tuple[tuple[str, str], ...]]  # its cost; each morph with its class

_STICKY, _VOWELS = ("ь", "'"), frozenset("аеєиіїоуюя")
_SHORTEST_UNKNOWN, _SOFT_END = 3, 2.0  # letters; the cost of a root that ends in a vowel
_CONSIDERED = 32  # analyses, over which the probabilities add up to 1
_CACHED_ENDS = 1 << 18


class Inventory:
    def __init__(self, classes: dict[str, dict[str, Any]]) -> None:
        self.classes = classes
        # For each class, the morphs that may follow it, with their own classes and costs.
        self._following: dict[str, dict[str, list[tuple[str, float]]]] = {}
        for name, own in classes.items():
            found = self._following.setdefault(name, {})
            for after, cost in own["then"].items():
                for morph in dict.fromkeys(classes.get(after, {}).get("morphs", "").split()):
                    found.setdefault(morph, []).append(
                        (after, cost + classes[after].get("cost", 0))
                    )
        self._longest = {
            name: max(map(len, own), default=0) for name, own in self._following.items()
        }
        self.analyse = lru_cache(_CACHED_ENDS)(self._analyse)

    def _analyse(self, rest: str, state: str, top: int) -> list[Analysis]:
        """The cheapest readings of a word's end. Words share their ends, so these are cached."""
        then, following = self.classes[state]["then"], self._following[state]
        if not rest:
            return [(then["end"], ())] if "end" in then else []
        steps = [
            (size + (rest[size : size + 1] in _STICKY), after, cost)
            for size in range(min(len(rest), self._longest[state]), 0, -1)
            for after, cost in following.get(rest[:size], ())
        ]
        if "root" in then and rest[0] not in _STICKY:
            unknown = self.classes["root"]["unknown"]
            vowel = next((i for i, letter in enumerate(rest) if letter in _VOWELS), len(rest))
            for size in range(max(_SHORTEST_UNKNOWN, vowel + 1), len(rest) + 1):
                cost = then["root"] + unknown["word"] + unknown["letter"] * size
                steps.append((size, "root", cost + _SOFT_END * (rest[size - 1] in _VOWELS)))
        found: list[Analysis] = []
        for size, after, cost in steps:
            if len(found) == top and cost > found[-1][0]:  # no cost is negative
                continue
            for further, morphs in self.analyse(rest[size:], after, top):
                if len(found) < top or cost + further <= found[-1][0]:
                    insort(found, (cost + further, ((rest[:size], after), *morphs)))
                    del found[top:]
        return found


def inventory_weights(language: str, level: str) -> Weights:
    """A segmenter keeps its own copy, so that a saved model's pieces never change under it."""
    text = np.fromfile(INVENTORIES[language], np.uint8)
    return {"inventory": text, "combined": np.array([level == "combined"])}


class InventorySplitter:
    """A word that the inventory cannot build, such as one in another script, stays whole."""

    def __init__(self, weights: Weights, known: Mapping[str, str]) -> None:
        self.inventory = _inventory(weights["inventory"].tobytes())
        classes = self.inventory.classes if weights["combined"].all() else {}
        self._joined = {(a, b) for b, own in classes.items() for a in own.get("joins", ())}

    def split(self, words: Sequence[str]) -> list[Split]:
        return [self._splits(word, 1)[0][0] for word in words]

    def alternatives(self, words: Sequence[str], top: int) -> list[Alternatives]:
        """A split has the weight of its cheapest analysis."""
        found = []
        for word in words:
            costs: dict[Split, float] = {}
            for split, cost in self._splits(word, max(top, _CONSIDERED)):
                costs.setdefault(split, cost)
            total = sum(math.exp(-cost) for cost in costs.values())
            found.append([(split, math.exp(-cost) / total) for split, cost in costs.items()][:top])
        return found

    def _splits(self, word: str, top: int) -> list[tuple[Split, float]]:
        found = []
        for cost, morphs in self.inventory.analyse(word, "start", top):
            pieces: list[str] = []
            previous = "start"
            for morph, kind in morphs:
                if (previous, kind) in self._joined:
                    morph = pieces.pop() + morph
                pieces.append(morph)
                previous = kind
            found.append((tuple(pieces), cost))
        return found or [((word,), 0.0)]


@cache
def _inventory(text: bytes) -> Inventory:
    return Inventory(yaml.safe_load(text))
