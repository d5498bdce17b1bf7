"""Held-out words of a two-language space: python -m benchmarks.subwords.reconstruction"""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from sklearn.preprocessing import normalize

from benchmarks.peers.searchers import BACKBONE
from benchmarks.reporting import CACHE, print_table, save_results, share
from benchmarks.subwords.word_tests import Embed
from benchmarks.tasks import TEST, bucket
from experts.embeddings.compositions import COMPOSITIONS
from experts.embeddings.space import Space
from moe import WordVectors
from moe.subwords.texts import read_corpus

_WORDS_A_LANGUAGE = 20_000


@cache
def bilingual() -> Space:
    """The multilingual MiniLM's vectors of the commonest English and Ukrainian words."""
    english, physics = read_corpus("wordnet").counted(), read_corpus("physics").counted()
    counts = dict([own for own in english.items() if own[0].isalpha()][:_WORDS_A_LANGUAGE])
    counts |= [own for own in physics.items() if min(own[0]) >= "а"][:_WORDS_A_LANGUAGE]
    words, path = sorted(counts, key=lambda word: -counts[word]), CACHE / "subwords" / "minilm.npy"
    if not path.exists():
        from sentence_transformers import SentenceTransformer

        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, SentenceTransformer(BACKBONE).encode(words, batch_size=256))
    vectors = np.load(path)
    # Centred, or else the mean vector alone would pass for a good reconstruction.
    table = torch.from_numpy(normalize(vectors - vectors.mean(0)))
    return Space(words, np.array([counts[word] for word in words]), table, None)


def without(held_out: int) -> tuple[Space, list[str]]:
    whole = bilingual()
    kept = np.flatnonzero([bucket(word) != held_out for word in whole.words]).tolist()
    known = Space([whole.words[i] for i in kept], whole.counts[kept], whole.known[kept], None)
    return known, [word for word in whole.words if word not in known.numbers]


def measure(embed: Embed, known: Space, hidden: Sequence[str]) -> dict[str, float]:
    """Alignment: how often a word's true nearest one in the other language is among its ten."""
    right, found = bilingual()(hidden).numpy(), normalize(embed(hidden))
    cosines, figures = (right * found).sum(1), {}
    for name, other in (("English", "Ukrainian"), ("Ukrainian", "English")):
        own = np.array([word.isascii() == (name == "English") for word in hidden])
        foreign = known.known.numpy()[[w.isascii() != (name == "English") for w in known.words]]
        scores, nearest = found[own] @ foreign.T, (right[own] @ foreign.T).argmax(1)
        ranks = (scores >= scores[np.arange(len(scores)), nearest, None]).sum(1)
        figures[f"Cosine, {name}"] = float(cosines[own].mean())
        figures[f"{name} to {other}"] = float((ranks <= 10).mean())
    sample = known.words[::10]
    figures["Cosine, known words"] = float(
        (normalize(embed(sample)) * known(sample).numpy()).sum(1).mean()
    )
    return figures


def main() -> None:
    known, hidden = without(TEST)
    results = {"nearest spelling": measure(lambda w: known.by_spelling(w).numpy(), known, hidden)}
    settings = [(name, None) for name in COMPOSITIONS] + [("ngrams", n) for n in (10_000, 250_000)]
    for name, buckets in settings:
        fitted = WordVectors(known).reconstruct(composition=name, buckets=buckets, compact=True)
        title = name if buckets is None else f"{name}, {buckets:,} buckets"
        results[title] = measure(fitted.vectors, known, hidden)
    save_results(
        "reconstruction", {"known": len(known.words), "hidden": len(hidden), "systems": results}
    )
    rows = [[name, *map(share, own.values())] for name, own in results.items()]
    print_table(["Method", *results["ngrams"]], rows)


if __name__ == "__main__":
    main()
