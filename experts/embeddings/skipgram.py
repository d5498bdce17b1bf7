"""Skip-gram with negative sampling, in the hybrid scheme of Li et al. (2018).

A lookup table and a composition each predict a word's contexts, through one context table. A step
takes many contexts of each word at once, so the composition runs once a word and not once a pair.
"""

import logging
import warnings
from collections.abc import Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import embedding_bag
from tqdm import tqdm

from experts.embeddings.compositions import NgramSum
from experts.embeddings.corpus import Corpus
from experts.embeddings.space import Composer

_SAMPLE, _NEGATIVES, _SHARED_NEGATIVES = 1e-4, 5, 256
_BASE_ODDS = -np.log(_NEGATIVES)  # of any pair; without it, all vectors bend one way to supply it
_WORDS_A_STEP, _LEAST_STEPS = 1024, 20  # the latter in an epoch
_TOKENS_SEEN, _EPOCHS = 30_000_000, (3, 50)
_NETWORK_RATE = 0.002
_OFFSET = 0.5  # of the mean length of a vector
_TRUSTED_COUNT = 20  # a word this frequent gets half of the lookup table's greatest share


class _Rows:
    """A table that is trained by Adagrad, with one step size a row.

    A large `damping` makes that plain descent for all but the commonest rows.
    """

    def __init__(self, values: Tensor, rate: float, damping: float) -> None:
        self.values, self.rate = values, rate
        self.squares = torch.full((len(values),), damping)

    def descend(self, rows: Tensor, gradient: Tensor, factor: float) -> None:
        self.squares.index_add_(0, rows, gradient.square().mean(1))
        steps = -self.rate * factor * self.squares[rows].rsqrt()
        self.values.index_add_(0, rows, gradient * steps[:, None])


def default_epochs(corpus: Corpus) -> int:
    return int(np.clip(_TOKENS_SEEN // corpus.counts.sum(), *_EPOCHS))


def train_skipgram(
    corpus: Corpus, composer: Composer, epochs: int, window: int, seed: int
) -> Tensor:
    """Train the composition in place, and return the vectors of the corpus's words.

    Each is a blend of the two schemes, which leans on the composition where a word is rare.
    """
    composition, random = composer.network.train(), np.random.default_rng(seed)
    shape = (len(corpus.words), composition.dimension)
    table = _Rows(torch.zeros(shape), 0.1, 0.1)
    context = _Rows((2 * torch.rand(shape) - 1) / shape[1], 0.1, 0.1)
    hashed = None
    if isinstance(composition, NgramSum):
        # Full steps for rare n-grams would let each word keep noise of its own.
        hashed, composition.table.sparse = _Rows(composition.table.weight.data, 1.0, 2500.0), True
        context.values[:, -1] = 0  # so that no gradient reaches the last dimension
    layers = [own for name, own in composition.named_parameters() if name != "table.weight"]
    adam = torch.optim.Adam(layers, fused=True) if layers else None
    pieces, noise = composition.pieces(corpus.words), np.cumsum(corpus.counts**0.75)

    for done, words, contexts in _steps(corpus, epochs, window, random):
        rows, composed = torch.from_numpy(words), composition(pieces[words])
        negatives = np.searchsorted(noise, random.random(_SHARED_NEGATIVES) * noise[-1])
        both = torch.stack([table.values.index_select(0, rows), composed.detach()])
        to_words, used, to_contexts = _gradients(both, contexts, negatives, context.values)
        table.descend(rows, to_words[0], 1 - done)
        context.descend(used, to_contexts, 1 - done)
        composed.backward(to_words[1])
        if hashed and (gradient := composition.get_parameter("table.weight").grad) is not None:
            hashed.descend(gradient._indices()[0], gradient._values(), 1 - done)
        if adam:
            adam.param_groups[0]["lr"] = _NETWORK_RATE * (1 - done)
            adam.step()
        composition.zero_grad()

    composition.eval()
    trust = torch.from_numpy(corpus.counts / (corpus.counts + _TRUSTED_COUNT)).float()
    if not isinstance(composition, NgramSum):  # a reader of letters hardly holds a word's meaning
        return composer(corpus.words).lerp(table.values, trust[:, None])
    vectors = composer(corpus.words).lerp(table.values, 0.3 * trust[:, None])
    # With a constant in the last dimension, the noisy direction of a short vector counts for less.
    vectors[:, -1] = composition.offset[-1] = _OFFSET * vectors.norm(dim=1).mean()
    return vectors


def _steps(
    corpus: Corpus, epochs: int, window: int, random: np.random.Generator
) -> Iterator[tuple[float, NDArray[np.int64], csr_array]]:
    """The share of training that is done, a batch of words, and their contexts."""
    quiet = not logging.getLogger("moe").isEnabledFor(logging.INFO)
    done = 0.0
    for _ in tqdm(range(epochs), "skip-gram", unit="epoch", disable=quiet):
        for words, contexts, share in corpus.runs(window, _SAMPLE, random):
            steps = min(len(words) // 2, max(_LEAST_STEPS, len(words) // _WORDS_A_STEP))
            for batch in np.array_split(random.permutation(len(words)), steps) if steps else ():
                yield done, words[batch], contexts[batch]
                done += share / steps / epochs


def _gradients(
    words: Tensor, contexts: csr_array, negatives: NDArray[np.int64], table: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """The gradient of `words` [schemes, batch, dimension], some rows of `table`, and theirs.

    It is written out, since autograd would keep a vector for every pair.
    """
    contexts.sum_duplicates()
    starts, near = _long(contexts.indptr), _long(contexts.indices)
    times = torch.from_numpy(contexts.data).float()
    with warnings.catch_warnings(action="ignore"):  # torch calls its sparse rows a beta
        pairs = torch.sparse_csr_tensor(starts, near, torch.zeros(len(near)), contexts.shape)
    # The same pairs by context; each value is that pair's place among the pairs by word.
    places = np.arange(len(near))
    turned = csr_array((places, contexts.indices, contexts.indptr), contexts.shape).tocsc()
    used = np.flatnonzero(np.diff(turned.indptr))
    owners, firsts = _long(turned.indices), _long(turned.indptr[used])

    far = table[negatives]
    weights = torch.from_numpy(contexts.sum(1)).float()[:, None] * (_NEGATIVES / len(negatives))
    pushes = torch.sigmoid(words @ far.T + _BASE_ODDS) * weights
    to_words, to_far = pushes @ far, pushes.flatten(0, 1).T @ words.flatten(0, 1)
    to_near = torch.zeros(len(used), table.shape[1])
    for own, gradient in zip(words, to_words, strict=True):
        scores = torch.sparse.sampled_addmm(pairs, own, table.T).values()
        pulls = times * (torch.sigmoid(scores + _BASE_ODDS) - 1)
        gradient += embedding_bag(near, table, starts[:-1], mode="sum", per_sample_weights=pulls)
        pulls = pulls[turned.data]
        to_near += embedding_bag(owners, own, firsts, mode="sum", per_sample_weights=pulls)
    return to_words, _long(np.append(used, negatives)), torch.cat([to_near, to_far])


def _long(numbers: np.ndarray) -> Tensor:
    return torch.from_numpy(numbers).long()
