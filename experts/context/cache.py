"""The keys and values that one attention layer has seen."""

from typing import Any

import torch
from torch import Tensor

from experts.quantization.levels import Quantization, row_bytes
from experts.quantization.matrix import PackedMatrix


def layer_shapes(config: Any) -> list[tuple[int, int]]:
    """For each layer of a transformers config: the heads that have keys, and their width."""
    return [
        (
            getattr(layer, "num_key_value_heads", None) or layer.num_attention_heads,
            getattr(layer, "head_dim", None) or layer.hidden_size // layer.num_attention_heads,
        )
        for layer in config.per_layer_config
    ]


def token_bytes(heads: int, width: int, level: Quantization | None) -> int:
    """The room for one token's keys and values in one layer."""
    return 2 * (row_bytes(heads * width, level) if level else 2 * heads * width)


class LayerCache:
    """A row for each token, in float16 or packed. The room is reserved once and never copied."""

    def __init__(
        self,
        heads: int,
        width: int,
        capacity: int,
        level: Quantization | None,
        device: torch.device,
    ) -> None:
        """`heads` counts those of all texts together."""
        self.heads, self.width = heads, width
        self.stores: list[Tensor | PackedMatrix] = [
            PackedMatrix(capacity, heads * width, level, device)
            if level
            else torch.empty(capacity, heads * width, dtype=torch.float16, device=device)
            for _ in ("keys", "values")
        ]

    def write(self, start: int, keys: Tensor, values: Tensor) -> None:
        """Keys and values are [texts, heads, tokens, width]."""
        tokens = slice(start, start + keys.shape[2])
        for store, states in zip(self.stores, (keys, values), strict=True):
            rows = states.permute(2, 0, 1, 3).flatten(1)
            if isinstance(store, PackedMatrix):
                store.write(tokens, rows, search=False)
            else:
                store[tokens] = rows

    def read(self, tokens: slice) -> tuple[Tensor, Tensor]:
        """Keys and values in float32: [texts x heads, tokens, width]."""
        keys, values = (
            store[tokens].float().unflatten(1, (self.heads, self.width)).transpose(0, 1)
            for store in self.stores
        )
        return keys, values
