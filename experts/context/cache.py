"""The keys and values that one attention layer has seen."""

import torch
from torch import Tensor

from experts.quantization.levels import Quantization, row_bytes
from experts.quantization.matrix import PackedMatrix


def token_bytes(heads: int, width: int, level: Quantization | None) -> int:
    """The room for one token's keys and values in one layer."""
    return 2 * (row_bytes(heads * width, level) if level else 2 * heads * width)


class LayerCache:
    """A row for each token, in float16 or packed. The room is reserved once and never copied."""

    def __init__(self, like: Tensor, capacity: int, level: Quantization | None) -> None:
        """`like` is a layer's keys: [texts, heads, tokens, width]."""
        self.heads, self.width = like.shape[0] * like.shape[1], like.shape[3]
        shape = capacity, self.heads * self.width
        self.stores: list[Tensor | PackedMatrix] = [
            PackedMatrix(*shape, level, like.device)
            if level
            else like.new_empty(shape, dtype=torch.float16)
            for _ in ("keys", "values")
        ]

    def write(self, start: int, keys: Tensor, values: Tensor) -> None:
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
