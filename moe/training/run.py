"""Around the stages of training: processes, the checkpoint folder and the saved model."""

import atexit
import hashlib
import shutil
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from accelerate import Accelerator
from accelerate.utils import InitProcessGroupKwargs

from experts.errors import ExpertError
from moe.config import Config
from moe.errors import MoeError
from moe.glossary.concept import Glossary
from moe.storage.folder import save_model
from moe.training.stages import train_mixture
from moe.training.subwords import input_stamps

# The other processes wait while the main one indexes.
_PATIENCE = timedelta(hours=6)


def run_training(glossary: Glossary, config: Config, out: Path, overwrite: bool) -> None:
    """Train and save a model, resuming from the checkpoints of the same run if there are any."""
    started = time.monotonic()
    accelerator = _accelerator(config)
    out = out.resolve()
    checkpoints = out.with_name(out.name + ".training") / _fingerprint(glossary, config)
    try:
        trained = train_mixture(glossary, config, accelerator, checkpoints)
    except ExpertError as error:
        raise MoeError(str(error)) from error
    if trained:
        mixture, index = trained
        mixture.report["training seconds"] = round(time.monotonic() - started, 1)
        mixture.report["processes"] = accelerator.num_processes
        save_model(out, mixture, glossary.concepts, index, overwrite)
        shutil.rmtree(checkpoints, ignore_errors=True)
        with suppress(OSError):  # another run's checkpoints stay
            checkpoints.parent.rmdir()
    accelerator.wait_for_everyone()


def _accelerator(config: Config) -> Accelerator:
    handlers = [InitProcessGroupKwargs(timeout=_PATIENCE)]
    try:
        accelerator = Accelerator(mixed_precision=config.mixed_precision, kwargs_handlers=handlers)
    except ValueError as error:
        raise MoeError(f"accelerate could not start: {error}") from error
    if accelerator.num_processes > 1:
        atexit.register(accelerator.end_training)  # not sooner: a script may train again
    accelerator.wait_for_everyone()
    return accelerator


def _fingerprint(glossary: Glossary, config: Config) -> str:
    """Names a run by what decides its result, so that no other run resumes from it."""
    settings = config.model_dump_json(exclude={"tracking", "checkpoint_seconds"})
    return hashlib.sha256(
        repr((settings, glossary.concepts, glossary.splits, input_stamps(config))).encode()
    ).hexdigest()[:12]
