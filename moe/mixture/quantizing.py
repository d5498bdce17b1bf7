"""A trained mixture made smaller, and the texts that it can then no longer read."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from experts.config import PretrainedConfig
from experts.errors import ExpertError
from experts.matching.dense import DenseExpert
from experts.quantization.levels import BITS, Quantization
from experts.text.normalisation import words
from experts.text.scripts import other_scripts
from moe.errors import MoeError
from moe.glossary.concept import Concept
from moe.mixture.documents import Document
from moe.mixture.mixture import Index, Mixture

if TYPE_CHECKING:
    from experts.encoders.pretrained import PretrainedEncoder

_REMEDY = "quantize the original model again with --keep-scripts"


def quantize(
    mixture: Mixture,
    index: Index,
    levels: Mapping[str, Quantization],
    scripts: Collection[str] | None,
) -> tuple[Mixture, Index]:
    """Pack the experts that have a level. With no `scripts`, all tokens stay."""
    dense = dense_experts(mixture)
    for name, own in levels.items():
        if (now := dense[name].config.quantization) and BITS[own] > BITS[now]:
            raise MoeError(
                f"expert '{name}' is at {now}, and {own} would bring nothing back; "
                f"start from the original model, or keep its level with --expert {name}={now}"
            )

    experts, arrays = dict(mixture.experts), dict(index.experts)
    configs: dict[str, object] = dict(mixture.config.experts)
    for name, own in levels.items():
        try:
            packed, arrays[name] = dense[name].quantized(own, scripts, arrays[name])
        except ExpertError as error:
            raise MoeError(f"expert '{name}': {error}") from error
        experts[name], configs[name] = packed, packed.config
    config = mixture.config.model_copy(update={"experts": configs})
    return replace(mixture, config=config, experts=experts), Index(index.shared, arrays)


def scripts_of(concepts: Iterable[Concept]) -> set[str]:
    return other_scripts(" ".join(map(_text, concepts)))


def dropped_scripts(mixture: Mixture) -> set[str]:
    return {
        name
        for expert in dense_experts(mixture).values()
        for name in expert.embedder.dropped_scripts
    }


def check_concepts(mixture: Mixture, concepts: Iterable[Concept]) -> None:
    """Refuse to index what an expert would read as unknown tokens."""
    dropped = dropped_scripts(mixture)
    for concept in concepts if dropped else ():
        if lost := other_scripts(_text(concept)) & dropped:
            raise MoeError(f"the entry '{concept.term}' has text in {_explain(lost)}")


def check_queries(mixture: Mixture, queries: Iterable[str]) -> None:
    """A query is answered from the rest of its words, if they are half of it or more."""
    dropped = dropped_scripts(mixture)
    for query in queries if dropped else ():
        if lost := other_scripts(query) & dropped:
            unread = [bool(other_scripts(word) & lost) for word in words(query)]
            if 2 * sum(unread) > len(unread):
                raise MoeError(f"the query '{' '.join(words(query))[:40]}' is in {_explain(lost)}")


def _explain(scripts: set[str]) -> str:
    return (
        f"the {min(scripts)} script, whose tokens 'moe quantize' dropped from this model; {_REMEDY}"
    )


def dense_experts(mixture: Mixture) -> dict[str, DenseExpert]:
    return {name: own for name, own in mixture.experts.items() if isinstance(own, DenseExpert)}


def pretrained_encoders(mixture: Mixture) -> dict[str, PretrainedEncoder]:
    return {
        name: cast("PretrainedEncoder", own.encoder)
        for name, own in dense_experts(mixture).items()
        if isinstance(own.config, PretrainedConfig)
    }


def _text(concept: Concept) -> str:
    return Document.of(concept).text
