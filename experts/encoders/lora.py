"""LoRA on a backbone: put on, taken off, folded in. No function changes a tensor in place.

So any number of models may hold the same backbone's tensors, each with its own LoRA.
"""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from experts.config import PretrainedConfig
from experts.errors import ExpertError
from experts.quantization.layers import sharing_weights

Factors = dict[str, Tensor]  # A and B of every layer, under peft's names

_NAME = "default"


def has_lora(model: Any) -> bool:
    return hasattr(model, "unload")


def with_lora(backbone: Any, config: PretrainedConfig, factors: Factors) -> Any:
    """With no factors, it starts at no change."""
    from peft import LoraConfig, get_peft_model, set_peft_model_state_dict

    lora = LoraConfig(
        r=config.lora_rank,
        lora_alpha=config.lora_alpha,
        target_modules="all-linear",
        exclude_modules=r".*pooler.*" if getattr(backbone, "pooler", None) else None,  # never run
    )
    tuned = get_peft_model(sharing_weights(backbone), lora)
    if factors:
        set_peft_model_state_dict(tuned, dict(factors))
    return tuned


def with_saved_lora(backbone: Any, folder: Path) -> Any:
    from peft import PeftModel

    if not (folder / "adapter_model.safetensors").is_file():  # peft would ask the hub next
        raise ExpertError(f"{folder}: adapter_model.safetensors is missing")
    return PeftModel.from_pretrained(backbone, folder)


def without_lora(model: Any) -> Any:
    copy = sharing_weights(model)
    return copy.unload() if has_lora(model) else copy


def factors_of(tuned: Any) -> Factors:
    from peft import get_peft_model_state_dict

    return dict(get_peft_model_state_dict(tuned, save_embedding_layers=False))


@torch.no_grad()
def tuned_weights(tuned: Any, share: float = 1) -> dict[str, Tensor]:
    """The weight of each layer that has LoRA, plus this share of LoRA's product."""
    return {
        name: layer.get_base_layer().weight + share * layer.get_delta_weight(_NAME)
        for name, layer in _layers(tuned).items()
    }


def folded(tuned: Any, weights: dict[str, Tensor]) -> Any:
    """A backbone with no LoRA, whose layers have these weights."""
    copy = sharing_weights(tuned)
    for name, layer in _layers(copy).items():
        layer.get_base_layer().weight = nn.Parameter(weights[name], requires_grad=False)
    return copy.unload()


@torch.no_grad()
def fit_lora(tuned: Any, weights: dict[str, Tensor]) -> None:
    """Set LoRA to come as near to these weights as its rank allows."""
    for name, layer in _layers(tuned).items():
        change = (weights[name] - layer.get_base_layer().weight) / layer.scaling[_NAME]
        left, sizes, right = torch.linalg.svd(change, full_matrices=False)
        down, up = layer.lora_A[_NAME], layer.lora_B[_NAME]
        rank = min(len(sizes), len(down.weight))
        # A keeps rows of unit length, so that it can be trained further where B is zero.
        parts = torch.zeros_like(down.weight), torch.zeros_like(up.weight)
        parts[0][:rank], parts[1][:, :rank] = right[:rank], left[:, :rank] * sizes[:rank]
        down.weight, up.weight = map(nn.Parameter, parts)


def _layers(tuned: Any) -> dict[str, Any]:
    return {name: layer for name, layer in tuned.named_modules() if hasattr(layer, "lora_A")}
