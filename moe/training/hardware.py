"""An encoder as it trains on this hardware: precision, recomputed activations, sharding."""

import copy
import os
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from accelerate import Accelerator
from torch import Tensor, nn

from experts.encoders.encoder import Encoder
from experts.encoders.pretrained import PretrainedEncoder
from moe.config import Config
from moe.errors import MoeError


def cpu_has_bf16() -> bool:
    """Without these instructions bfloat16 is emulated, and slower than float32."""
    found = torch.cpu.get_capabilities()
    return bool(found.get("avx512_bf16") or found.get("amx_bf16"))


def is_sharded(accelerator: Accelerator) -> bool:
    """The launcher's own variable, as accelerate's state shows FSDP only on a GPU."""
    asked = os.environ.get("ACCELERATE_USE_FSDP", "").lower() == "true"
    return asked and accelerator.num_processes > 1


def backbone_device(accelerator: Accelerator) -> torch.device:
    """One that will be sharded goes to the device a layer at a time."""
    return torch.device("cpu" if is_sharded(accelerator) else accelerator.device)


def training_forward(
    encoder: Encoder, config: Config, accelerator: Accelerator
) -> Callable[[list[str]], Tensor]:
    """It trains the weights of `encoder`, and leaves the rest of it as it is."""
    precision = accelerator.autocast
    if isinstance(encoder, PretrainedEncoder):
        encoder = _twin(encoder)
        on_cpu, mixed = accelerator.device.type == "cpu", accelerator.mixed_precision != "no"
        # The small experts multiply few matrices, and would gain nothing.
        if on_cpu and not (mixed or config.mixed_precision) and cpu_has_bf16():
            precision, mixed = partial(torch.autocast, "cpu", torch.bfloat16), True
        if on_cpu and mixed:  # the fused attention's backward pass would take a third of a step
            encoder.model.set_attn_implementation("eager")
        encoder.train()
        if encoder.config.training.gradient_checkpointing:
            _recompute(encoder)
        if is_sharded(accelerator):
            _shard(encoder, accelerator)
    else:
        encoder.train()

    def encode(texts: list[str]) -> Tensor:
        with precision():
            return torch.as_tensor(encoder(texts))

    return encode


def _twin(encoder: PretrainedEncoder) -> PretrainedEncoder:
    """With the same trained weights, and its own handles on the frozen ones."""
    handles = {
        id(own): own if own.requires_grad else nn.Parameter(own.data, requires_grad=False)
        for own in encoder.model.parameters()
    }
    return encoder.with_model(copy.deepcopy(encoder.model, handles))


def _layers(encoder: PretrainedEncoder) -> list[Any]:
    from transformers.modeling_layers import GradientCheckpointingLayer

    return [own for own in encoder.modules() if isinstance(own, GradientCheckpointingLayer)]


def _recompute(encoder: PretrainedEncoder) -> None:
    if not _layers(encoder):
        raise MoeError(
            f"the backbone '{encoder.config.backbone}' has no gradient checkpointing; "
            "set training.gradient_checkpointing=false, and a smaller chunk_size"
        )
    encoder.model.activation_checkpointing_enable({"use_reentrant": False})
    for layer in _layers(encoder):
        layer.training = True  # which it needs; what is inside it still has no dropout


def _shard(encoder: PretrainedEncoder, accelerator: Accelerator) -> None:
    """Only the frozen backbone, which is nearly all of it, so checkpoints are as ever."""
    from torch.distributed.device_mesh import init_device_mesh
    from torch.distributed.fsdp import fully_shard

    trained = {own for own in encoder.parameters() if own.requires_grad}
    for own in trained:
        own.data = own.data.to(accelerator.device)
    mesh = init_device_mesh(accelerator.device.type, (accelerator.num_processes,))
    for part in [encoder.model.get_input_embeddings(), *_layers(encoder), encoder]:
        fully_shard(part, mesh=mesh, ignored_params=trained)
    encoder.in_one_pass = True  # every process must gather each layer as often as the others
