"""A BiLSTM that weighs the precedents of each gap against the letters of the whole word.

The linear classifier errs elsewhere, so it has a say too, and familiar morphemes break near ties.
"""

import logging
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from tqdm import tqdm

from experts.segmentation.familiarity import Familiarity
from experts.segmentation.gaps import Letters
from experts.segmentation.linear import LinearSplitter
from experts.segmentation.precedents import FEATURES, Precedents
from experts.segmentation.splitter import Split, Weights

_ALPHABET, _WIDTH, _STATE = 2048, 48, 48
_EPOCHS, _LEAST_STEPS, _WORDS_A_STEP, _LEARNING_RATE = 10, 150, 128, 0.006
_DROPOUT, _LINEAR_SHARE = 0.15, 1 / 3
_UNAIDED = 0.2  # share of words trained without their precedents, as a strange word has none


class _Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.letters = nn.Embedding(_ALPHABET, _WIDTH)
        nn.init.normal_(self.letters.weight, std=0.3)
        self.precedents = nn.Linear(FEATURES, _WIDTH)
        self.lstm = nn.LSTM(_WIDTH, _STATE, batch_first=True, bidirectional=True)
        self.head = nn.Sequential(nn.Linear(2 * _STATE + _WIDTH, 48), nn.ReLU(), nn.Linear(48, 1))
        self.dropout = nn.Dropout(_DROPOUT)

    def forward(self, letters: Tensor, features: Tensor) -> Tensor:
        """[words, letters] and [words, letters, FEATURES] -> [words, letters]"""
        if self.training:
            features = features * (torch.rand(len(features), 1, 1) > _UNAIDED)
        inputs = self.dropout(self.letters(letters) + self.precedents(features))
        log_odds: Tensor = self.head(torch.cat([self.dropout(self.lstm(inputs)[0]), inputs], 2))
        return log_odds[..., 0]


class NeuralSplitter(LinearSplitter):
    def __init__(self, weights: Weights, known: Mapping[str, str]) -> None:
        super().__init__(weights, known)
        with torch.random.fork_rng([]):
            self._network = _Network().eval()
        self._network.load_state_dict(
            {k: torch.tensor(weights[k]) for k in self._network.state_dict()}
        )
        self._precedents = Precedents({word: tuple(own.split("&")) for word, own in known.items()})
        self._familiarity = Familiarity(self._precedents.letters, self._precedents.cuts)

    @staticmethod
    def fit(splits: Mapping[str, Split], seed: int) -> Weights:
        precedents, random = Precedents(splits), np.random.default_rng(seed)
        letters, labels = precedents.letters, torch.from_numpy(precedents.cuts).float()
        codes = _codes(letters)
        features = torch.from_numpy(precedents.features(list(splits), letters, own=True))
        steps = len([*_of_one_length(letters, _WORDS_A_STEP, np.arange(len(splits)))])
        epochs = max(_EPOCHS, _LEAST_STEPS // steps)
        quiet = not logging.getLogger("moe").isEnabledFor(logging.INFO)
        with torch.random.fork_rng([]):
            torch.manual_seed(seed)
            network = _Network()
            adam = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
            rate = torch.optim.lr_scheduler.OneCycleLR(
                adam, _LEARNING_RATE, epochs * steps, pct_start=0.1, anneal_strategy="linear"
            )
            for _ in tqdm(range(epochs), "segmenter", unit="epoch", disable=quiet):
                batches = [*_of_one_length(letters, _WORDS_A_STEP, random.permutation(len(splits)))]
                for at in (batches[i] for i in random.permutation(steps)):
                    nn.functional.binary_cross_entropy_with_logits(
                        network(codes[at], features[at]), labels[at], reduction="sum"
                    ).backward()
                    adam.step()
                    rate.step()
                    adam.zero_grad()
        trained = {name: own.numpy() for name, own in network.state_dict().items()}
        return trained | LinearSplitter.fit(splits, seed)

    @torch.inference_mode()
    def log_odds(self, words: Sequence[str], letters: Letters) -> NDArray[np.float32]:
        codes, found = _codes(letters), torch.empty(len(letters.places))
        features = torch.from_numpy(self._precedents.features(words, letters, own=False))
        for at in _of_one_length(letters, len(words), np.arange(len(words))):
            found[at] = self._network(codes[at], features[at]).float()
        linear = super().log_odds(words, letters)
        return np.asarray((1 - _LINEAR_SHARE) * found.numpy() + _LINEAR_SHARE * linear)

    def costs(self, letters: Letters, candidates: NDArray[np.bool_]) -> NDArray[np.float64]:
        return self._familiarity.costs(letters, candidates)


def _codes(letters: Letters) -> Tensor:
    return torch.from_numpy(letters.padded[letters.places].astype(np.int64) % _ALPHABET)


def _of_one_length(letters: Letters, size: int, order: NDArray[np.int64]) -> Iterator[Tensor]:
    """Batches [words, letters] of places, which need no padding."""
    for length in np.unique(letters.lengths):
        rows = order[letters.lengths[order] == length]
        for batch in np.array_split(rows, -(-len(rows) // size)):
            yield torch.from_numpy(letters.starts[batch, None] + np.arange(length))
