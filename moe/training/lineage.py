"""What a model hands down to one that is trained from it, or merged with it."""

from collections.abc import Collection, Iterator
from typing import Any

from moe.config import Config, Segmentation, Tracking
from moe.errors import MoeError
from router.config import SwitchConfig

# Of an expert: what decides how it is trained or how much it reads, and not what it is.
_FREE = {
    "training",
    "word_dropout",
    "learning_rate",
    "training_tokens",
    "max_tokens",
    "prefill_tokens",
    "cache_quantization",
}
_FIXED: dict[str, Any] = {
    "language": True,
    "segmentation": True,
    "experts": True,
    "router": {"fusion", "width"},
    "coining": {"level", "vocabulary_size", "width"},
}


def inherited(config: Config, switch: SwitchConfig) -> Config:
    """Whoever trained the parent may have chosen W&B online, and had a GPU."""
    fresh = {"tracking": Tracking(), "mixed_precision": None, "switch": switch}
    return config.model_copy(update=fresh)


def for_another_glossary(config: Config) -> Config:
    """The same architecture, without what was chosen for one language."""
    experts = {
        name: own.model_copy(update={"vectors": None}) if hasattr(own, "vectors") else own
        for name, own in config.experts.items()
    }
    fresh = {"language": "auto", "segmentation": Segmentation(), "experts": experts}
    return config.model_copy(update=fresh)


def check_architecture(parent: Config, config: Config) -> None:
    ours, theirs = (own.model_dump(include=_FIXED) for own in (parent, config))
    for difference in differences(ours, theirs):
        raise MoeError(
            f"--from keeps the model's architecture, which this config changes ({difference}); "
            "leave that out, or give the new entries a pair of their own with --route-by glossary"
        )


def differences(
    ours: Any, theirs: Any, ignored: Collection[str] = (), key: str = ""
) -> Iterator[str]:
    """Between two parts of configs, but for how they train. Order counts, as in a router."""
    if not (isinstance(ours, dict) and isinstance(theirs, dict)):
        if ours != theirs:
            shown = ("set" if isinstance(own, dict) else own or "unset" for own in (ours, theirs))
            yield "{}: {} and {}".format(key, *shown)
    elif [*ours] != [*theirs]:
        yield f"{key}: {', '.join(ours)} and {', '.join(theirs)}"
    else:
        for name in ours:
            if key == "experts" or (name not in _FREE and name not in ignored):
                place = f"{key}.{name}".lstrip(".")
                yield from differences(ours[name], theirs[name], ignored, place)


def origin(config: Config, report: dict[str, Any]) -> str:
    """The run from scratch that a model's small experts go back to."""
    sources = ", ".join(report["trained on"]) or "a glossary"
    return str(report.get("origin") or f"{sources} ({report['concepts']:,}), seed {config.seed}")
