"""What all encoders share: texts in, unit vectors out."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from experts.config import DenseConfig
from experts.quantization.levels import Quantization

_TEXTS_AT_ONCE = 1024


class Encoder(nn.Module, ABC):
    config: DenseConfig
    dimension: int

    @abstractmethod
    def forward(self, texts: Sequence[str]) -> Tensor:
        """[texts, dimension], of unit length."""

    @abstractmethod
    def parameter_groups(self) -> list[dict[str, Any]]:
        """What training updates, each group with its learning rate."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @abstractmethod
    def quantized(self, level: Quantization, scripts: Collection[str] | None) -> Encoder:
        """A packed copy. It may drop tokens that are not Latin, Cyrillic, Greek or in `scripts`."""

    @abstractmethod
    def resumed(self, config: Any) -> Encoder:
        """A copy to train further, under a config of the same architecture."""

    @abstractmethod
    def weights(self) -> dict[str, Tensor]:
        """All that training changes, unpacked."""

    @abstractmethod
    def with_weights(self, weights: dict[str, Tensor]) -> Encoder:
        """A finished copy that has these `weights`."""

    @abstractmethod
    def unlike(self, other: Any) -> str | None:
        """What sets it apart from another of its architecture, if their weights do not line up."""

    @property
    def dropped_scripts(self) -> set[str]:
        return set()

    def finish(self) -> None:
        """Leave training, and take the form that is saved."""
        self.eval()

    @torch.inference_mode()
    def embed(self, texts: Sequence[str]) -> Tensor:
        """Vectors for any number of texts, on the CPU."""
        if len(texts) <= _TEXTS_AT_ONCE:
            vectors: Tensor = self(texts)
            return vectors.float().cpu()
        starts = range(0, len(texts), _TEXTS_AT_ONCE)
        return torch.cat([self.embed(texts[i : i + _TEXTS_AT_ONCE]) for i in starts])


def in_like_lengths(
    lengths: Sequence[int], budget: int, run: Callable[[list[int]], Tensor]
) -> Tensor:
    """Run groups of rows of like length, so that little is padding, and restore their order.

    `run` gets row numbers, longest first. A group holds at most `budget` padded tokens.
    """
    order = sorted(range(len(lengths)), key=lambda row: -lengths[row])
    outputs, start = [], 0
    while start < len(order):
        size = max(1, budget // max(1, lengths[order[start]]))
        outputs.append(run(order[start : start + size]))
        start += size
    joined = torch.cat(outputs)
    return joined.index_select(0, torch.tensor(order, device=joined.device).argsort())
