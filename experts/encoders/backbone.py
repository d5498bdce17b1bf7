"""Loading and saving a Hugging Face model and its tokenizer, safely and quietly."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from experts.errors import ExpertError
from experts.quantization.layers import pack_layers
from experts.quantization.levels import Quantization
from experts.quantization.matrix import PackedMatrix

_PACKED = "packed.safetensors"  # not transformers' own name, as it could not read the file
_ROUNDING = 2e-6


def load_backbone(name: str, level: Quantization | None, device: torch.device) -> tuple[Any, Any]:
    """The tokenizer and model at a hub name or in a folder. No pickle or remote code is run."""
    advice = (
        "check its name and the connection, or train with '--config fast', which downloads nothing"
    )
    with hub(f"could not load the backbone '{name}'", advice) as transformers:
        # What will be packed is only mapped from its file, so that it need not fit in memory.
        model = transformers.AutoModel.from_pretrained(
            name,
            use_safetensors=True,
            trust_remote_code=False,
            use_kernels=False,  # or it would fetch compiled code from the hub, and run it
            dtype="auto" if level else torch.float32,
            device_map=None if level else {"": device},
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if level:
        pack_layers(model, level, device)
        for parameter in model.parameters():
            if parameter.is_floating_point():  # a copy, so that the file is let go
                parameter.data = parameter.data.to(device, torch.float32, copy=True)
        model.to(device)
    for layer in model.modules():
        # Format 2's bitsandbytes layers would repack themselves as they ran, which not all can.
        if getattr(layer, "support_avx512bf16_for_cpu", False):
            layer.support_avx512bf16_for_cpu = False
    return tokenizer, model


def restore_backbone(
    folder: Path, level: Quantization | None, device: torch.device
) -> tuple[Any, Any]:
    """What `save_backbone` wrote. Packed weights are never unpacked on the way."""
    if not level or not (folder / _PACKED).exists():
        return load_backbone(str(folder), None, device)
    from accelerate import init_empty_weights

    with hub(f"could not load the backbone in {folder}", "copy the model again") as transformers:
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        with init_empty_weights(include_buffers=False):
            model = transformers.AutoModel.from_config(
                config, dtype=torch.float32, trust_remote_code=False
            )
    pack_layers(model, level)
    model.load_state_dict(load_file(folder / _PACKED), assign=True)
    return tokenizer, model.to(device)


def save_backbone(tokenizer: Any, model: Any, folder: Path) -> None:
    tokenizer.save_pretrained(folder)
    if not any(isinstance(module, PackedMatrix) for module in model.modules()):
        # transformers cannot undo the renaming that it applied to format 2's bitsandbytes layers.
        model.save_pretrained(
            folder, save_original_format=not getattr(model, "is_quantized", False)
        )
        return
    model.config.save_pretrained(folder)
    save_file(model.state_dict(), folder / _PACKED)
    if tokenizer.is_fast:  # indentation is half of the file
        tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)


def same_tokens(one: Any, other: Any) -> bool:
    return one is other or bool(one.get_vocab() == other.get_vocab())


def same_weights(one: Any, other: Any) -> bool:
    """But for the rounding of LoRA that was folded in and taken out again."""
    ours, theirs = one.state_dict(), other.state_dict()
    return _shapes(ours) == _shapes(theirs) and all(
        own.equal(theirs[name])
        or (own.is_floating_point() and own.allclose(theirs[name], rtol=0, atol=_ROUNDING))
        for name, own in ours.items()
    )


def same_shapes(one: Any, other: Any) -> bool:
    return _shapes(one.state_dict()) == _shapes(other.state_dict())


def _shapes(state: dict[str, torch.Tensor]) -> dict[str, torch.Size]:
    return {name: own.shape for name, own in state.items()}


@contextmanager
def hub(failure: str, advice: str) -> Iterator[Any]:
    """transformers, with no telemetry and no chatter. Any error inside becomes one line."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # Without this, transformers asks the hub to convert a model that has no safetensors.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    import transformers
    from huggingface_hub.utils import logging as hub_logging

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    hub_logging.set_verbosity_error()
    logging.getLogger("bitsandbytes").setLevel(logging.ERROR)  # int8 reports each cast to fp16
    try:
        yield transformers
    except Exception as error:  # the hub's client and each model class raise their own kinds
        cause = str(error).strip().split("\n")[0][:200]
        raise ExpertError(f"{failure} ({cause}); {advice}") from error
