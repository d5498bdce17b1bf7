"""A trained mixture made ready to answer quickly on a CPU."""

from collections.abc import Sequence
from dataclasses import replace

from experts.config import SmallConfig
from experts.matching.dense import DenseExpert
from moe.mixture.documents import Document
from moe.mixture.mixture import Mixture
from moe.mixture.quantizing import dense_experts

_PROBES = 8  # concepts, on whose texts a runner must agree with its encoder


def with_runners(mixture: Mixture, documents: Sequence[Document]) -> Mixture:
    """An expert that is on a GPU stays there."""
    some = documents[:: -(-len(documents) // _PROBES)]
    probes = [text for own in some for text in (own.names[0], own.text)]
    experts = dict(mixture.experts)
    for name, expert in dense_experts(mixture).items():
        is_a_sum = isinstance(expert.config, SmallConfig) and expert.config.is_a_sum
        if expert.runner or not (mixture.config.export_onnx or is_a_sum):
            continue
        if all(own.is_cpu for own in expert.encoder.parameters()):
            experts[name] = _with_runner(expert, mixture, probes)
    return replace(mixture, experts=experts)


def _with_runner(expert: DenseExpert, mixture: Mixture, probes: list[str]) -> DenseExpert:
    from experts.runtime.exporting import runner_of

    runner = runner_of(expert.encoder, mixture.lexicon, probes)
    return DenseExpert(runner, lambda: expert.encoder) if runner else expert
