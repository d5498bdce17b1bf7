"""The model of the bundled sample, trained on first use and then cached."""

import hashlib
import logging
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from moe.config import load_config
from moe.glossary.loading import SAMPLE
from moe.storage.cache import cache_folder

log = logging.getLogger("moe")


def sample_model() -> Path:
    config = load_config("fast", {"tracking.mode": "disabled"})
    recipe = (version("morphemoe") + config.model_dump_json()).encode() + SAMPLE.read_bytes()
    folder = cache_folder() / f"sample-{hashlib.sha256(recipe).hexdigest()[:12]}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                log.info("Training on the bundled sample; this happens once")
                from moe.training.plan import plan_training
                from moe.training.run import run_training

                run_training(plan_training("sample", config, ()), folder, overwrite=False)
    return folder
