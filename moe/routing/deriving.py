"""A model made from a trained one, pair by pair: over another glossary, or packed."""

import logging
from collections.abc import Mapping, Sequence

from experts.quantization.levels import Quantization
from moe.errors import MoeError
from moe.glossary.concept import Concept
from moe.glossary.names import label_key
from moe.mixture.quantizing import check_concepts, dense_experts, quantize, scripts_of
from moe.routing.model import Model
from moe.routing.pair import Pair
from moe.training.processes import spread
from moe.training.switch_loop import routed
from moe.training.thresholds import reindex
from moe.training.tracking import Tracker

log = logging.getLogger("moe")


def reindexed(model: Model, concepts: Sequence[Concept]) -> Model:
    """A concept goes to a pair that has its headword, or else to its home."""
    parts: dict[str, list[Concept]] = {name: [] for name in model.pairs}
    for concept in concepts:
        owners = model.owners(concept.term) if model.switch else []
        home = owners[0] if len(owners) == 1 else model.home(concept)
        parts[home if home in owners or not owners else owners[0]].append(concept)
    pairs = {}
    for name, pair in model.pairs.items():
        if not parts[name]:
            log.warning("No entry belongs to the pair '%s', which is left out", name)
            continue
        check_concepts(pair.mixture, parts[name])
        mixture, index = reindex(pair.mixture, parts[name], pair.index, spread())
        pairs[name] = Pair(mixture, parts[name], index)
    if model.switch is None:
        return Model(pairs)
    return routed(pairs, model.switch.config, model.first.mixture.config.seed, Tracker())


def quantized(
    model: Model,
    level: Quantization,
    exceptions: Mapping[str, Quantization | None],
    keep_scripts: bool,
) -> Model:
    """An exception is for `PAIR/EXPERT`, or else for an expert's name, or else for a pair's."""
    keys = {
        (name, expert): [f"{name}/{expert}", expert, name] if model.switch else [expert]
        for name, pair in model.pairs.items()
        for expert in dense_experts(pair.mixture)
    }
    if not keys:
        raise MoeError("this model has only lexical experts, and so no weights to quantize")
    known = {label_key(key): key for own in keys.values() for key in own}
    for unknown in (key for key in exceptions if label_key(key) not in known):
        choices = ", ".join(key for key in known.values() if "/" not in key)
        raise MoeError(f"no expert '{unknown}' has weights; choose from: {choices}")
    given = {known[label_key(key)]: own for key, own in exceptions.items()}
    levels = {at: next((given[k] for k in own if k in given), level) for at, own in keys.items()}

    # All pairs keep the same scripts, so that they can still share a backbone.
    scripts = None if keep_scripts else scripts_of(model.concepts)
    pairs = {}
    for name, pair in model.pairs.items():
        wanted = {expert: own for (owner, expert), own in levels.items() if own and owner == name}
        mixture, index = quantize(pair.mixture, pair.index, wanted, scripts)
        pairs[name] = Pair(mixture, pair.concepts, index)
    packed = model.with_pairs(pairs)
    packed.share_backbones()
    return packed
