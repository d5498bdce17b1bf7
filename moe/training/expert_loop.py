"""Training one expert, on one process or many."""

import logging
import math
import sys
import time
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path

import numpy as np
import psutil
import torch
from accelerate import Accelerator
from accelerate.utils import broadcast
from tqdm import tqdm

from experts.encoders.encoder import Encoder
from experts.encoders.pretrained import PretrainedEncoder
from moe.config import Config
from moe.errors import MoeError
from moe.training.checkpoint import load_checkpoint, save_checkpoint
from moe.training.contrastive import retrieval
from moe.training.examples import Example
from moe.training.gradients import backward, sum_gradients
from moe.training.hardware import is_sharded, training_forward
from moe.training.joint import Task
from moe.training.tracking import Tracker

log = logging.getLogger("moe")

_WARM_UP, _HEAD_RATE = 0.06, 0.01


def train_expert(
    name: str,
    encoder: Encoder,
    batches: Iterable[list[Example]],
    steps: int,
    tasks: Mapping[str, Task],
    *,
    config: Config,
    accelerator: Accelerator,
    tracker: Tracker,
    checkpoint: Path,
) -> None:
    schedule, encode = encoder.config.training, training_forward(encoder, config, accelerator)
    groups = encoder.parameter_groups()
    if heads := [
        own for task in tasks.values() for own in task.to(accelerator.device).parameters()
    ]:
        groups.append({"params": heads, "lr": _HEAD_RATE})
    adam = torch.optim.AdamW(groups, weight_decay=0.0, fused=True)
    peaks = [group["lr"] for group in adam.param_groups]
    parameters = [own for group in adam.param_groups for own in group["params"]]
    if done := load_checkpoint(checkpoint, adam):
        log.info("%s: resuming after step %d of %d", name, done, steps)
    broadcast([own.data for own in parameters])  # rounding may have set them apart
    optimiser, saved = accelerator.prepare_optimizer(adam), time.monotonic()
    bar = tqdm(
        islice(batches, done, None),
        name,
        steps,
        initial=done,
        disable=not (accelerator.is_main_process and log.isEnabledFor(logging.INFO)),
        mininterval=0.1 if sys.stderr.isatty() else 30,  # a log file needs few lines
    )
    for step, batch in enumerate(bar, done):
        started = time.perf_counter()
        factor = min((step + 1) / max(1, _WARM_UP * steps), (steps - step) / steps)
        for group, peak in zip(optimiser.param_groups, peaks, strict=True):
            group["lr"] = peak * factor
        objectives = [retrieval(batch, schedule.temperature)] + [
            task.objective(key, schedule, getattr(schedule.joint, key), f"{config.seed} {step}")
            for key, task in tasks.items()
        ]
        entropy = [config.seed, step, accelerator.process_index, *name.encode()]
        seed = int(np.random.SeedSequence(entropy).generate_state(1)[0])
        figures = backward(encode, objectives, schedule.chunk_size, seed, accelerator)
        if not all(map(math.isfinite, figures.values())):
            raise MoeError(f"expert '{name}' diverged at step {step}; lower its learning_rate")
        sum_gradients(parameters, accelerator)
        optimiser.step()
        optimiser.zero_grad()

        figures["pairs_a_second"] = len(batch) / (time.perf_counter() - started)
        tracker.log_step(name, step, figures | {"memory_mb": _memory(accelerator.device) / 1e6})
        bar.set_postfix(loss=f"{figures['loss']:.3f}", refresh=False)
        finished = step + 1 == steps
        due = time.monotonic() - saved >= config.checkpoint_seconds
        if accelerator.is_main_process and (due or finished):
            save_checkpoint(checkpoint, step + 1, adam, finished)
            tracker.save()
            saved = time.monotonic()
    adam.state.clear()  # the accelerator keeps its optimisers
    adam.param_groups.clear()
    if isinstance(encoder, PretrainedEncoder):
        accelerator.free_memory()  # collects garbage, which can outlast a small expert's training
        if is_sharded(accelerator):
            encoder.to(accelerator.device if accelerator.is_main_process else "cpu")
    encoder.finish()


def _memory(device: torch.device) -> int:
    """The peak on a GPU. On a CPU, what the process holds."""
    if device.type == "cuda":
        return torch.cuda.max_memory_allocated(device)
    return int(psutil.Process().memory_info().rss)
