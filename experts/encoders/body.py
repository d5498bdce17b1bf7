"""The transformer of a small expert."""

import torch
from torch import Tensor, nn

from experts.config import Body
from experts.encoders.encoder import in_like_lengths

_TOKENS_AT_ONCE = 2048


class TransformerBody(nn.Module):
    """Reads word vectors in order, and returns a correction to their sum.

    It may reweigh each word and add a vector for it. Both start at zero, so training sets out
    from the plain sum, which a small glossary can already teach well.
    """

    def __init__(self, config: Body, dimension: int) -> None:
        super().__init__()
        self.max_words = config.max_words
        self.inward = nn.Sequential(nn.LayerNorm(dimension), nn.Linear(dimension, config.width))
        self.positions = nn.Parameter(torch.randn(config.max_words, config.width) * 0.2)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                config.width, config.heads, 2 * config.width, 0.0, batch_first=True, norm_first=True
            )
            for _ in range(config.layers)
        )
        self.norm = nn.LayerNorm(config.width)
        self.gain = nn.Linear(config.width, 1)
        self.outward = nn.Linear(config.width, dimension, bias=False)
        for parameter in (*self.gain.parameters(), self.outward.weight):
            nn.init.zeros_(parameter)

    def forward(self, vectors: Tensor, words: Tensor, weights: Tensor, lengths: Tensor) -> Tensor:
        """`words` and `weights` are flat over all texts; `words` points into `vectors`."""
        starts, read = lengths.cumsum(0) - lengths, lengths.clamp(max=self.max_words)
        sizes = read.tolist()
        # A last row of zeros stands for padding, and for a text with no words.
        vectors = nn.functional.pad(vectors, (0, 0, 0, 1))
        padding = len(words)
        words = nn.functional.pad(words, (0, 1), value=len(vectors) - 1)
        weights = nn.functional.pad(weights, (0, 1))
        inputs = self.inward(vectors)

        def run(rows: list[int]) -> Tensor:
            steps = torch.arange(max(1, sizes[rows[0]]), device=words.device)
            present = steps < read[rows, None]
            at = torch.where(present, starts[rows, None] + steps, padding)  # [rows, steps]
            states = nn.functional.embedding(words[at], inputs) + self.positions[: len(steps)]
            for layer in self.layers:
                states = layer(states, src_key_padding_mask=~present & (steps > 0))
            states = self.norm(states)
            gains = weights[at] * torch.tanh(self.gain(states)[..., 0])
            reweighed = nn.functional.embedding_bag(
                words[at], vectors, mode="sum", per_sample_weights=gains.to(vectors.dtype)
            )
            added: Tensor = self.outward((weights[at][..., None] * states).sum(1))
            return reweighed + added

        return in_like_lengths(sizes, _TOKENS_AT_ONCE, run)
