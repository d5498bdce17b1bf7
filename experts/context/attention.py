"""Causal attention that reads its cache a tile at a time.

transformers' own quantized caches unpack a whole layer at each step and mask all of it, so their
working memory grows with the text. Here it does not.
"""

import math
from functools import cache

import torch
from torch import Tensor

from experts.context.cache import LayerCache

TILE = 256 * 256  # pairs of a query and a key that one head scores at once
_LONGEST_TILE = 2048  # keys


def attend(
    queries: Tensor, past: LayerCache, start: int, scaling: float, window: int | None
) -> Tensor:
    """[texts, heads, tokens, width] in and out. The queries are those of tokens from `start` on."""
    count, end = queries.shape[2], start + queries.shape[2]
    # Heads that share their keys are scored as one longer head, in base 2, as exp2 is the faster.
    grouped = (queries.float() * (scaling / math.log(2))).reshape(past.heads, -1, past.width)
    peak = torch.full_like(grouped[..., :1], torch.finfo(grouped.dtype).min)
    total, outputs = torch.zeros_like(peak), torch.zeros_like(grouped)
    size = min(max(1, TILE // count), _LONGEST_TILE)
    room = grouped.new_empty(grouped.shape[:2].numel() * min(size, end))
    for first in range(max(0, start - window + 1) if window else 0, end, size):
        last = min(first + size, end)
        keys, values = past.read(slice(first, last))
        shape = torch.Size([*grouped.shape[:2], last - first])
        scores = torch.bmm(grouped, keys.mT, out=room[: shape.numel()].view(shape))
        if last > start + 1 or (window and first < end - window):
            ages = torch.arange(start, end)[:, None] - torch.arange(first, last)
            hidden = (ages < 0) | (ages >= (window or end))
            scores.unflatten(1, (-1, count)).masked_fill_(hidden.to(scores.device), -torch.inf)
        # A running softmax: what has been summed so far is scaled to the new peak.
        higher = torch.maximum(peak, scores.amax(2, keepdim=True))
        fade, peak = (peak - higher).exp2_(), higher
        # Far below the peak, exp2 gives subnormal numbers, which a CPU multiplies very slowly.
        weights = torch.threshold_(scores.sub_(peak), -80.0, -torch.inf).exp2_()
        total.mul_(fade).add_(weights.sum(2, keepdim=True))
        outputs.mul_(fade).baddbmm_(weights, values)
    return (outputs / total).view(queries.shape).to(queries.dtype)


@cache
def rotation(width: int, device: torch.device) -> Tensor:
    """Spreads a key's few large channels over all of them, so that they do not set its scale."""
    from scipy.fft import dct

    return torch.tensor(dct(torch.eye(width).numpy(), norm="ortho"), device=device)
