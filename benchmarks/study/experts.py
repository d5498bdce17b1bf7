"""Single experts that differ in one thing: the level, a joint task, or what the LM is told."""

from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.study.comparison import Comparison, Ranks, Test
from benchmarks.study.runs import SEEDS, descriptions, remembered, run, unseen
from benchmarks.tasks import Task
from moe import ReverseDictionary
from moe.config import load_config
from moe.training.joint import TASKS

ROWS = 8000  # of every level's table
_JOINT_WEIGHT = 0.3
_LEVELS = {
    "word": "Word",
    "character": "Character n-grams",
    "bpe": "BPE",
    "individual": "Individual morphemes",
    "combined": "Combined morphemes",
}
_JOINT = {task: [task] for task in TASKS} | {"all_three": [*TASKS]}
_PROPOSALS: dict[str, dict[str, Any]] = {
    "LoRA alone": {},
    "+ morpheme inputs": {"morpheme_inputs": True},
    "+ morpheme inputs and word attention": {"morpheme_inputs": True, "word_attention": True},
    "+ the three joint tasks": {"training": {"joint": dict.fromkeys(TASKS, _JOINT_WEIGHT)}},
}
_NO_ROUTER = {"router": {"steps": 0, "most_held_out": 40}}


def _only(experts: dict[str, Any]) -> dict[str, Any]:
    dropped = dict.fromkeys(load_config("base").experts)
    return {"experts": dropped | experts} | _NO_ROUTER


def _small(level: str, joint: list[str]) -> dict[str, Any]:
    """As in `fast`. Hard negatives would make each expert depend on the one before."""
    usual = load_config("fast").experts["morpheme"].model_dump(exclude_defaults=True)
    size = {"most_pieces": ROWS, "vocabulary_size": 2 * ROWS, "fallback": False}
    training = {"hard_negatives": False, "joint": dict.fromkeys(joint, _JOINT_WEIGHT)}
    return usual | size | {"kind": "small", "level": level, "training": training}


def _alone(folder: Path, task: Task) -> dict[str, list[int]]:
    model = ReverseDictionary.load(folder)
    model = model if task.indexed is task.training else model.index(task.indexed)
    return {name: model.evaluate(task.queries, [name]).ranks for name in model.mixture.experts}


def _small_ranks(task: Task) -> list[dict[str, list[int]]]:
    experts = {f"by_{level}": _small(level, []) for level in _LEVELS}
    experts |= {f"with_{name}": _small("individual", own) for name, own in _JOINT.items()}
    folders = (run("levels", "equal size", task, seed, _only(experts)) for seed in SEEDS)
    return [remembered(own, "ranks", partial(_alone, own, task)) for own in folders]


def _compared(title: str, names: dict[str, str]) -> Comparison:
    tests = []
    for task in (descriptions(), unseen()):
        found = _small_ranks(task)
        ranks: Ranks = {shown: [own[name] for own in found] for name, shown in names.items()}
        tests.append(Test.of(task, ranks))
    return Comparison(title, tests)


def levels() -> Comparison:
    names = {f"by_{level}": _LEVELS[level] for level in ("individual", *_LEVELS)}
    return _compared(f"Levels, each with {ROWS:,} vectors of 256", names)


def joint() -> Comparison:
    names = {f"with_{name}": f"+ {name.replace('_', ' ')}" for name in _JOINT}
    return _compared("Joint tasks, in a morpheme expert", {"by_individual": "Retrieval"} | names)


def language_model(name: str = "LoRA alone") -> Path:
    """As in `base`, where the character expert finds its hard negatives, but for two epochs."""
    training = _PROPOSALS[name].get("training", {}) | {"epochs": 2}
    own = _PROPOSALS[name] | {"channels": {"lead": None}, "training": training}
    experts = {"character": {}, "pretrained": own}
    return run("proposals", name, unseen(), 0, _only(experts) | {"export_onnx": False})


def proposals() -> Comparison:
    ranks: Ranks = {}
    for name in _PROPOSALS:
        folder = language_model(name)
        found = remembered(folder, "ranks", partial(_alone, folder, unseen()))
        ranks[name] = [found["pretrained"]]
    return Comparison("The pretrained expert, one seed", [Test.of(unseen(), ranks)])
