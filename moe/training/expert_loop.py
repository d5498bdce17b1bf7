"""Training one expert, on one process or many."""

import logging
import sys
import time
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator
from torch.nn.parallel import DistributedDataParallel
from tqdm import tqdm

from experts.encoders.encoder import Encoder
from moe.config import Config
from moe.errors import MoeError
from moe.training.checkpoint import load_checkpoint, save_checkpoint
from moe.training.contrastive import contrastive_loss
from moe.training.examples import Example
from moe.training.precision import fastest_precision
from moe.training.tracking import Tracker

log = logging.getLogger("moe")

_WARM_UP = 0.06


def train_expert(
    name: str,
    encoder: Encoder,
    batches: Iterable[list[Example]],
    steps: int,
    temperature: float,
    *,
    config: Config,
    accelerator: Accelerator,
    tracker: Tracker,
    checkpoint: Path,
) -> None:
    adam = torch.optim.AdamW(encoder.parameter_groups(), weight_decay=0.0, fused=True)
    peaks = [group["lr"] for group in adam.param_groups]
    done = load_checkpoint(checkpoint, adam)
    if done:
        log.info("%s: resuming after step %d of %d", name, done, steps)
    # Each process packs the same weights itself, and neither gloo nor NCCL could send int16.
    packed = [key for key, own in encoder.named_parameters() if not own.is_floating_point()]
    DistributedDataParallel._set_params_and_buffers_to_ignore_for_model(encoder, packed)
    model, optimiser = accelerator.prepare(encoder, adam)
    model.train()

    def encode(texts: list[str]) -> torch.Tensor:
        with fastest_precision(encoder, config, accelerator):
            return torch.as_tensor(model(texts))

    saved = time.monotonic()
    bar = tqdm(
        islice(batches, done, None),
        name,
        steps,
        initial=done,
        disable=not (accelerator.is_main_process and log.isEnabledFor(logging.INFO)),
        mininterval=0.1 if sys.stderr.isatty() else 30,  # a log file needs few lines
    )
    for step, batch in enumerate(bar, done):
        entropy = [config.seed, step, accelerator.process_index, *name.encode()]
        torch.manual_seed(np.random.SeedSequence(entropy).generate_state(1)[0])
        factor = min((step + 1) / max(1, _WARM_UP * steps), (steps - step) / steps)
        for group, peak in zip(optimiser.param_groups, peaks, strict=True):
            group["lr"] = peak * factor

        loss, accuracy = contrastive_loss(encode, batch, temperature, accelerator)
        if not loss.isfinite():
            raise MoeError(f"expert '{name}' diverged at step {step}; lower its learning_rate")
        # Each process holds its own rows' part of the gradient, and the parts get averaged.
        accelerator.backward(loss * accelerator.num_processes)
        optimiser.step()
        optimiser.zero_grad()

        tracker.log_step(name, step, {"loss": loss.item(), "accuracy": accuracy.item()})
        bar.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
        finished = step + 1 == steps
        due = time.monotonic() - saved >= config.checkpoint_seconds
        if accelerator.is_main_process and (due or finished):
            save_checkpoint(checkpoint, step + 1, adam, finished)
            saved = time.monotonic()
    accelerator.unwrap_model(model, keep_fp32_wrapper=False)
    accelerator.free_memory()
    encoder.finish()
