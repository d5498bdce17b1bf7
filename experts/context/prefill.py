"""Reading a long text with a causal model, a chunk at a time."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from experts.config import DenseConfig
from experts.context.attention import attend, rotation
from experts.context.cache import LayerCache, layer_shapes
from experts.quantization.levels import Quantization

_ATTENTION = "morphemoe"
_PLAIN_ATTENTION = {"full_attention", "sliding_attention"}


def is_causal(model: nn.Module) -> bool:
    return any(getattr(module, "is_causal", False) for module in model.modules())


def can_prefill(model: Any) -> bool:
    """Whether all that a model remembers is plain attention's keys and values."""
    from transformers.cache_utils import get_layer_types_and_kwargs

    return (
        is_causal(model)
        and model.is_backend_compatible()
        and model._supports_sdpa  # not so with attention sinks
        and set(get_layer_types_and_kwargs(model.config)[0]) <= _PLAIN_ATTENTION
        and not getattr(model.config, "attn_logit_softcapping", None)
        and not getattr(model.config, "kv_lora_rank", None)  # keys and values differ in width
    )


def hidden_states(
    model: Any, inputs: Tensor, mask: Tensor, config: DenseConfig
) -> Iterator[Tensor]:
    """The last layer's states of texts that are padded on the right, in one chunk or several.

    `mask` says which tokens are there, or else is what each head adds to its logits.
    """
    tokens, plain = inputs.shape[1], mask.dim() == 2
    if (
        tokens > config.prefill_tokens
        and plain
        and not torch.is_grad_enabled()
        and can_prefill(model)
    ):
        context = Context(model, tokens, config.cache_quantization)
        return map(context.read, inputs.split(config.prefill_tokens, 1))
    options = {"use_cache": False} if getattr(model.config, "use_cache", False) else {}
    return iter(
        [model(**_named(inputs), attention_mask=mask.long() if plain else mask, **options)[0]]
    )


class Context:
    """What a model has read so far of some texts, of at most `capacity` tokens."""

    def __init__(self, model: Any, capacity: int, level: Quantization | None = None) -> None:
        from transformers import AttentionInterface

        AttentionInterface.register(_ATTENTION, _attention)
        self.model = model
        self.capacity = capacity
        self.level = level
        self.length = 0
        self.layers: list[LayerCache] = []

    @torch.inference_mode()
    def read(self, inputs: Tensor) -> Tensor:
        """The states of the next tokens, from their numbers or their vectors."""
        end = self.length + inputs.shape[1]
        if end > self.capacity:
            raise ValueError(f"this context has room for {self.capacity} tokens, not {end}")
        # All at once: made between a pass's temporaries, they would pin the holes that those leave.
        self.layers = self.layers or [
            LayerCache(len(inputs) * heads, width, self.capacity, self.level, inputs.device)
            for heads, width in layer_shapes(self.model.config)
        ]
        positions = torch.arange(self.length, end, device=inputs.device)[None]
        usual = self.model.config._attn_implementation
        self.model.set_attn_implementation(_ATTENTION)
        try:
            outputs = self.model(
                **_named(inputs), position_ids=positions, use_cache=False, context=self
            )
        finally:
            self.model.set_attn_implementation(usual)
        self.length = end
        return torch.as_tensor(outputs[0])


def _named(inputs: Tensor) -> dict[str, Tensor]:
    return {"inputs_embeds" if inputs.is_floating_point() else "input_ids": inputs}


def _attention(
    layer: Any,
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    mask: None,
    *,
    context: Context,
    scaling: float | None = None,
    sliding_window: int | None = None,
    **unused: Any,
) -> tuple[Tensor, None]:
    """transformers calls this in the place of a layer's own attention."""
    past = context.layers[layer.layer_idx]
    if context.level:
        turn = rotation(past.width, keys.device).to(keys.dtype)
        queries, keys, values = queries @ turn, keys @ turn, values @ turn
    past.write(context.length, keys, values)
    outputs = attend(queries, past, context.length, scaling or past.width**-0.5, sliding_window)
    return (outputs @ turn.T if context.level else outputs).transpose(1, 2).contiguous(), None
