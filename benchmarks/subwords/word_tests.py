"""Analogies and similarity, for any function from words to vectors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.stats import spearmanr
from sklearn.preprocessing import normalize

from benchmarks.reporting import data_folder

Embed = Callable[[Sequence[str]], NDArray[np.float32]]

_SIMILARITY = {"Rare Word": "RW-STANFORD", "SimLex": "SIMLEX-999", "WordSim": "WS-353-ALL"}


@dataclass(frozen=True)
class Category:
    name: str  # as D01
    sources: list[str]
    targets: list[list[str]]  # any of them is right


@cache
def bats() -> list[Category]:
    categories = []
    for path in sorted((data_folder() / "english" / "bats").glob("*/*.txt")):
        rows = [line.lower().split() for line in path.read_text("utf-8").splitlines() if line]
        sources, targets = [row[0] for row in rows], [row[1].split("/") for row in rows]
        categories.append(Category(path.name[:3], sources, targets))
    return categories


def analogies(embed: Embed, known: Sequence[str], categories: Sequence[Category]) -> list[float]:
    """3CosAdd's accuracy on each category, over all ordered pairs of its pairs.

    The candidates are the text's words and all of BATS's, so that every question can be answered.
    """
    asked = [w for own in bats() for words in (own.sources, *own.targets) for w in words]
    numbers = {word: i for i, word in enumerate(dict.fromkeys([*known, *asked]))}
    vectors, accuracies = normalize(embed(list(numbers))), []
    for own in categories:
        sources = np.array([numbers[word] for word in own.sources])
        targets = np.array([numbers[words[0]] for words in own.targets])
        near, right = vectors[sources] @ vectors.T, 0
        offsets = vectors[targets] @ vectors.T - near
        for i in range(len(sources)):
            scores = near + offsets[i]
            scores[:, [sources[i], targets[i]]] = scores[np.arange(len(sources)), sources] = -np.inf
            right += sum(
                best in [numbers[word] for word in own.targets[k]]
                for k, best in enumerate(scores.argmax(1))
                if k != i
            )
        accuracies.append(right / (len(sources) * (len(sources) - 1)))
    return accuracies


def similarity(
    embed: Embed, name: str, keep: Callable[[int, str, str], bool] = lambda *_: True
) -> float:
    """Spearman's correlation with people's ratings. `keep` gets a row's number and its words."""
    path = data_folder() / "english" / "similarity" / f"EN-{_SIMILARITY[name]}.txt"
    rows = [line.lower().split() for line in path.read_text("utf-8").splitlines()]
    left, right, ratings = zip(*(r for i, r in enumerate(rows, 1) if keep(i, *r[:2])), strict=True)
    cosines = (normalize(embed(left)) * normalize(embed(right))).sum(1)
    return float(spearmanr(cosines, list(map(float, ratings))).statistic)
