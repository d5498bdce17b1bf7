"""The ways to serve four domains, each as a model folder."""

from functools import partial
from pathlib import Path

from benchmarks.domains.glossaries import domains
from benchmarks.models import cache_of, kept
from experts.merging.recipe import METHODS
from moe import ReverseDictionary
from moe.glossary.concept import Glossary
from moe.glossary.editing import united

ENGLISH_BACKBONE = "sentence-transformers/all-MiniLM-L6-v2"

_PLAIN: dict[str, object] = {"coining.enabled": False}


def root(preset: str) -> Path:
    return cache_of("domains", preset, _PLAIN)


def separate(preset: str) -> dict[str, Path]:
    """With `base`, the English domains have an English backbone."""
    folders = {}
    for name, task in domains().items():
        english = preset == "base" and task.language == "en"
        overrides = _PLAIN | ({"experts.pretrained.backbone": ENGLISH_BACKBONE} if english else {})
        train = partial(ReverseDictionary.train, task.training, config=preset, overrides=overrides)
        folders[name] = kept(root(preset) / name, train)
    return folders


def routed(preset: str) -> dict[str, Path]:
    """A pair trains as a model of its own does, so the separate models serve as the pairs."""
    route = partial(ReverseDictionary.route, [*separate(preset).values()])
    return {
        "routed": kept(root(preset) / "routed", route),
        "routed, top 1": kept(
            root(preset) / "top-1", partial(route, overrides={"switch.top_k": 1})
        ),
    }


def of_one_size(preset: str) -> dict[str, Path]:
    """A merge needs one vocabulary, so its parent is the joint model before its first step."""
    tasks = domains()
    concepts = united(task.training.concepts for task in tasks.values())
    everything = Glossary(concepts, [*tasks], splits=tasks["physics"].training.splits)
    train = partial(ReverseDictionary.train, config=preset, overrides=_PLAIN)
    folders = {"joint": kept(root(preset) / "joint", partial(train, everything))}

    experts = ReverseDictionary.load(folders["joint"]).mixture.config.experts
    idle = {
        f"experts.{n}.training.epochs": 0 for n, own in experts.items() if own.kind != "lexical"
    }
    parent = kept(root(preset) / "parent", partial(train, everything, overrides=_PLAIN | idle))
    folders["parent of the merges"] = parent
    continued = partial(train, overrides=_PLAIN | {"replay": 0}, parent=parent)
    children = [
        kept(root(preset) / f"child-{name}", partial(continued, task.training))
        for name, task in tasks.items()
    ]
    for method in METHODS:
        merge = partial(ReverseDictionary.merge, children, method, base=parent)
        folders[method] = kept(root(preset) / method, merge)
    return folders


def by_subject(preset: str) -> Path:
    train = partial(ReverseDictionary.train, "physics", config=preset, overrides=_PLAIN)
    return kept(root(preset) / "subjects", partial(train, route_by="subject"))
