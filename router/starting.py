"""A router before it is trained."""

from collections.abc import Sequence

import torch
from torch import nn

from router.config import RouterConfig
from router.fusion import HIDDEN
from router.gate import HEADS, MAX_TOKENS, PADDING
from router.router import Router


def starting_router(
    config: RouterConfig, vocabulary: int, channels: Sequence[Sequence[float]]
) -> Router:
    """`channels` has, for each expert, the starting weight of each of its channels."""
    width, experts = config.width, len(channels)
    tokens = nn.Embedding(vocabulary, width, padding_idx=PADDING)
    positions = torch.randn(MAX_TOKENS, width) * 0.1
    nn.init.normal_(tokens.weight, std=0.1)
    layers: dict[str, nn.Module] = {
        "gate.tokens.": tokens,
        "gate.layer.": nn.TransformerEncoderLayer(width, HEADS, 2 * width),
        "gate.head.": (head := nn.Linear(width, experts, bias=False)),
    }
    nn.init.normal_(head.weight, std=0.01)
    start = torch.tensor([float(weight) for own in channels for weight in own])
    owners = torch.tensor([expert for expert, own in enumerate(channels) for _ in own])
    weights = {
        "gate.positions": positions,
        "gate.for_names": torch.zeros(experts),
        "fusion.start": start,
        "fusion.weights": start,
        "fusion.members": nn.functional.one_hot(owners).T.float(),
        "popularity": torch.tensor(config.popularity),
    }
    if config.fusion != "concat":
        layers["fusion.hidden."] = nn.Linear(len(start), HIDDEN)
        weights["fusion.out.weight"] = torch.zeros(experts, HIDDEN)
    for name, layer in layers.items():
        weights |= layer.state_dict(prefix=name)
    return Router(config, {name: own.numpy().copy() for name, own in weights.items()})
