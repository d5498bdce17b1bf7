"""The presets, trained once for each task and config."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path

from benchmarks.processes import measure_process
from benchmarks.reporting import CACHE
from benchmarks.tasks import Task
from moe import ReverseDictionary
from moe.config import Overrides, load_config


def cache_of(name: str, preset: str, overrides: Overrides = ()) -> Path:
    config = load_config(preset, overrides)
    settings = config.model_dump_json(exclude={"tracking"}, exclude_defaults=True)
    digest = hashlib.sha256(settings.encode()).hexdigest()[:8]
    return CACHE / f"{name}-{preset}-{digest}"


def kept(folder: Path, make: Callable[[Path], object]) -> Path:
    """A model that is made once."""
    if not folder.exists():
        make(folder)
    return folder


def trained(task: Task, preset: str, overrides: Overrides = ()) -> Path:
    """The model's folder. The whole dictionary is trained as a user would, and timed."""
    config, folder = load_config(preset, overrides), cache_of(task.trained_on, preset, overrides)
    if folder.exists():
        return folder
    if task.name == "descriptions" and not overrides:
        cost = measure_process(
            "-m", "moe", "train", "physics", "--config", preset, "--out", str(folder)
        )
        folder.with_suffix(".json").write_text(json.dumps(cost))
    else:
        ReverseDictionary.train(task.training, folder, config)
    return folder


def searching(task: Task, preset: str, overrides: Overrides = ()) -> ReverseDictionary:
    """The trained model over the task's candidates."""
    model = ReverseDictionary.load(trained(task, preset, overrides))
    return model if task.indexed is task.training else model.index(task.indexed)


def training_cost(folder: Path) -> dict[str, float] | None:
    path = folder.with_suffix(".json")
    return dict(json.loads(path.read_text())) if path.exists() else None
