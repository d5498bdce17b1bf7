"""One pair's files: what it has learned in one folder, and its index in another."""

from collections.abc import Collection, Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path

from experts.expert import Expert
from experts.lexicon import Lexicon
from experts.loading import load_expert
from moe.config import Config
from moe.mixture.mixture import Index, Mixture, Thresholds
from moe.mixture.quantizing import dense_experts
from moe.routing.pair import Pair
from moe.storage.arrays import load_arrays, save_arrays
from moe.storage.concepts import load_concepts, save_concepts
from moe.storage.json_files import read_json, write_json
from moe.storage.parts import RETRAIN, loading
from router.router import Router

_ROUTER, _GENERATOR = "router/model.safetensors", "generator.safetensors"
_TOKENS, _EQUIVALENTS = "_tokens.safetensors", "_equivalents.safetensors"


def save_mixture(folder: Path, mixture: Mixture, borrowers: Collection[str] = ()) -> None:
    """`borrowers` are experts whose backbone is stored with another pair."""
    write_json(folder / "config.json", mixture.config.model_dump(mode="json"), indent=1)
    write_json(folder / "report.json", mixture.report, indent=1)
    mixture.lexicon.save(folder / "lexicon")
    gate = {"thresholds": asdict(mixture.thresholds), "tokens": mixture.gate_tokens}
    write_json(folder / "router" / "router.json", gate)
    save_arrays(dict(mixture.router.weights), folder / _ROUTER, compress=False)
    if mixture.generator:
        save_arrays(mixture.generator, folder / _GENERATOR, compress=True)
    for name, expert in mixture.experts.items():
        if name in borrowers:
            dense_experts(mixture)[name].save(folder / "experts" / name, backbone=False)
        else:
            expert.save(folder / "experts" / name)


def save_index(folder: Path, pair: Pair, routed: bool) -> None:
    experts = pair.mixture.config.experts.values()
    compress = any(getattr(own, "quantization", None) for own in experts)
    save_concepts(pair.concepts, folder, compress)
    save_arrays(pair.equivalents, folder / _EQUIVALENTS, compress)
    for name, arrays in {"_shared": pair.index.shared, **pair.index.experts}.items():
        save_arrays(arrays, folder / f"{name}.safetensors", compress)
    if routed:
        save_arrays(pair.tokens, folder / _TOKENS, compress)


def load_pair(folder: Path, indexed: Path, device: str, lenders: Mapping[str, Expert]) -> Pair:
    """`lenders` have the backbones of the experts that they are named for."""
    config, lexicon = _config(folder), Lexicon.load(folder / "lexicon")
    experts = {
        name: load_expert(
            own,
            lexicon,
            folder / "experts" / name,
            device,
            lenders.get(name),
            partial(loading, folder, RETRAIN),
        )
        for name, own in config.experts.items()
    }
    router = Router(config.router, load_arrays(folder / _ROUTER))
    gate = read_json(folder / "router" / "router.json")
    # Format 1 has one threshold for queries in any language.
    levels = gate.get("thresholds") or dict.fromkeys(("native", "foreign"), gate["threshold"])
    report = read_json(folder / "report.json")
    mixture = Mixture(
        config, lexicon, experts, gate["tokens"], router, Thresholds(**levels), report
    )
    if (folder / _GENERATOR).exists():
        mixture.generator = load_arrays(folder / _GENERATOR)
    index = Index(
        load_arrays(indexed / "_shared.safetensors"),
        {name: load_arrays(indexed / f"{name}.safetensors") for name in experts},
    )
    pair = Pair(mixture, load_concepts(indexed), index)
    if (indexed / _TOKENS).exists():
        pair.tokens = load_arrays(indexed / _TOKENS)
    if (indexed / _EQUIVALENTS).exists():
        pair.equivalents = load_arrays(indexed / _EQUIVALENTS)
    return pair


def _config(folder: Path) -> Config:
    settings = read_json(folder / "config.json")
    for own in settings["experts"].values():
        if own["kind"] == "pretrained":
            own.setdefault("pooling", "mean")  # before format 3 there was no other
    return Config.model_validate(settings)
