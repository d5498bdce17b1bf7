"""Pairs a second beside sentence-transformers' trainer: python -m benchmarks.throughput

Both train one backbone in bf16, on the same pairs, in batches of one size that are cut at one
length. Both use chunks and recomputed activations if the config does. It runs on a GPU if there is
one.
"""

import argparse
import gc
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, islice, pairwise
from pathlib import Path
from statistics import median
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
from sentence_transformers.sentence_transformer.losses import (
    CachedMultipleNegativesRankingLoss,
    MultipleNegativesRankingLoss,
)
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
        return 1 / median(end - start for start, end in pairwise(self.ends[_WARM_UP - 1 :]))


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
        activation_checkpointing=own.training.gradient_checkpointing,
        use_cpu=not torch.cuda.is_available(),
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    data = Dataset.from_dict({"query": [p.query for p in pairs], "term": [p.target for p in pairs]})
    if chunk := own.training.chunk_size:
        loss = CachedMultipleNegativesRankingLoss(model, mini_batch_size=chunk)
    else:
        loss = MultipleNegativesRankingLoss(model)
    SentenceTransformerTrainer(model, arguments, data, loss=loss, callbacks=[clock]).train()
    return clock.steps_a_second()


def _cost(train: Callable[[], float], pairs: int) -> dict[str, float]:
    gc.collect()
    if not torch.cuda.is_available():
        return {"pairs a second": round(train() * pairs, 1)}
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    rate = round(train() * pairs)
    return {"pairs a second": rate, "peak MB": round(torch.cuda.max_memory_allocated() / 1e6)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", default="base", help="whose pretrained expert to train")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--steps", type=int, default=14, help=f"the first {_WARM_UP} are not timed")
    parser.add_argument("--name", help="of the results' file; unset, the config's")
    arguments = parser.parse_args()
    config = load_config(arguments.config, arguments.set)
    own = next(own for own in config.experts.values() if isinstance(own, PretrainedConfig))
    documents = [*map(Document.of, read_glossary("physics").concepts)]
    pairs = training_examples(documents, [[]] * len(documents), own.training)
    size = own.training.batch_size
    order = chain.from_iterable(batches(pairs, own.training, 0, None))
    steps = [step for _ in range(arguments.steps) if len(step := [*islice(order, size)]) == size]
    with TemporaryDirectory() as folder:
        peer = partial(theirs, own, steps, Path(folder))
        trainers = {
            "Morphemoe": partial(ours, config, own, steps, Path(folder)),
            "sentence-transformers, LoRA": partial(peer, lora=True),
            "sentence-transformers, all weights": partial(peer, lora=False),
        }
        costs = {name: _cost(train, size) for name, train in trainers.items()}
    gpu = torch.cuda.is_available()
    device = torch.cuda.get_device_name() if gpu else f"CPU, {torch.get_num_threads()} threads"
    setting = {"device": device, "expert": own.model_dump(mode="json"), "steps": len(steps)}
    name = arguments.name or Path(arguments.config).stem
    save_results(f"throughput-{'gpu' if gpu else 'cpu'}-{name}", setting | {"trainers": costs})
    rows = [[name, *map(str, own.values())] for name, own in costs.items()]
    print_table([device, *costs["Morphemoe"]], rows)


if __name__ == "__main__":
    main()
