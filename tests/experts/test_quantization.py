import bitsandbytes.functional as bnb
import gguf
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from experts.errors import ExpertError
from experts.matching.vectors import Vectors
from experts.quantization import matrix
from experts.quantization.bits import pack_bits, unpack_bits
from experts.quantization.blockwise import codebook
from experts.quantization.layers import PackedLinear, pack_layers, weight_bytes
from experts.quantization.levels import BITS, BLOCK, row_bytes
from experts.quantization.matrix import PackedMatrix

SHAPE = (96, 576)
DRAWS = {
    "normal": lambda: torch.randn(SHAPE) * 0.02,
    "heavy tails": lambda: torch.distributions.StudentT(3.0).sample(SHAPE),
    "uniform": lambda: torch.rand(SHAPE) - 0.5,
}


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def error(weights, restored):
    return float((restored - weights).norm() / weights.norm())


@given(st.sampled_from([4, 5, 6, 8]), st.integers(1, 5), st.integers(1, 4), st.integers(0, 999))
def test_packing_loses_no_bit_and_wastes_none(bits, rows, blocks, seed):
    drawn = np.random.default_rng(seed).integers(0, 2**bits, (rows, BLOCK * blocks), np.uint8)
    packed = pack_bits(torch.from_numpy(drawn), bits)
    assert packed.nbytes * 8 == drawn.size * bits
    assert np.array_equal(unpack_bits(packed, bits), drawn)


def test_each_level_has_its_own_size_and_error(device):
    weights = DRAWS["normal"]().to(device)
    errors = []
    for level, bits in BITS.items():
        packed = PackedMatrix.of(weights, level)
        assert weight_bytes(packed) * 8 / weights.numel() == bits + 0.25
        assert weight_bytes(packed) == SHAPE[0] * row_bytes(SHAPE[1], level)
        assert len(unpack_bits(packed.codes, bits).unique()) > 0.95 * 2**bits
        errors.append(error(weights, packed[:]))
    assert np.divide(errors[1:], errors[:-1]) == pytest.approx([4, 2, 2], rel=0.1)


@pytest.mark.parametrize("draw", DRAWS)
@pytest.mark.parametrize(("level", "name"), [("q5", "Q5_0"), ("q8", "Q8_0")])
def test_the_error_is_within_a_tenth_of_ggufs(draw, level, name, device):
    weights, kind = DRAWS[draw](), gguf.GGMLQuantizationType[name]
    theirs = gguf.quants.dequantize(gguf.quants.quantize(weights.numpy(), kind), kind)
    ours = PackedMatrix.of(weights, level, device)[:].cpu()
    assert error(weights, ours) < 1.1 * error(weights, torch.from_numpy(theirs))


def test_q4_is_bitsandbytes_nf4_and_no_worse():
    assert torch.allclose(codebook("q4"), bnb.get_4bit_type("nf4", "cpu"), atol=1e-6)
    weights = DRAWS["normal"]()
    theirs = bnb.dequantize_4bit(*bnb.quantize_4bit(weights, quant_type="nf4", blocksize=BLOCK))
    assert error(weights, PackedMatrix.of(weights, "q4")[:]) < error(weights, theirs)


@pytest.mark.parametrize("level", BITS)
def test_bitsandbytes_reads_the_same_values(level, device):
    packed = PackedMatrix.of(DRAWS["normal"](), level, device)
    values = torch.nn.functional.pad(codebook(level), (0, 256 - 2 ** BITS[level])).to(device)
    scales = packed.scales.view(torch.float16).float().flatten()
    numbers = unpack_bits(packed.codes, BITS[level])
    theirs = bnb.dequantize_blockwise(numbers, absmax=scales, code=values, blocksize=BLOCK)
    assert torch.allclose(packed[:], theirs)


@pytest.mark.parametrize("level", BITS)
def test_odd_widths_zeros_and_no_rows_are_read_back(level):
    weights = torch.randn(5, 70)
    weights[1], weights[2, :64] = 0, -3
    packed = PackedMatrix.of(weights, level)
    assert not packed[:][1].any()
    assert torch.allclose(packed[:], weights, atol=0.5)
    assert torch.equal(packed[torch.tensor([4, 0])], packed[:][[4, 0]])
    assert packed[torch.tensor([], dtype=torch.int64)].shape == (0, 70)


@pytest.mark.parametrize("bad", [torch.nan, torch.inf, 1e6])
def test_weights_that_a_scale_cannot_hold_are_refused(bad):
    weights = torch.randn(2, 64)
    weights[1, 3] = bad
    with pytest.raises(ExpertError, match="cannot be quantized"):
        PackedMatrix.of(weights, "q5")


def test_a_packed_layer_computes_as_a_plain_one_and_keeps_nothing_unpacked(monkeypatch, device):
    monkeypatch.setattr(matrix, "SLAB", 1000)
    model = torch.nn.Sequential(torch.nn.Linear(128, 50)).to(device)
    pack_layers(model, "q5")
    (layer,) = model.float()
    assert isinstance(layer, PackedLinear) and layer.packed.scales.dtype == torch.int16
    inputs = torch.randn(2, 3, 128, device=device, requires_grad=True)
    kept = []
    with torch.autograd.graph.saved_tensors_hooks(kept.append, lambda _: None):
        layer(inputs)
    assert not kept
    ours, plain = layer(inputs), torch.nn.functional.linear(inputs, layer.weight, layer.bias)
    assert torch.allclose(ours, plain, atol=1e-5)
    gradients = (torch.autograd.grad(y.square().sum(), inputs)[0] for y in (ours, plain))
    assert torch.allclose(*gradients, atol=1e-4)


@pytest.mark.parametrize(("level", "error"), [("q5", 0.06), (None, 0.012)])
@pytest.mark.parametrize("spread", [0.02, 10])
def test_an_index_keeps_apart_vectors_however_alike(spread, level, error):
    vectors = torch.nn.functional.normalize(1 + spread * torch.randn(300, 128), dim=1)
    queries, exact = vectors[:20], vectors[:20] @ vectors[20:].T
    form, arrays = Vectors(128, level), {}
    found = torch.tensor(
        form.cosines(form.store(vectors[20:].numpy(), arrays), arrays)(queries.numpy())
    )
    assert (found - exact).square().mean().sqrt() < error * exact.std(1).mean()
