"""The memory that a model needs to read a text, from its config alone."""

from typing import NamedTuple

import torch

from experts.config import DenseConfig
from experts.context.attention import TILE
from experts.context.cache import layer_shapes, token_bytes
from experts.context.prefill import can_prefill, is_causal
from experts.encoders.backbone import hub
from experts.errors import ExpertError
from experts.quantization.layers import pack_layers, sharing_weights, weight_bytes
from experts.quantization.levels import Quantization
from experts.quantization.matrix import SLAB

_CHUNK = DenseConfig.model_fields["prefill_tokens"].default
_FLOAT = 4  # bytes
_MOST_LAYERS = 1000  # each is built, if only as shapes


class Memory(NamedTuple):
    """In bytes."""

    weights: int
    cache: int
    rest: int


class Estimator:
    """Builds the model with shapes and no weights, and packs it as a real one is packed."""

    def __init__(self, backbone: str) -> None:
        advice = "give a Hugging Face name, or the path of a model's folder or config.json"
        with hub(f"could not read the config of '{backbone}'", advice) as transformers:
            config = transformers.AutoConfig.from_pretrained(backbone, trust_remote_code=False)
            if config.num_hidden_layers > _MOST_LAYERS:
                raise ValueError(f"it has over {_MOST_LAYERS:,} layers")
            self.hidden, self.heads = config.hidden_size, config.num_attention_heads
            self.longest: int = config.max_position_embeddings
            with torch.device("meta"):
                self.model = transformers.AutoModel.from_config(
                    config, dtype=torch.float32, trust_remote_code=False
                )
        self.causal = is_causal(self.model)
        if self.causal and not can_prefill(self.model):
            raise ExpertError(f"'{backbone}' keeps no plain KV cache, so it cannot be estimated")
        if self.causal and not config.tie_word_embeddings:
            # An expert leaves the output layer out, but a program that writes text holds it.
            self.model.head = torch.nn.Linear(self.hidden, config.vocab_size, False, "meta")
        self.parameters = sum(parameter.numel() for parameter in self.model.parameters())
        self.layers = layer_shapes(config) if self.causal else []
        self.inner: int = getattr(config, "intermediate_size", None) or 4 * self.hidden
        self._weights: dict[Quantization | None, int] = {None: weight_bytes(self.model)}

    def weights(self, level: Quantization | None) -> int:
        if level and level not in self._weights:
            pack_layers(packed := sharing_weights(self.model), level)
            self._weights[level] = weight_bytes(packed)
        return self._weights[level]

    def token_bytes(self, cache: Quantization | None) -> int:
        return sum(token_bytes(heads, width, cache) for heads, width in self.layers)

    def memory(self, level: Quantization | None, tokens: int, cache: Quantization | None) -> Memory:
        """The rest is what one layer holds while it reads one chunk."""
        chunk = min(tokens, _CHUNK) if self.causal else tokens
        # The feed-forward layer's gate, input and product; the states around it and attention's.
        states = chunk * (3 * self.inner + 8 * self.hidden)
        scores = self.heads * min(TILE, chunk * tokens)
        unpacking = 3 * SLAB if level else 0  # a slab's numbers, indices and values
        rest = _FLOAT * (states + scores + unpacking)
        return Memory(self.weights(level), tokens * self.token_bytes(cache), rest)
