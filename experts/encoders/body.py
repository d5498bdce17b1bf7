"""The transformer of a small expert."""

from typing import Any

import torch
from torch import Tensor, nn

from experts.config import Body, DenseConfig
from experts.context.prefill import hidden_states
from experts.encoders.encoder import in_like_lengths

_TOKENS_AT_ONCE = 2048


class TransformerBody(nn.Module):
    """Reads word vectors in order, and returns a correction to their sum.

    It may reweigh each word and add a vector for it. Both start at zero, so training sets out
    from the plain sum, which a small glossary can already teach well.
    """

    def __init__(self, config: Body, dimension: int, reading: DenseConfig) -> None:
        super().__init__()
        self.max_words = config.max_words
        self.reading = reading
        self.inward = nn.Sequential(nn.LayerNorm(dimension), nn.Linear(dimension, config.width))
        self.decoder = _decoder(config) if config.causal else None
        if not config.causal:
            self.positions = nn.Parameter(torch.randn(config.max_words, config.width) * 0.2)
            self.layers = nn.ModuleList(_encoder_layer(config) for _ in range(config.layers))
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
            present[:, 0] = True  # attention needs something to attend to, even in an empty text
            own = (nn.functional.embedding(words[at], table) for table in (inputs, vectors))
            return self.correction(next(own), next(own), weights[at], present)

        return in_like_lengths(sizes, _TOKENS_AT_ONCE, run)

    def correction(
        self, inputs: Tensor, vectors: Tensor, weights: Tensor, present: Tensor | None
    ) -> Tensor:
        """All are [texts, words, ...]; `inputs` are the `vectors` after `inward`."""
        states = self.norm(self._read(inputs, present))
        gains = weights[..., None] * torch.tanh(self.gain(states))
        added: Tensor = self.outward((weights[..., None] * states).sum(1))
        return (gains.to(vectors.dtype).mT @ vectors)[:, 0] + added

    def _read(self, states: Tensor, present: Tensor | None) -> Tensor:
        if self.decoder and present is not None:
            return torch.cat([*hidden_states(self.decoder, states, present, self.reading)], 1)
        states = states + self.positions[: states.shape[1]]
        for layer in self.layers:
            states = layer(states, src_key_padding_mask=None if present is None else ~present)
        return states


def _encoder_layer(config: Body) -> nn.Module:
    return nn.TransformerEncoderLayer(
        config.width, config.heads, 2 * config.width, 0.0, batch_first=True, norm_first=True
    )


def _decoder(config: Body) -> Any:
    from transformers import LlamaConfig, LlamaModel

    shape = LlamaConfig(
        vocab_size=1,
        bos_token_id=None,
        eos_token_id=None,
        hidden_size=config.width,
        intermediate_size=2 * config.width,
        num_hidden_layers=config.layers,
        num_attention_heads=config.heads,
        max_position_embeddings=config.max_words,
    )
    decoder = LlamaModel(shape)
    decoder.embed_tokens = None  # it is given the expert's word vectors
    return decoder
