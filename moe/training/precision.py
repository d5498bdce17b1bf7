"""The precision that a pretrained expert trains in on a CPU."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch
from accelerate import Accelerator

from experts.encoders.encoder import Encoder
from experts.encoders.pretrained import PretrainedEncoder
from moe.config import Config


def cpu_has_bf16() -> bool:
    """Without these instructions bfloat16 is emulated, and slower than float32."""
    found = getattr(torch.cpu, "get_capabilities", dict)()  # not in every supported torch
    return bool(found.get("avx512_bf16") or found.get("amx_bf16"))


@contextmanager
def fastest_precision(encoder: Encoder, config: Config, accelerator: Accelerator) -> Iterator[None]:
    """Around a forward pass: bfloat16 if the CPU has it, unless the user chose a precision."""
    with ExitStack() as stack:
        if isinstance(encoder, PretrainedEncoder) and accelerator.device.type == "cpu":
            mixed, model = accelerator.mixed_precision != "no", encoder.model
            if not (mixed or config.mixed_precision) and cpu_has_bf16():
                stack.enter_context(torch.autocast("cpu", torch.bfloat16))
            if mixed or torch.is_autocast_enabled("cpu"):
                # The fused attention's backward pass would take a third of such a step.
                stack.callback(model.set_attn_implementation, model.config._attn_implementation)
                model.set_attn_implementation("eager")
        yield
