"""Typed configs, from presets, YAML files and `key=value` overrides."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    field_validator,
)

from experts.config import ExpertConfig
from moe.coining.config import CoiningConfig
from moe.errors import MoeError
from moe.glossary.files import read_text
from moe.routing.naming import named
from router.config import RouterConfig, SwitchConfig

# A wheel carries the presets inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).parent
PRESETS = _PACKAGE / "presets" if (_PACKAGE / "presets").is_dir() else _PACKAGE.parent / "configs"

ExpertName = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_-]{0,39}$")]
Overrides = Mapping[str, Any] | Sequence[str]

_OF_THE_RUN = ("tracking", "mixed_precision")


class Tracking(BaseModel):
    """Weights & Biases. With no `mode`, `WANDB_MODE` decides, and without that it is offline."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    mode: Literal["offline", "online", "disabled"] | None = None
    project: str = "morphemoe"
    entity: str | None = None
    name: str | None = None
    group: str | None = None  # unset: a training and its resumptions
    tags: list[Annotated[str, StringConstraints(min_length=1, max_length=64)]] = []


class Segmentation(BaseModel):
    """Where the morphemes come from."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    method: Literal["linear", "neural"] = "linear"  # of learning from the glossary's marks
    model: str | None = None  # a folder whose segmenter is used instead
    corrections: str | None = None  # a file of splits that always win


class Config(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    seed: int = Field(0, ge=0, lt=2**31)
    language: str = Field("auto", pattern=r"^(auto|[a-z]{2,3})$")
    experts: dict[ExpertName, ExpertConfig] = Field(min_length=1)
    segmentation: Segmentation = Segmentation()
    router: RouterConfig = RouterConfig()
    coining: CoiningConfig = CoiningConfig()
    pairs: dict[str, dict[str, Any]] = {}  # changes to all of the above, for the pair of each name
    switch: SwitchConfig = SwitchConfig()
    replay: float = Field(0.5, ge=0)  # old concepts that a continued model sees, for each new one
    mixed_precision: Literal["no", "fp16", "bf16"] | None = None  # unset: as accelerate launched
    export_onnx: bool = True  # the experts' networks, for answering on a CPU
    checkpoint_seconds: float = Field(60, ge=0)
    tracking: Tracking = Tracking()

    @field_validator("language", "mixed_precision", mode="before")
    @classmethod
    def _no_is_a_word(cls, value: Any) -> Any:
        """YAML reads a bare `no` as false, but here it is Norwegian or a precision."""
        return "no" if value is False else value


def load_config(
    source: str | os.PathLike[str] | Config = "base", overrides: Overrides = ()
) -> Config:
    """A preset's name, a YAML file or a config, with dotted keys overridden."""
    settings = source.model_dump() if isinstance(source, Config) else _read(source, ())
    pairs = overrides.items() if isinstance(overrides, Mapping) else _assignments(overrides)
    for key, value in pairs:
        for part in reversed(key.split(".")):
            value = {part: value}
        settings = _merge(settings, value)
    return _validated(settings)


def pair_config(config: Config, name: str) -> Config:
    """One pair's own. If it extends a preset, it still takes the run's seed and tracking."""
    changes = dict(config.pairs.get(named(name, config.pairs) or "", {}))
    if key := next((key for key in (*_OF_THE_RUN, "pairs", "switch") if key in changes), None):
        raise MoeError(f"config key 'pairs.{name}.{key}' is one for all pairs; set '{key}'")
    settings = config.model_dump()
    if preset := changes.pop("extends", None):
        settings = _read(str(preset), ()) | {key: settings[key] for key in ("seed", *_OF_THE_RUN)}
    return _validated(_merge(settings, changes) | {"pairs": {}, "switch": {}}, f"pairs.{name}.")


def _validated(settings: dict[str, Any], within: str = "") -> Config:
    try:
        return Config.model_validate(settings)
    except ValidationError as error:
        raise MoeError(_explain(error, within)) from error


def _read(source: str | os.PathLike[str], children: tuple[Path, ...]) -> dict[str, Any]:
    presets = {path.stem: path for path in sorted(PRESETS.glob("*.yaml"))}
    path = presets.get(str(source)) or (children[-1].parent if children else Path()) / source
    if not path.is_file():
        raise MoeError(f"no config '{source}'; name a YAML file or one of: {', '.join(presets)}")
    if path.resolve() in children:
        raise MoeError(f"{path}: 'extends' leads back to this file")
    settings = _parse(read_text(path), str(path))
    if not isinstance(settings, dict):
        raise MoeError(f"{path}: expected 'key: value' lines")
    for own in pairs.values() if isinstance(pairs := settings.get("pairs"), dict) else ():
        if isinstance(own, dict) and "extends" in own and str(own["extends"]) not in presets:
            own["extends"] = str(path.parent / str(own["extends"]))
    # A file that spells out its experts stands alone; any other changes the default preset.
    experts = settings.get("experts")
    complete = isinstance(experts, dict) and all(
        isinstance(expert, dict) and "kind" in expert for expert in experts.values()
    )
    parent = settings.pop("extends", None if complete else "base")
    return _merge(_read(str(parent), (*children, path.resolve())) if parent else {}, settings)


def _parse(text: str, place: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise MoeError(f"{place}: not valid YAML ({' '.join(str(error).split())})") from error


def _assignments(texts: Sequence[str]) -> Iterator[tuple[str, Any]]:
    """Each is `key=value`, or several as a JSON object, which is how a W&B sweep gives them."""
    for text in texts:
        key, equals, value = text.partition("=")
        if text.startswith("{") and isinstance(several := _parse(text, "--set"), dict):
            yield from ((str(name), own) for name, own in several.items())
        elif equals and key.strip():
            yield key.strip(), _parse(value, key)
        else:
            raise MoeError(f"'{text}' is not of the form key=value, such as seed=1")


def _merge(settings: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Nested update. Null takes a key out, which drops an expert or restores a default."""
    merged = dict(settings)
    for key, value in changes.items():
        if value is None and key in merged:
            del merged[key]
        elif isinstance(value, dict):
            old = merged.get(key)
            merged[key] = _merge(old if isinstance(old, dict) else {}, value)
        else:
            merged[key] = value
    return merged


def _explain(error: ValidationError, within: str) -> str:
    first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    place = [str(part) for part in first["loc"] if part != "[key]"]
    if place[:1] == ["experts"]:
        del place[2:3]  # pydantic names the expert's kind here
    key = within + ".".join(place)
    if first["type"] == "extra_forbidden":
        return f"unknown config key '{key}'; docs/configuration.md lists the keys"
    if first["type"] == "union_tag_not_found":
        return f"config key '{key}' names no expert of this config; a new one needs a 'kind'"
    return f"config key '{key}': {first['msg']}"
