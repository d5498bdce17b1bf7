"""From a trained encoder to its runner. A network is exported from its torch definition."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from experts.encoders import lora
from experts.encoders.encoder import Encoder
from experts.encoders.pretrained import PretrainedEncoder
from experts.encoders.small import SmallEncoder
from experts.lexicon import Lexicon
from experts.runtime.graph import Graph
from experts.runtime.integers import in_integers
from experts.runtime.runners import PretrainedRunner, Runner, SmallRunner
from experts.runtime.tokens import Tokens

log = logging.getLogger("moe")

_LEAST_COSINE = 0.99  # of a runner's vectors with its encoder's
_MOST_WEIGHTS = 450_000_000  # besides the table; a graph holds 2 GB at most


def runner_of(encoder: Encoder, lexicon: Lexicon, probes: Sequence[str]) -> Runner | None:
    """None for an encoder that stays in torch, or whose runner would not agree on `probes`."""
    if encoder.config.quantization:
        return None
    try:
        with _quiet():
            runner = (
                _small(encoder)
                if isinstance(encoder, SmallEncoder)
                else _pretrained(encoder, lexicon)
            )
        if runner:
            exact, found = encoder.embed(probes).numpy(), runner.embed(probes)
            if not (np.square(exact - found).sum(1) <= 2 * (1 - _LEAST_COSINE)).all():
                raise ValueError("its vectors differ")
        return runner
    except Exception as error:  # the exporter, and each model class under it, raise their own kinds
        cause = str(error).strip().split("\n")[0][:120]
        log.warning("An expert could not be exported (%s), and will answer through torch", cause)
        return None


class _Body(nn.Module):
    def __init__(self, body: Any) -> None:
        super().__init__()
        self.body = body

    def forward(self, vectors: Tensor, weights: Tensor) -> Any:
        return self.body.correction(self.body.inward(vectors), vectors, weights, None)


class _Backbone(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, vectors: Tensor) -> Any:
        return self.model(inputs_embeds=vectors)[0].sum(1)


def _small(encoder: SmallEncoder) -> Runner | None:
    graph, body = None, encoder.config.body
    if encoder.composition or (body and body.causal):
        return None
    if body:
        inputs = {"vectors": torch.ones(2, 2, encoder.dimension), "weights": torch.ones(2, 2)}
        graph = Graph(_exported(_Body(encoder.body), inputs).SerializeToString())
    assert isinstance(encoder.table, Tensor)
    table = encoder.table.detach().numpy()
    return SmallRunner(encoder.vocabulary, table, encoder.rarity.numpy(), graph)


def _pretrained(encoder: Any, lexicon: Lexicon) -> Runner | None:
    """Only a mean of the last states is exported."""
    assert isinstance(encoder, PretrainedEncoder)
    model, table = encoder.model, encoder.model.get_input_embeddings().weight
    if (
        encoder.morphology
        or encoder.pooling != "mean"
        or table.shape[1] != encoder.dimension
        or model.num_parameters() - table.numel() > _MOST_WEIGHTS
        or getattr(model, "is_quantized", False)
    ):
        return None
    model = lora.folded(model, lora.tuned_weights(model)) if lora.has_lora(model) else model
    table = model.get_input_embeddings().weight
    graph = _exported(_Backbone(model), {"vectors": torch.ones(2, 3, encoder.dimension)})
    limit, words = encoder.config.max_tokens, lexicon.lemmatiser.known
    return PretrainedRunner(
        encoder.config,
        Tokens.of(encoder.tokenizer.backend_tokenizer, words, limit),
        table.detach().numpy(),
        Graph(in_integers(graph).SerializeToString()),
        next(name for name, own in model.named_parameters() if own is table),
    )


def _exported(network: nn.Module, inputs: dict[str, Tensor]) -> Any:
    from onnx_ir.passes.common import ClearMetadataAndDocStringPass

    free = dict.fromkeys(inputs, dict.fromkeys((0, 1), torch.export.Dim.DYNAMIC))
    program = torch.onnx.export(
        network.eval(), (), kwargs=inputs, dynamic_shapes=free, verbose=False
    )
    assert program
    ClearMetadataAndDocStringPass()(program.model)  # it holds this machine's paths
    return program.model_proto


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter logs and warns of much that users cannot act on."""
    disabled = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(disabled)
