"""Subword reconstruction: a composition that reproduces given word vectors."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import embedding_bag

from experts.embeddings.compositions import Composition, MorphemeSum, NgramSum

_RIDGE, _ITERATIONS = 0.25, 15
_EPOCHS, _LEAST_STEPS, _WORDS_A_STEP, _LEARNING_RATE = 8, 60, 256, 0.01


def reconstruct(
    composition: Composition, words: Sequence[str], vectors: Tensor, counts: NDArray[np.int64]
) -> None:
    """Minimise the squared error, with each word weighted by the logarithm of its count.

    A sum is linear in its table, and is solved. A network goes by gradient descent.
    """
    weights = np.log1p(counts).astype(np.float32)
    pieces, weights = composition.pieces(words), weights / weights.mean()
    if isinstance(composition, NgramSum):
        composition.table.weight.data = _least_squares(pieces, vectors, weights)
    if type(composition) not in (NgramSum, MorphemeSum):
        _descend(composition, pieces, vectors, torch.from_numpy(weights))
    composition.eval()


def _least_squares(pieces: csr_array, vectors: Tensor, weights: NDArray[np.float32]) -> Tensor:
    """Ridge regression by preconditioned conjugate gradients, on all dimensions at once."""
    from scipy.sparse.linalg import LinearOperator, cg

    back, shape = (pieces.T * weights).tocsr(), (pieces.shape[1], vectors.shape[1])
    diagonal = (back * pieces.T).sum(1).astype(np.float32)[:, None] + _RIDGE

    def normal(flat: NDArray[np.float32]) -> NDArray[np.float32]:
        table = torch.from_numpy(flat.reshape(shape))
        return _product(back, _product(pieces, table)).add_(table, alpha=_RIDGE).numpy().ravel()

    square = (shape[0] * shape[1],) * 2
    solution, _ = cg(
        LinearOperator(square, normal, dtype=np.float32),
        _product(back, vectors).numpy().ravel(),
        M=LinearOperator(square, lambda flat: flat.reshape(shape) / diagonal, dtype=np.float32),
        rtol=1e-3,
        maxiter=_ITERATIONS,
    )
    return torch.from_numpy(solution.reshape(shape))


def _product(matrix: csr_array, dense: Tensor) -> Tensor:
    """`matrix @ dense`, which torch does faster than scipy and on every core."""
    numbers, starts, values = map(torch.from_numpy, (matrix.indices, matrix.indptr, matrix.data))
    return embedding_bag(numbers, dense, starts[:-1], mode="sum", per_sample_weights=values)


def _descend(composition: Composition, pieces: csr_array, vectors: Tensor, weights: Tensor) -> None:
    """Attention keeps the table of the sum, and learns only its weights."""
    if isinstance(composition, NgramSum):
        composition.table.requires_grad_(False)
    batches = -(-len(vectors) // _WORDS_A_STEP)
    epochs = max(_EPOCHS, _LEAST_STEPS // batches)
    adam = torch.optim.Adam(composition.parameters(), _LEARNING_RATE, fused=True)
    rate = torch.optim.lr_scheduler.LinearLR(adam, 1, 0, epochs * batches)
    composition.train()
    for _ in range(epochs):
        for rows in torch.randperm(len(vectors)).tensor_split(batches):
            errors = (composition(pieces[rows.numpy()]) - vectors[rows]).square().sum(1)
            (errors * weights[rows]).mean().backward()
            adam.step()
            rate.step()
            adam.zero_grad()
    composition.requires_grad_()
