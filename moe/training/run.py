"""Around the stages of training: processes, pairs, the checkpoint folder and the saved model."""

import atexit
import hashlib
import logging
import shutil
import time
from contextlib import suppress
from pathlib import Path

from accelerate import Accelerator
from accelerate.utils import InitProcessGroupKwargs

from experts.errors import ExpertError
from moe.config import Config
from moe.errors import MoeError
from moe.mixture.documents import Document
from moe.mixture.exporting import with_runners
from moe.mixture.quantizing import check_concepts, dense_experts
from moe.routing.model import Model
from moe.storage.folder import save_model
from moe.training.hardware import is_sharded
from moe.training.plan import Lesson, Plan
from moe.training.processes import PATIENCE
from moe.training.stages import train_pair
from moe.training.subwords import input_stamps
from moe.training.switch_loop import routed
from moe.training.tracking import tracked

log = logging.getLogger("moe")


def run_training(plan: Plan, out: Path, overwrite: bool, parent: bytes = b"") -> None:
    """Train and save a model, resuming from the checkpoints of the same run if there are any.

    `parent` is the manifest of the model that it starts from.
    """
    for lesson in plan.lessons.values():
        if lesson.parent:
            check_concepts(lesson.parent.mixture, lesson.glossary.concepts)
    config, out, model = plan.config, out.resolve(), Model(dict(plan.kept))
    accelerator = _accelerator(config)
    checkpoints = out.with_name(out.name + ".training")
    runs = {name: _fingerprint(name, lesson, parent) for name, lesson in plan.lessons.items()}
    with tracked(config, next(iter(runs.values())), accelerator.is_main_process) as tracker:
        # Pairs share no trained weight. So all processes train one at a time, and none can be
        # left waiting for the gradient of a pair that had no query.
        for name, lesson in plan.lessons.items():
            if name:
                log.info("%s the pair '%s'", "Continuing" if lesson.parent else "Training", name)
            started, kept = time.monotonic(), checkpoints / runs[name]
            try:
                pair = train_pair(lesson, accelerator, tracker.of(name, kept), kept)
            except ExpertError as error:
                raise MoeError(str(error)) from error
            if pair:
                pair.mixture.report["training seconds"] = round(time.monotonic() - started, 1)
                pair.mixture.report["processes"] = accelerator.num_processes
                if is_sharded(accelerator):
                    pair.mixture.report["sharded"] = True
                for expert in dense_experts(pair.mixture).values():
                    expert.encoder.cpu()
                if accelerator.device.type != "cpu":
                    pair.mixture = with_runners(pair.mixture, [*map(Document.of, pair.concepts)])
                model = model.with_pairs({name: pair})
                model.share_backbones()
            accelerator.wait_for_everyone()
        if accelerator.is_main_process and any(plan.lessons):
            model = routed(model.pairs, config.switch, config.seed, tracker)
    if accelerator.is_main_process:
        save_model(out, model, overwrite)
        for run in runs.values():
            shutil.rmtree(checkpoints / run, ignore_errors=True)
        with suppress(OSError):  # another run's checkpoints stay
            checkpoints.rmdir()
    accelerator.wait_for_everyone()


def _accelerator(config: Config) -> Accelerator:
    handlers = [InitProcessGroupKwargs(timeout=PATIENCE)]
    try:
        accelerator = Accelerator(mixed_precision=config.mixed_precision, kwargs_handlers=handlers)
    except ValueError as error:
        raise MoeError(f"accelerate could not start: {error}") from error
    if accelerator.num_processes > 1:
        atexit.register(accelerator.end_training)  # not sooner: a script may train again
    accelerator.wait_for_everyone()
    return accelerator


def _fingerprint(name: str, lesson: Lesson, parent: bytes) -> str:
    """Names a run by what decides its result, so that no other run resumes from it."""
    glossary, config = lesson.glossary, lesson.config
    settings = config.model_dump_json(exclude={"tracking", "checkpoint_seconds"})
    inputs = glossary.concepts, glossary.splits, input_stamps(config), lesson.taught, parent
    return hashlib.sha256(repr((name, settings, inputs)).encode()).hexdigest()[:12]
