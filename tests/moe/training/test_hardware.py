"""However a batch is computed, its gradient is the same."""

import pytest
import torch
from accelerate import Accelerator

from experts.config import PretrainedConfig, SmallConfig
from experts.encoders.pretrained import PretrainedEncoder
from experts.encoders.small import SmallEncoder
from moe.config import load_config
from moe.training import hardware
from moe.training.contrastive import retrieval
from moe.training.examples import Example
from moe.training.gradients import backward

EXACT = load_config("fast", {"mixed_precision": "no"})


@pytest.fixture(scope="module")
def objective(sample):
    pairs = [Example(c.definitions[0], c.term, i) for i, c in enumerate(sample.concepts[:11])]
    return retrieval(pairs, 0.1)


def step(encoder, objective, chunk_size=None, config=EXACT):
    """The loss, the gradient, and the most bytes that one pass kept for its backward pass."""
    accelerator, kept = Accelerator(), []
    forward = hardware.training_forward(encoder, config, accelerator)

    def keep(tensor):
        kept[-1] += 0 if tensor.is_leaf else tensor.nbytes
        return tensor

    def encode(texts):
        kept.append(0)
        with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
            return forward(texts)

    loss = backward(encode, [objective], chunk_size, 0, accelerator)["loss"]
    gradient = torch.cat([p.grad.flatten() for p in encoder.parameters() if p.requires_grad])
    return loss, gradient, max(kept)


def pretrained(backbone, quantization=None, **training):
    torch.manual_seed(0)
    config = PretrainedConfig(backbone=str(backbone), quantization=quantization, training=training)
    return PretrainedEncoder.create(config, Accelerator().device)


@pytest.mark.parametrize(
    ("kind", "quantization"), [("backbone", None), ("backbone", "q4"), ("causal_backbone", "q8")]
)
def test_chunks_and_checkpointing_save_memory_and_change_nothing(
    request, objective, kind, quantization
):
    backbone = request.getfixturevalue(kind)
    loss, gradient, held = step(pretrained(backbone, quantization), objective)
    assert gradient.any()
    chunked = step(pretrained(backbone, quantization), objective, 5)
    recomputed = step(pretrained(backbone, quantization, gradient_checkpointing=True), objective)
    for own in (chunked, recomputed):
        assert own[0] == pytest.approx(loss, abs=1e-5)
        assert torch.allclose(own[1], gradient, atol=1e-5)
        assert own[2] < held / 2


def test_a_chunk_has_the_same_dropout_in_both_passes(sample, lexicon, objective):
    entries = [concept.definitions[0] for concept in sample.concepts]
    encoder = SmallEncoder.create(SmallConfig(level="word", dimension=8), lexicon, entries).train()
    passes = []

    def encode(texts):
        passes.append(encoder(texts))
        return passes[-1]

    backward(encode, [objective], 12, 0, Accelerator())
    assert [own.requires_grad for own in passes] == [False, False, True, True]
    assert torch.equal(torch.cat(passes[:2]), torch.cat(passes[2:]))
    assert not torch.equal(passes[0], encoder(objective.texts[:12]))


@pytest.mark.skipif(torch.cuda.is_available(), reason="it would train on the GPU")
@pytest.mark.parametrize("native", [False, True])
def test_bf16_is_chosen_only_on_a_cpu_that_has_it(backbone, objective, monkeypatch, native):
    monkeypatch.setattr(hardware, "cpu_has_bf16", lambda: native)
    _, exact, _ = step(pretrained(backbone), objective)
    _, chosen, _ = step(encoder := pretrained(backbone), objective, config=load_config("fast"))
    assert torch.equal(chosen, exact) != native
    assert torch.cosine_similarity(chosen, exact, 0) > 0.98
    assert {own.dtype for own in encoder.parameters()} == {torch.float32}
