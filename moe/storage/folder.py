"""Saving and loading a model folder: JSON, safetensors and ONNX, and no pickle."""

import logging
import shutil
import uuid
from pathlib import Path
from typing import Any

from moe.errors import MoeError
from moe.mixture.quantizing import pretrained_encoders
from moe.routing.model import Model
from moe.routing.naming import free_name
from moe.routing.pair import Pair
from moe.routing.plot import plot_routing
from moe.storage.arrays import load_arrays, save_arrays
from moe.storage.atomic import new_folder, write_file
from moe.storage.card import model_card
from moe.storage.concepts import load_concepts
from moe.storage.json_files import read_json, write_json
from moe.storage.manifest import (
    INDEX,
    LEFT_OVER,
    MANIFEST,
    SWITCH,
    check_destination,
    index_of,
    write_manifest,
)
from moe.storage.pair import load_pair, save_index, save_mixture
from moe.storage.parts import RETRAIN, loading
from router.config import SwitchConfig
from router.switch import Switch

log = logging.getLogger("moe")


def save_model(folder: Path, model: Model, overwrite: bool) -> None:
    check_destination(folder, overwrite)
    _keep_edits(folder)
    with new_folder(folder, overwrite) as scratch:
        if model.switch:
            _save_routed(scratch, model, model.switch)
        else:
            save_mixture(scratch, model.first.mixture)
        _save_indexes(scratch / INDEX, model)
        write_manifest(scratch)
        # The card is the owner's to edit, so the manifest leaves it out.
        (scratch / "README.md").write_text(model_card(model), "utf-8")


def _save_routed(folder: Path, model: Model, switch: Switch) -> None:
    """Pairs' folders go by number, as their names are users' text."""
    from experts.encoders.sharing import is_shared

    listed = []
    earlier: list[tuple[tuple[int, str], Any]] = []
    for place, (name, pair) in enumerate(model.pairs.items()):
        encoders = pretrained_encoders(pair.mixture)
        borrows = {
            expert: lenders[0]
            for expert, encoder in encoders.items()
            if (lenders := [key for key, other in earlier if is_shared(encoder, other)])
        }
        earlier += [((place, expert), encoder) for expert, encoder in encoders.items()]
        save_mixture(folder / "pairs" / str(place), pair.mixture, borrows)
        listed.append({"name": name, "backbones": borrows})
    stored = {"pairs": listed, "config": switch.config.model_dump(), "report": model.report}
    write_json(folder / SWITCH / "switch.json", stored)
    save_arrays(dict(switch.weights), folder / SWITCH / "model.safetensors", compress=False)
    if model.report:
        plot_routing([*model.pairs], model.report, folder / SWITCH / "routing.png")


def _save_indexes(folder: Path, model: Model) -> None:
    for place, pair in enumerate(model.pairs.values()):
        save_index(folder / str(place) if model.switch else folder, pair, bool(model.switch))


def replace_index(folder: Path, model: Model) -> None:
    """The new index is written beside the old one, and takes over when the manifest is replaced."""
    name = f"{INDEX}-{uuid.uuid4().hex[:8]}"
    with new_folder(folder / name, overwrite=False) as scratch:
        _save_indexes(scratch, model)
    write_manifest(folder, name)
    for path in folder.iterdir():
        if path.name != name and LEFT_OVER.fullmatch(path.name):
            shutil.rmtree(path, ignore_errors=True)


def _keep_edits(folder: Path) -> None:
    """Entries that were edited in a model may be in no file of the user's."""
    if (folder / MANIFEST).is_file() and (index := index_of(folder)).name != INDEX:
        from moe.exchange.export import exported

        copy = Path(f"{folder.resolve()}.edited{index.name.removeprefix(INDEX)}.csv")
        parts = sorted(path for path in index.iterdir() if path.is_dir()) or [index]
        concepts = [concept for part in parts for concept in load_concepts(part)]
        write_file(copy, [exported([(concepts, "")], copy.suffix)])
        log.warning("The model that is replaced had edited entries; its glossary is in %s", copy)


def load_model(folder: Path, device: str) -> Model:
    """Read a folder that `verify` has passed."""
    if not (indexed := index_of(folder)).is_dir():
        raise MoeError(f"{folder}: holds no dictionary; 'moe train GLOSSARY --out DIR' makes one")
    if device != "cpu":
        _check_device(device)
    with loading(folder, RETRAIN):
        if (folder / SWITCH).is_dir():
            return _load_routed(folder, indexed, device)
        pair = load_pair(folder, indexed, device, {})
        name = pair.mixture.report.get("pair") or folder.resolve().name
        return Model({free_name(name, ()): pair})


def _check_device(device: str) -> None:
    import torch

    try:
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise MoeError(f"the device '{device}' is not available; use 'cpu'") from error


def _load_routed(folder: Path, indexed: Path, device: str) -> Model:
    stored = read_json(folder / SWITCH / "switch.json")
    pairs: list[Pair] = []
    for place, listed in enumerate(stored["pairs"]):
        lenders = {
            expert: pairs[pair].mixture.experts[lender]
            for expert, (pair, lender) in listed["backbones"].items()
        }
        pairs.append(
            load_pair(folder / "pairs" / str(place), indexed / str(place), device, lenders)
        )
    weights = load_arrays(folder / SWITCH / "model.safetensors")
    switch = Switch(SwitchConfig.model_validate(stored["config"]), weights)
    names = (listed["name"] for listed in stored["pairs"])
    return Model(dict(zip(names, pairs, strict=True)), switch, stored["report"])
