"""Saving and loading a model folder: JSON and safetensors only."""

import gzip
import json
import logging
import shutil
import uuid
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from experts.building import load_expert
from experts.errors import ExpertError
from experts.lexicon import Lexicon
from moe.config import Config
from moe.errors import MoeError
from moe.exchange.export import exported
from moe.glossary.concept import Concept
from moe.mixture.indexing import Index
from moe.mixture.mixture import Mixture, Thresholds, new_router
from moe.storage.arrays import load_arrays, save_arrays
from moe.storage.atomic import new_folder, write_file
from moe.storage.card import model_card
from moe.storage.manifest import (
    INDEX,
    LEFT_OVER,
    MANIFEST,
    check_destination,
    index_of,
    write_manifest,
)

log = logging.getLogger("moe")

_CONCEPTS, _GENERATOR = "concepts.json", "generator.safetensors"


def save_model(
    folder: Path, mixture: Mixture, concepts: list[Concept], index: Index, overwrite: bool
) -> None:
    check_destination(folder, overwrite)
    _keep_edits(folder)
    with new_folder(folder, overwrite) as scratch:
        _write(scratch / "config.json", mixture.config.model_dump(mode="json"), indent=1)
        _write(scratch / "report.json", mixture.report, indent=1)
        mixture.lexicon.save(scratch / "lexicon")
        gate = {"thresholds": asdict(mixture.thresholds), "tokens": mixture.gate_tokens}
        _write(scratch / "router" / "router.json", gate)
        safetensors.torch.save_file(
            mixture.router.state_dict(), scratch / "router/model.safetensors"
        )
        if mixture.generator:
            save_arrays(mixture.generator, scratch / _GENERATOR, compress=True)
        _save_index(scratch / INDEX, mixture, concepts, index)
        for name, expert in mixture.experts.items():
            expert.save(scratch / "experts" / name)
        write_manifest(scratch)
        # The card is the owner's to edit, so the manifest leaves it out.
        (scratch / "README.md").write_text(model_card(mixture, concepts), "utf-8")


def replace_index(folder: Path, mixture: Mixture, concepts: list[Concept], index: Index) -> None:
    """The new index is written beside the old one, and takes over when the manifest is replaced."""
    name = f"{INDEX}-{uuid.uuid4().hex[:8]}"
    with new_folder(folder / name, overwrite=False) as scratch:
        _save_index(scratch, mixture, concepts, index)
    write_manifest(folder, name)
    for path in folder.iterdir():
        if path.name != name and LEFT_OVER.fullmatch(path.name):
            shutil.rmtree(path, ignore_errors=True)


def _save_index(folder: Path, mixture: Mixture, concepts: list[Concept], index: Index) -> None:
    compress = any(getattr(own, "quantization", None) for own in mixture.config.experts.values())
    listed = [vars(own) | {"senses": [*map(vars, own.senses)]} for own in concepts]
    _write(folder / (_CONCEPTS + ".gz" * compress), listed)
    for name, arrays in {"_shared": index.shared, **index.experts}.items():
        save_arrays(arrays, folder / f"{name}.safetensors", compress)


def _concepts(index: Path) -> list[Concept]:
    listed = _read(index / (_CONCEPTS + ".gz" * (not (index / _CONCEPTS).exists())))
    return [Concept.from_dict(own) for own in listed]


def _keep_edits(folder: Path) -> None:
    """Entries that were edited in a model may be in no file of the user's."""
    if (folder / MANIFEST).is_file() and (index := index_of(folder)).name != INDEX:
        copy = Path(f"{folder.resolve()}.edited{index.name.removeprefix(INDEX)}.csv")
        write_file(copy, [exported(_concepts(index), "", copy.suffix)])
        log.warning("The model that is replaced had edited entries; its glossary is in %s", copy)


def load_model(folder: Path, device: str) -> tuple[Mixture, list[Concept], Index]:
    """Read a folder that `verify` has passed."""
    if not (indexed := index_of(folder)).is_dir():
        raise MoeError(f"{folder}: holds no dictionary; 'moe train GLOSSARY --out DIR' makes one")
    try:
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise MoeError(f"the device '{device}' is not available; use 'cpu'") from error
    try:
        config = _config(folder)
        lexicon = Lexicon.load(folder / "lexicon")
        experts = {
            name: load_expert(own, lexicon, folder / "experts" / name, torch.device(device))
            for name, own in config.experts.items()
        }
        router, gate = new_router(config), _read(folder / "router" / "router.json")
        router.load_state_dict(safetensors.torch.load_file(folder / "router/model.safetensors"))
        report = _read(folder / "report.json")
        # Format 1 has one threshold for queries in any language.
        levels = gate.get("thresholds") or dict.fromkeys(("native", "foreign"), gate["threshold"])
        thresholds = Thresholds(**levels)
        mixture = Mixture(config, lexicon, experts, gate["tokens"], router, thresholds, report)
        if (folder / _GENERATOR).exists():
            mixture.generator = load_arrays(folder / _GENERATOR)
        concepts = _concepts(indexed)
        index = Index(
            load_arrays(indexed / "_shared.safetensors"),
            {name: load_arrays(indexed / f"{name}.safetensors") for name in experts},
        )
    except (
        ExpertError,
        OSError,
        ValueError,
        KeyError,
        TypeError,
        RuntimeError,
        safetensors.SafetensorError,
        zlib.error,
    ) as error:
        cause = str(error.__cause__ or error).strip().split("\n")[0]
        raise MoeError(f"{folder}: cannot load this model ({cause}); train it again") from error
    return mixture, concepts, index


def _config(folder: Path) -> Config:
    settings = _read(folder / "config.json")
    for own in settings["experts"].values():
        if own["kind"] == "pretrained":
            own.setdefault("pooling", "mean")  # before format 3 there was no other
    return Config.model_validate(settings)


def _write(path: Path, content: Any, indent: int | None = None) -> None:
    path.parent.mkdir(exist_ok=True)
    text = json.dumps(content, ensure_ascii=False, indent=indent).encode()
    path.write_bytes(gzip.compress(text, mtime=0) if path.suffix == ".gz" else text)


def _read(path: Path) -> Any:
    stored = path.read_bytes()
    return json.loads(gzip.decompress(stored) if path.suffix == ".gz" else stored)
