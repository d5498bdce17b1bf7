"""Pairs a second beside sentence-transformers' trainer: python -m benchmarks.throughput

Both train LoRA of one rank on one backbone, in bf16, on the same batches cut at the same length.
It runs on a GPU if there is one.
"""

import argparse
import time
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from accelerate import Accelerator
from datasets import Dataset
from peft import LoraConfig
from sentence_transformers import (
    SentenceTransformer,
    SentenceTransformerTrainer,
    SentenceTransformerTrainingArguments,
)
from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss
from transformers import TrainerCallback

from benchmarks.reporting import print_table, save_results
from experts.config import PretrainedConfig
from experts.encoders.pretrained import PretrainedEncoder
from moe.config import Config, load_config
from moe.glossary.loading import read_glossary
from moe.mixture.documents import Document
from moe.training.examples import Example, batches, training_examples
from moe.training.expert_loop import train_expert
from moe.training.tracking import Tracker

_WARM_UP = 2  # steps that are not timed


class _Clock(Tracker, TrainerCallback):
    """Notes when each step of either trainer ends."""

    def __init__(self) -> None:
        super().__init__()
        self.ends: list[float] = []

    def log_step(self, *_: Any, **__: Any) -> None:
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        self.ends.append(time.perf_counter())

    on_step_end = log_step

    def steps_a_second(self) -> float:
        return (len(self.ends) - _WARM_UP) / (self.ends[-1] - self.ends[_WARM_UP - 1])


def ours(
    config: Config, own: PretrainedConfig, steps: Sequence[list[Example]], scratch: Path
) -> float:
    accelerator, clock = Accelerator(mixed_precision="bf16"), _Clock()
    train_expert(
        "Morphemoe",
        PretrainedEncoder.create(own, accelerator.device),
        steps,
        len(steps),
        {},
        config=config,
        accelerator=accelerator,
        tracker=clock,
        checkpoint=scratch / "checkpoint.safetensors",
    )
    return clock.steps_a_second()


def theirs(
    own: PretrainedConfig, steps: Sequence[list[Example]], scratch: Path, lora: bool
) -> float:
    model, clock, pairs = SentenceTransformer(own.backbone), _Clock(), [*chain(*steps)]
    model.max_seq_length = own.training_tokens
    if lora:
        rank, alpha = own.lora_rank, own.lora_alpha
        model.add_adapter(LoraConfig(r=rank, lora_alpha=alpha, target_modules="all-linear"))
    arguments = SentenceTransformerTrainingArguments(
        str(scratch),
        num_train_epochs=1,
        per_device_train_batch_size=own.training.batch_size,
        bf16=True,
        use_cpu=not torch.cuda.is_available(),
        save_strategy="no",
        report_to="none",
    )
    data = Dataset.from_dict({"query": [p.query for p in pairs], "term": [p.target for p in pairs]})
    loss = MultipleNegativesRankingLoss(model)
    SentenceTransformerTrainer(model, arguments, data, loss=loss, callbacks=[clock]).train()
    return clock.steps_a_second()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", default="base", help="whose pretrained expert to train")
    parser.add_argument("--steps", type=int, default=14, help=f"the first {_WARM_UP} are not timed")
    arguments = parser.parse_args()
    config = load_config(arguments.config)
    own = next(own for own in config.experts.values() if isinstance(own, PretrainedConfig))
    documents = [*map(Document.of, read_glossary("physics").concepts)]
    pairs = training_examples(documents, [[]] * len(documents), own.training)
    size = own.training.batch_size
    whole = (batch for batch in batches(pairs, own.training, 0, None) if len(batch) >= size - 1)
    steps = [*islice(whole, arguments.steps)]
    with TemporaryDirectory() as folder:
        speeds = {
            "Morphemoe": ours(config, own, steps, Path(folder)),
            "sentence-transformers, LoRA": theirs(own, steps, Path(folder), lora=True),
            "sentence-transformers, all weights": theirs(own, steps, Path(folder), lora=False),
        }
    rates = {name: round(speed * len(steps[0]), 1) for name, speed in speeds.items()}
    gpu = torch.cuda.is_available()
    device = torch.cuda.get_device_name() if gpu else f"CPU, {torch.get_num_threads()} threads"
    setting = {"device": device, "backbone": own.backbone, "batch": size, "steps": len(steps)}
    save_results(f"throughput-{'gpu' if gpu else 'cpu'}", setting | {"pairs a second": rates})
    print_table([device, "Pairs a second"], [[name, str(rate)] for name, rate in rates.items()])


if __name__ == "__main__":
    main()
