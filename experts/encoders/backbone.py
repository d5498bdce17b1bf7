"""Loading a Hugging Face model and its tokenizer, safely and quietly."""

import logging
import os
from typing import Any

import torch

from experts.errors import ExpertError


def load_backbone(name: str, quantization: str | None, device: torch.device) -> tuple[Any, Any]:
    """The tokenizer and model at a hub name or in a folder. No pickle or remote code is run."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # Without this, transformers asks the hub to convert a model that has no safetensors.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    import transformers
    from huggingface_hub.utils import logging as hub_logging

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    hub_logging.set_verbosity_error()
    logging.getLogger("bitsandbytes").setLevel(logging.ERROR)  # int8 reports each cast to fp16
    options: dict[str, Any] = {"dtype": torch.float32, "device_map": {"": device}}
    if quantization:
        options["quantization_config"] = transformers.BitsAndBytesConfig(
            load_in_8bit=quantization == "int8",
            load_in_4bit=quantization == "nf4",
            bnb_4bit_quant_type="nf4",
        )
    try:
        model = transformers.AutoModel.from_pretrained(
            name, use_safetensors=True, trust_remote_code=False, **options
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # the hub's client and each model class raise their own kinds
        cause = str(error).strip().split("\n")[0][:200]
        raise ExpertError(
            f"could not load the backbone '{name}' ({cause}); check its name and the connection, "
            "or train with '--config fast', which downloads nothing"
        ) from error
    return tokenizer, model
