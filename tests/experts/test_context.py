import pytest
import torch
from transformers import AutoConfig, AutoModel

from experts.context import attention
from experts.context.estimate import Estimator
from experts.context.prefill import Context, can_prefill
from experts.encoders.backbone import load_backbone
from experts.quantization.layers import pack_layers, weight_bytes
from experts.quantization.levels import BITS

SHARED = {"num_key_value_heads": 2}
ARCHITECTURES = {
    "llama": SHARED,
    "mistral": SHARED | {"sliding_window": 9},
    "qwen3": SHARED | {"head_dim": 32},
    "gpt2": {},
    "gpt_neox": {},
}


def tiny(architecture, **settings):
    torch.manual_seed(0)
    sizes = {"hidden_size": 128, "num_attention_heads": 4, "num_hidden_layers": 2}
    sizes |= {"vocab_size": 50, "intermediate_size": 64, "initializer_range": 0.1}
    return AutoModel.from_config(AutoConfig.for_model(architecture, **sizes, **settings)).eval()


def in_chunks(model, tokens, size, level=None):
    context = Context(model, tokens.shape[1], level)
    return torch.cat([context.read(chunk) for chunk in tokens.split(size, 1)], 1)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("size", [1, 7, 40])
def test_chunks_give_the_states_of_transformers_own_pass(architecture, size, device, monkeypatch):
    monkeypatch.setattr(attention, "TILE", 30)
    model = tiny(architecture, **ARCHITECTURES[architecture]).to(device)
    tokens = torch.randint(50, (2, 40), device=device)
    whole = model(tokens)[0]
    assert can_prefill(model)
    assert torch.allclose(in_chunks(model, tokens, size), whole, atol=0.01)
    assert torch.equal(model(tokens)[0], whole)
    pack_layers(model, "q8")
    assert 0 < (in_chunks(model, tokens, 40) - whole).norm() / whole.norm() < 0.05


def test_a_coarser_cache_is_smaller_and_errs_more(device):
    model = tiny("llama", **SHARED).to(device)
    tokens = torch.randint(50, (1, 64), device=device)
    whole = model(tokens)[0].detach()
    errors = [float((in_chunks(model, tokens, 16, q) - whole).norm() / whole.norm()) for q in BITS]
    assert errors == sorted(errors) and errors[0] < 0.02 < errors[-1] < 0.3


def test_a_model_whose_attention_does_more_is_read_whole():
    assert not can_prefill(tiny("bert"))
    assert not can_prefill(tiny("gemma2", **SHARED))  # it caps its scores
    assert not can_prefill(tiny("bloom"))


def test_a_full_context_takes_no_more():
    context = Context(tiny("llama", **SHARED), 3)
    with pytest.raises(ValueError, match="room for 3 tokens"):
        context.read(torch.zeros(1, 4, dtype=torch.int64))


@pytest.mark.parametrize("level", [None, *BITS])
def test_the_estimated_weights_and_cache_are_those_that_get_allocated(causal_backbone, level):
    _, model = load_backbone(str(causal_backbone), level, torch.device("cpu"))
    context = Context(model, 100, level)
    context.read(torch.zeros(1, 5, dtype=torch.int64))
    stores = [store for layer in context.layers for store in layer.stores]
    cache = sum(weight_bytes(store) if level else store.nbytes for store in stores)
    estimate = Estimator(str(causal_backbone)).memory(level, 100, level)
    assert (estimate.weights, estimate.cache) == (weight_bytes(model), cache)
