"""Word vectors from wherever they are: their own folder, a word2vec file or a model's expert."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from scipy.sparse import csr_array

from experts.embeddings.space import FILE, Space, load_space
from experts.text.normalisation import normalise
from moe.errors import MoeError, check_choice
from moe.storage.manifest import check_single, verify
from moe.storage.parts import loading
from moe.subwords.word2vec import read_word2vec

log = logging.getLogger("moe")

_LANGUAGE_PREFIX = re.compile(r"^/c/[a-z-]+/")  # of ConceptNet's multilingual vectors


def open_space(path: Path, expert: str | None = None) -> Space:
    check_single(path)
    if (path / "lexicon").is_dir():
        return _of_expert(path, expert)
    if not path.exists():
        raise MoeError(f"{path}: no such folder or file; 'moe learn-vectors' makes word vectors")
    if expert is not None:
        raise MoeError(f"{path}: has no experts, as it is not a dictionary model")
    if not path.is_dir():
        return _of_file(path)
    verify(path)
    if not (path / FILE).is_file():
        raise MoeError(f"{path}: holds no word vectors; 'moe learn-vectors' makes them")
    with loading(path):
        return load_space(path)


def _of_file(path: Path) -> Space:
    """The format has no counts, but lists the commonest words first, so Zipf's law gives them."""
    keys, vectors = read_word2vec(path)
    alphabetical = sum(a <= b for a, b in pairwise(keys)) > 0.9 * len(keys)
    counts = (
        np.ones(len(keys), np.int64) if alphabetical else len(keys) // np.arange(1, len(keys) + 1)
    )
    numbers: dict[str, int] = {}
    spellings = (normalise(_LANGUAGE_PREFIX.sub("", key)) or key for key in keys)
    rows = np.array([numbers.setdefault(word, len(numbers)) for word in spellings])
    totals = np.bincount(rows, counts)
    if len(numbers) < len(keys):
        log.info("%d words are another's spelling, and are averaged in", len(keys) - len(numbers))
        shares = (counts / totals[rows]).astype(np.float32)
        vectors = csr_array((shares, (rows, np.arange(len(keys))))) @ vectors
    return Space(list(numbers), totals.astype(np.int64), torch.from_numpy(vectors), None)


def _of_expert(folder: Path, name: str | None) -> Space:
    """The glossary's lemmas, as one expert sees each of them alone."""
    from experts.encoders.small import SmallEncoder
    from moe.glossary.concept import Glossary
    from moe.mixture.quantizing import dense_experts
    from moe.storage.folder import load_model

    verify(folder)
    pair = load_model(folder, "cpu").first
    mixture, concepts = pair.mixture, pair.concepts
    dense = dense_experts(mixture)
    if not dense:
        raise MoeError(f"{folder}: has only lexical experts, and so no word vectors")
    name = next(iter(dense)) if name is None else name
    check_choice("expert", name, dense)
    encoder, lexicon = dense[name].encoder, mixture.lexicon

    def compose(words: Sequence[str]) -> torch.Tensor:
        if isinstance(encoder, SmallEncoder):
            return encoder.embed_words([lexicon.lemmatiser(word) for word in words]).clone()
        return encoder.embed(words).clone()

    counts = Counter(
        lemma for text in Glossary([*concepts]).texts() for lemma in lexicon.lemmas(text)
    )
    words, sizes = zip(*counts.most_common(), strict=True)
    return Space(list(words), np.array(sizes), None, compose)
