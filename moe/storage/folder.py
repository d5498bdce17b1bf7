"""Saving and loading a model folder: JSON and safetensors only."""

import gzip
import json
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
from moe.glossary.concept import Concept
from moe.mixture.indexing import Index
from moe.mixture.mixture import Mixture, Thresholds, new_router
from moe.storage.arrays import load_arrays, save_arrays
from moe.storage.atomic import new_folder
from moe.storage.card import model_card
from moe.storage.manifest import check_destination, write_manifest

_CONCEPTS, _GENERATOR = "index/concepts.json", "generator.safetensors"


def save_model(
    folder: Path, mixture: Mixture, concepts: list[Concept], index: Index, overwrite: bool
) -> None:
    check_destination(folder, overwrite)
    compress = any(getattr(own, "quantization", None) for own in mixture.config.experts.values())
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
        _write(scratch / (_CONCEPTS + ".gz" * compress), [asdict(own) for own in concepts])
        save_arrays(index.shared, scratch / "index" / "_shared.safetensors", compress)
        for name, expert in mixture.experts.items():
            expert.save(scratch / "experts" / name)
            save_arrays(index.experts[name], scratch / f"index/{name}.safetensors", compress)
        write_manifest(scratch)
        # The card is the owner's to edit, so the manifest leaves it out.
        (scratch / "README.md").write_text(model_card(mixture, concepts), "utf-8")


def load_model(folder: Path, device: str) -> tuple[Mixture, list[Concept], Index]:
    """Read a folder that `verify` has passed."""
    if not (folder / "index").is_dir():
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
        listed = _read(folder / (_CONCEPTS + ".gz" * (not (folder / _CONCEPTS).exists())))
        concepts = [Concept.from_dict(own) for own in listed]
        index = Index(
            load_arrays(folder / "index" / "_shared.safetensors"),
            {n: load_arrays(folder / f"index/{n}.safetensors") for n in experts},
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
