"""A backbone's forward and backward passes as CUDA graphs.

A small backbone on a small batch keeps a GPU waiting while Python launches its kernels one by one.
A graph launches them all at once.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

# A pass that reads a tensor's value, as some architectures' do, cannot be recorded.
_RECORDABLE = {"bert", "xlm-roberta"}


def can_replay(model: Any) -> bool:
    return model.device.type == "cuda" and model.config.model_type in _RECORDABLE


class _States(nn.Module):
    def __init__(self, model: nn.Module, run: Callable[..., Any]) -> None:
        super().__init__()
        self.model, self.run = model, run

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        return torch.as_tensor(self.run(input_ids=tokens, attention_mask=mask)[0])


def replay(model: Any) -> None:
    """From now on each pass overwrites the last, so its backward pass must come before the next.

    A graph has one shape. Smaller batches are padded to it, and a larger one is recorded anew.
    """
    plain, rows, width = model.forward, 0, 0
    graphed: Any = None

    def forward(input_ids: Tensor, attention_mask: Tensor, **_: Any) -> tuple[Tensor]:
        nonlocal graphed, rows, width
        texts, tokens = input_ids.shape
        if texts > rows or tokens > width:
            graphed, rows, width = None, max(rows, texts), max(width, tokens)
        wider, longer = (0, width - tokens), (0, 0, 0, rows - texts)
        inputs = tuple(pad(pad(own, wider), longer, value=1) for own in (input_ids, attention_mask))
        if graphed is None:
            mixed = torch.get_autocast_dtype("cuda"), torch.is_autocast_enabled("cuda")
            with torch.autocast("cuda", *mixed, cache_enabled=False):
                graphed = torch.cuda.make_graphed_callables(_States(model, plain), inputs)
        return (graphed(*inputs)[:texts, :tokens],)

    model.forward = forward
