"""The weights that a small expert starts from."""

from collections import defaultdict

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import normalize

from experts.embeddings.compositions import Composition
from experts.embeddings.reconstruction import reconstruct
from experts.embeddings.space import Space
from experts.encoders.vocabulary import Vocabulary
from experts.matching import sparse

_SCALE = 0.1


def starting_table(usage: csr_array, vocabulary: Vocabulary, vectors: Space | None) -> Tensor:
    """Latent semantic analysis, so that pieces of the same entries start near one another.

    The noise keeps apart those that always occur together. Pre-trained vectors, if there are any,
    take up to half of the dimensions.
    """
    from sklearn.utils.extmath import randomized_svd

    dimension = vocabulary.config.dimension
    table = torch.randn(usage.shape[1], dimension) * _SCALE / 2
    given = _pretrained(vocabulary, vectors, dimension // 2) if vectors else table[:, :0]
    parts = [given] if given.numel() else []
    if rank := min(dimension - given.shape[1], *usage.shape):
        _, _, topics = randomized_svd(sparse.unit_rows(usage), rank, n_iter=2, random_state=0)
        parts.append(torch.from_numpy(topics.T.copy()).float())
    if parts:
        directions = torch.cat([normalize(part, dim=1) for part in parts], 1) / len(parts) ** 0.5
        table[:, : directions.shape[1]] += directions * _SCALE * dimension**0.5
    return table


def start_composition(
    composition: Composition, vocabulary: Vocabulary, rows: Tensor, counts: NDArray[np.int64]
) -> None:
    """It begins by imitating the known words' rows, since training shows it only a few words."""
    if vocabulary.numbers:
        reconstruct(composition, [piece[1:-1] for piece in vocabulary.numbers], rows, counts)


def _pretrained(vocabulary: Vocabulary, vectors: Space, most: int) -> Tensor:
    """[pieces, dimensions]: the sum of the word forms that hold each piece, in the main axes."""
    forms = defaultdict(list)
    for form, lemma in vocabulary.lexicon.lemmatiser.known.items():
        forms[lemma].append(form)
    lemmas = list(forms)
    found = normalize(vectors([form for own in forms.values() for form in own]), dim=1)
    sizes = torch.tensor([len(own) for own in forms.values()])
    means = torch.segment_reduce(found, "mean", lengths=sizes)
    means -= means.mean(0)
    means = means @ torch.linalg.eigh(means.T @ means).eigenvectors.flip(1)[:, :most]
    bags = vocabulary.encode(lemmas)
    if vocabulary.config.level == "word":
        bags += vocabulary.encode(lemmas, spelt=forms.keys())
    owners = np.repeat(np.arange(len(bags)) % len(lemmas), [len(bag) for bag in bags])
    shape = (len(vocabulary.numbers), len(lemmas))
    holders = csr_array((np.ones(len(owners), np.float32), (np.concatenate(bags), owners)), shape)
    return torch.from_numpy(holders @ means.numpy())
