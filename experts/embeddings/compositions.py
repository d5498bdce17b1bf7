"""Compositions: a word's vector from its subwords, so that any word has one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, normalize

from experts.embeddings.pieces import LETTER_SLOTS, hashed_ngrams, hashed_strings, letters_in_order
from experts.encoders.encoder import in_like_lengths

Morphemes = Callable[[Sequence[str]], Sequence[Sequence[str]]]

_LETTER_WIDTH, _LETTERS_AT_ONCE = 24, 2048
_FILTERS = {2: 32, 3: 64, 4: 64, 5: 48, 6: 48}  # how many there are of each width
_LSTM_WIDTH, _OUTPUT_SCALE = 96, 0.3


class Composition(nn.Module, ABC):
    """`pieces` is apart from `forward`, so that training cuts each word up only once."""

    def __init__(self, dimension: int, buckets: int, morphemes: Morphemes) -> None:
        super().__init__()
        self.dimension, self.buckets, self.morphemes = dimension, buckets, morphemes

    @abstractmethod
    def pieces(self, words: Sequence[str]) -> csr_array:
        """[words, slots]"""

    @abstractmethod
    def forward(self, pieces: csr_array) -> Tensor:
        """[words, dimension]"""

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(next(self.parameters()).device)


class NgramSum(Composition):
    """fastText's composition (Bojanowski et al., 2017). An unused bucket stays zero."""

    offset: Tensor

    def __init__(self, dimension: int, buckets: int, morphemes: Morphemes) -> None:
        super().__init__(dimension, buckets, morphemes)
        self.table = nn.Embedding.from_pretrained(torch.zeros(buckets, dimension), freeze=False)
        self.register_buffer("offset", torch.zeros(dimension))  # of every word

    def pieces(self, words: Sequence[str]) -> csr_array:
        return hashed_ngrams(words, self.buckets)

    def forward(self, pieces: csr_array) -> Tensor:
        numbers, starts = self._tensor(pieces.indices), self._tensor(pieces.indptr[:-1])
        shares, table = self._tensor(pieces.data), self.table
        if isinstance(table, nn.Embedding) and not torch.is_grad_enabled():
            rows = table.weight
        else:
            used, numbers = numbers.unique(return_inverse=True)
            rows, starts = table(used), starts.long()
        return self._pool(rows, numbers, starts, shares) + self.offset

    def _pool(self, rows: Tensor, numbers: Tensor, starts: Tensor, shares: Tensor) -> Tensor:
        return embedding_bag(numbers, rows, starts, mode="sum", per_sample_weights=shares)


class MorphemeSum(NgramSum):
    def pieces(self, words: Sequence[str]) -> csr_array:
        return hashed_strings(self.morphemes(words), self.buckets)


class NgramAttention(NgramSum):
    """The word's mean n-gram asks which n-grams matter (after Sasaki et al., 2019)."""

    def __init__(self, dimension: int, buckets: int, morphemes: Morphemes) -> None:
        super().__init__(dimension, buckets, morphemes)
        self.query = nn.Linear(dimension, dimension)
        for parameter in self.query.parameters():  # so that it starts as the plain sum
            nn.init.zeros_(parameter)

    def _pool(self, rows: Tensor, numbers: Tensor, starts: Tensor, shares: Tensor) -> Tensor:
        mean = super()._pool(rows.detach(), numbers, starts, shares)
        asked, keys = self.query(normalize(mean)), normalize(rows.detach().index_select(0, numbers))
        sizes = starts.diff(append=starts.new_tensor([len(numbers)]))
        owners = torch.repeat_interleave(sizes)
        likeness = (keys * asked.index_select(0, owners)).sum(1)
        # Bounded scores need no shift before the softmax's exponent.
        weights = (2 * torch.tanh(likeness / 2)).exp().float()
        totals = weights.new_zeros(len(starts)).index_add(0, owners, weights)
        return super()._pool(
            rows, numbers, starts, weights / totals.index_select(0, owners) / shares
        )


class _LetterReader(Composition):
    """Letters to features of the word, and those through highway layers to its vector."""

    width: int  # of the features
    highways: int

    def __init__(self, dimension: int, buckets: int, morphemes: Morphemes) -> None:
        super().__init__(dimension, buckets, morphemes)
        self.letters = nn.Embedding(LETTER_SLOTS, _LETTER_WIDTH)
        # All words start with much the same features, and training stalls unless they are centred.
        self.norm = nn.BatchNorm1d(self.width, affine=False)
        self.layers = nn.ModuleList(
            nn.Linear(self.width, 2 * self.width) for _ in range(self.highways)
        )
        self.outward = nn.Linear(self.width, dimension, bias=False)

    def pieces(self, words: Sequence[str]) -> csr_array:
        return letters_in_order(words)

    def forward(self, pieces: csr_array) -> Tensor:
        sizes = np.diff(pieces.indptr)
        if not len(sizes):
            return self._tensor(np.zeros((0, self.dimension), np.float32))

        def run(rows: list[int]) -> Tensor:
            lengths, steps = sizes[rows, None], np.arange(sizes[rows[0]])
            at = pieces.indptr[rows, None] + np.minimum(steps, lengths - 1)
            letters = self.letters(self._tensor(pieces.indices[at]))
            return self._read(letters, self._tensor(steps < lengths)).float()

        state = in_like_lengths(sizes.tolist(), _LETTERS_AT_ONCE, run)
        state = self.norm(state) if len(state) > 1 else self.norm(state.expand(2, -1))[:1]
        for layer in self.layers:
            change, gate = layer(state).chunk(2, 1)
            state = state + torch.sigmoid(gate - 1) * (change.relu() - state)
        vectors: Tensor = self.outward(state) * _OUTPUT_SCALE
        return vectors

    @abstractmethod
    def _read(self, letters: Tensor, present: Tensor) -> Tensor:
        """[words, letters, width] and which letters are no padding -> [words, features]"""


class CharacterCNN(_LetterReader):
    """Convolutions, the maximum over time, and highway layers (Kim et al., 2015)."""

    width, highways = sum(_FILTERS.values()), 2

    def __init__(self, dimension: int, buckets: int, morphemes: Morphemes) -> None:
        super().__init__(dimension, buckets, morphemes)
        self.filters = nn.ModuleList(nn.Linear(n * _LETTER_WIDTH, k) for n, k in _FILTERS.items())

    def _read(self, letters: Tensor, present: Tensor) -> Tensor:
        widest = max(_FILTERS)
        padded = nn.functional.pad(letters * present[..., None], (0, 0, 0, widest - 1))
        windows = padded.flatten(1).unfold(1, widest * _LETTER_WIDTH, _LETTER_WIDTH).contiguous()
        found = [
            own(windows[..., : n * _LETTER_WIDTH])
            for n, own in zip(_FILTERS, self.filters, strict=True)
        ]
        return torch.cat(found, 2).masked_fill(~present[..., None], -1e4).max(1).values


class CharacterBiLSTM(_LetterReader):
    """The last states of an LSTM in each direction (Ling et al., 2015)."""

    width, highways = 2 * _LSTM_WIDTH, 0

    def __init__(self, dimension: int, buckets: int, morphemes: Morphemes) -> None:
        super().__init__(dimension, buckets, morphemes)
        self.ahead = nn.LSTM(_LETTER_WIDTH, _LSTM_WIDTH, batch_first=True)
        self.back = nn.LSTM(_LETTER_WIDTH, _LSTM_WIDTH, batch_first=True)

    def _read(self, letters: Tensor, present: Tensor) -> Tensor:
        # Two LSTMs over padded rows are faster than one over a packed sequence.
        rows, last = torch.arange(len(letters), device=letters.device), present.sum(1) - 1
        mirrored = (last[:, None] - torch.arange(letters.shape[1], device=letters.device)).clamp(0)
        ahead, back = self.ahead(letters)[0], self.back(letters[rows[:, None], mirrored])[0]
        return torch.cat([ahead[rows, last], back[rows, last]], 1)


COMPOSITIONS: dict[str, type[Composition]] = {
    "ngrams": NgramSum,
    "morphemes": MorphemeSum,
    "cnn": CharacterCNN,
    "bilstm": CharacterBiLSTM,
    "attention": NgramAttention,
}
