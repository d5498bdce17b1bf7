"""BATS, Rare Word and SimLex beside gensim's fastText: python -m benchmarks.subwords.embeddings"""

import json
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from gensim.models import FastText

from benchmarks.reporting import CACHE, RESULTS, print_table, save_results, share
from benchmarks.subwords.word_tests import Embed, analogies, bats, similarity
from experts.embeddings.compositions import COMPOSITIONS
from experts.text.normalisation import words
from moe import WordVectors
from moe.glossary.wordnet import wordnet_glosses

_TUNED: dict[str, Any] = {"alpha": 0.05, "sample": 1e-4, "min_count": 1}
PEERS: dict[str, dict[str, Any]] = {
    "gensim, defaults": {},
    "gensim, 5 epochs": {**_TUNED, "epochs": 5},
    "gensim, 10 epochs, window 10": {**_TUNED, "epochs": 10, "window": 10},
    "gensim, 20 epochs, window 10": {**_TUNED, "epochs": 20, "window": 10, "alpha": 0.025},
}


@cache
def sentences() -> list[list[str]]:
    return [list(words(line)) for line in wordnet_glosses().split("\n")]


def fasttext(workers: int = 1, **settings: Any) -> FastText:
    return FastText(sentences(), sg=1, vector_size=100, workers=workers, **settings)


def learned(composition: str) -> WordVectors:
    folder = CACHE / "subwords" / f"wordnet-{composition}"
    if not folder.exists():
        WordVectors.learn("wordnet", folder, composition=composition)
    return WordVectors.load(folder)


def measure(embed: Embed) -> dict[str, float]:
    """Settings were tuned on the odd categories and rows, so the even ones stand beside all."""
    known = dict.fromkeys(word for line in sentences() for word in line)
    scores = dict(zip((c.name for c in bats()), analogies(embed, list(known), bats()), strict=True))

    def mean(kind: str, step: int = 1) -> float:
        return float(
            np.mean([v for k, v in scores.items() if k[0] == kind and not int(k[1:]) % step])
        )

    def unknown(step: int) -> Callable[[int, str, str], bool]:
        return lambda row, a, b: not row % step and not (a in known and b in known)

    return {
        "Inflection": mean("I"),
        "Derivation": mean("D"),
        "Derivation, even": mean("D", 2),
        "Rare Word": similarity(embed, "Rare Word"),
        "Unknown words": similarity(embed, "Rare Word", unknown(1)),
        "Unknown, even": similarity(embed, "Rare Word", unknown(2)),
        "SimLex": similarity(embed, "SimLex"),
    }


def _peer(name: str) -> dict[str, float]:
    path = CACHE / "subwords" / f"{name}.json"
    if not path.exists():
        vectors = fasttext(**PEERS[name]).wv
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(measure(lambda asked: vectors[list(asked)])))
    return dict(json.loads(path.read_text()))


def main() -> None:
    results = {}
    for name in COMPOSITIONS:
        vectors = learned(name)
        results[name] = measure(vectors.vectors)
        results[f"{name}, composed only"] = measure(partial(vectors.vectors, composed=True))
    results |= {name: _peer(name) for name in PEERS}
    save_results("embeddings", {"systems": results})
    rows = [[name, *map(share, own.values())] for name, own in results.items()]
    print_table(["Vectors", *results["ngrams"]], rows)
    affixes = ["un-", "re-", "over-", "-less", "-ness", "-ly", "-able", "-ment", "-tion"]
    learned("ngrams").plot(RESULTS / "affixes.png", affixes, overwrite=True)


if __name__ == "__main__":
    main()
