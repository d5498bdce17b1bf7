"""The study's trained models, and the results that are kept from them."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks import tasks
from benchmarks.models import trained
from benchmarks.tasks import Task
from moe.config import load_config
from moe.mixture.mixture import Index, new_router
from moe.routing.pair import Pair
from moe.storage.atomic import write_file
from moe.storage.home import Home

SEEDS = (0, 1, 2)
GROUP = "study"

descriptions, unseen = cache(tasks.descriptions), cache(tasks.unseen)


def run(part: str, name: str, task: Task, seed: int, settings: Mapping[str, Any]) -> Path:
    """`base` with these changes, as one tagged run of the study's group in W&B."""
    tracking = {
        "group": GROUP,
        "name": f"{part}: {name}, {task.name}, seed {seed}",
        "tags": [part, task.name, f"seed-{seed}"],
    }
    usual = {"seed": seed, "tracking": tracking, "coining.enabled": False}
    return trained(task, "base", usual | dict(settings))


def small_experts(task: Task, seed: int) -> Path:
    return run("mixtures", "small experts", task, seed, {"experts.pretrained": None})


def with_language_model(small: Path, other: Path) -> Pair:
    """`base` from one model's small experts and another's pretrained one, with a new router."""
    pair, lender = (Home.open(folder).model.first for folder in (small, other))
    config = load_config("base", {"seed": pair.mixture.config.seed})
    experts = pair.mixture.experts | {"pretrained": lender.mixture.experts["pretrained"]}
    mixture = replace(pair.mixture, config=config, experts=experts, router=new_router(config))
    arrays = pair.index.experts | {"pretrained": lender.index.experts["pretrained"]}
    return Pair(mixture, pair.concepts, Index(pair.index.shared, arrays))


def remembered(folder: Path, name: str, measure: Callable[[], Any]) -> Any:
    """What was measured on a model is kept beside it, so that the study resumes."""
    if not (path := Path(f"{folder}.{name}.json")).exists():
        write_file(path, [json.dumps(measure()).encode()])
    return json.loads(path.read_bytes())
