"""Merging models into one of the same size, over all their glossaries."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from torch import Tensor

from experts.building import resume_expert
from experts.encoders.backbone import same_weights
from experts.encoders.encoder import Encoder
from experts.encoders.pretrained import PretrainedEncoder
from experts.encoders.small import SmallEncoder
from experts.expert import Expert
from experts.matching.dense import DenseExpert
from experts.merging.methods import merge_weights
from experts.merging.recipe import Recipe
from moe.errors import MoeError
from moe.glossary.editing import united
from moe.mixture.mixture import Mixture, slots
from moe.mixture.quantizing import check_concepts, dense_experts
from moe.routing.model import Model
from moe.routing.pair import Pair
from moe.storage.home import Home
from moe.storage.manifest import check_single
from moe.training.lineage import differences, origin
from moe.training.thresholds import reindex
from router.router import Router

log = logging.getLogger("moe")

# The weights themselves show whether these matter.
_ANY = {"backbone", "vectors", "lora_rank", "lora_alpha", "channels", "bare"}


class Input(NamedTuple):
    name: str  # in messages
    pair: Pair

    @classmethod
    def open(cls, folder: Path) -> Input:
        check_single(folder)
        return cls(str(folder), Home.open(folder).model.first)

    @property
    def encoders(self) -> dict[str, Encoder]:
        return {name: own.encoder for name, own in dense_experts(self.pair.mixture).items()}


def merge(inputs: Sequence[Input], base: Input | None, recipe: Recipe) -> Model:
    """What has no weights, such as the lexicon, is that of the model of greatest weight."""
    if not inputs[0].encoders:
        raise MoeError(f"{inputs[0].name} has only lexical experts, and so no weights to merge")
    for other in [*inputs[1:], *filter(None, [base])]:
        for reason in _obstacles(inputs[0], other):
            raise MoeError(
                f"{inputs[0].name} and {other.name} cannot be merged: they have different "
                f"{reason}; 'moe route' joins any models as routed pairs"
            )
    if base and not recipe.needs_base:
        log.info("%s takes a mean of the models, and so does not use the base", recipe.method)
    main = max(zip(recipe.weights, inputs, strict=True), key=lambda own: own[0])[1]
    mixture, concepts = main.pair.mixture, united([own.pair.concepts for own in inputs])
    check_concepts(mixture, concepts)

    experts: dict[str, Expert] = {}
    for name, config in mixture.config.experts.items():
        if name not in main.encoders:
            experts[name] = resume_expert(mixture.experts[name], config, mixture.lexicon)
            continue
        start = _start(name, inputs, base) if recipe.needs_base else None
        weights = merge_weights([own.encoders[name].weights() for own in inputs], start, recipe)
        if not all(own.isfinite().all() for own in weights.values()):
            raise MoeError("the merged weights overflow; give smaller weights")
        experts[name] = DenseExpert(main.encoders[name].with_weights(weights))

    reports = [own.pair.mixture.report for own in inputs]
    report = {
        "trained on": [*{source: None for own in reports for source in own["trained on"]}],
        "concepts": len(concepts),
        "origin": origin(mixture.config, mixture.report),
        "merged": {"method": recipe.method, "weights": recipe.weights, "density": recipe.density},
    }
    router = _router(mixture, [own.pair.mixture for own in inputs], recipe)
    log.info("Indexing %d concepts", len(concepts))
    mixture, index = reindex(
        replace(mixture, experts=experts, router=router, report=report), concepts
    )
    return Model({"merged": Pair(mixture, concepts, index)})


def _obstacles(one: Input, other: Input) -> Iterator[str]:
    ours, theirs = one.encoders, other.encoders
    configs = ({n: e.config.model_dump() for n, e in sorted(own.items())} for own in (ours, theirs))
    for difference in differences(next(configs), next(configs), _ANY, "experts"):
        yield f"architectures ({difference})"
    for name, encoder in ours.items():
        if unlike := encoder.unlike(theirs[name]):
            yield f"{unlike} in the expert '{name}'"
    if one.pair.language != other.pair.language:
        yield f"languages ({one.pair.language} and {other.pair.language})"
    origins = [origin(own.pair.mixture.config, own.pair.mixture.report) for own in (one, other)]
    if any(isinstance(own, SmallEncoder) for own in ours.values()) and len({*origins}) > 1:
        yield f"bases (one goes back to {origins[0]}, and one to {origins[1]})"


def _start(name: str, inputs: Sequence[Input], base: Input | None) -> dict[str, Tensor]:
    """The weights that changes are measured from. For LoRA, the backbone will do."""
    if base:
        return base.encoders[name].weights()
    encoders = (own.encoders[name] for own in inputs)
    untuned = [
        own.untuned() for own in encoders if isinstance(own, PretrainedEncoder) and own.is_tuned
    ]
    if len(untuned) < len(inputs) or not all(same_weights(untuned[0], own) for own in untuned):
        raise MoeError("this method needs --base: the model that the others were trained --from")
    return untuned[0].weights()


def _router(main: Mixture, mixtures: Sequence[Mixture], recipe: Recipe) -> Router:
    """The mean of those that read a query alike. A sum of changes would upset the scores' scale."""
    kin = [
        (own.router.trainable().weights, abs(weight))
        for own, weight in zip(mixtures, recipe.weights, strict=True)
        if own.gate_tokens == main.gate_tokens
        and _outline(own) == _outline(main)
        and (weight or own is main)
    ]
    states, weights = zip(*kin, strict=True)
    mean = Recipe("linear", weights if any(weights) else (1.0,) * len(kin), 1.0)
    merged = merge_weights(states, None, mean)
    return Router(main.config.router, {name: own.detach().numpy() for name, own in merged.items()})


def _outline(mixture: Mixture) -> object:
    config = mixture.config
    return slots(config), config.router.fusion, config.router.width
