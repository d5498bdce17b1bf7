import shutil

import pytest
import torch

from experts.config import Body, PretrainedConfig, SmallConfig
from experts.encoders.pretrained import PretrainedEncoder
from experts.encoders.small import SmallEncoder
from experts.errors import ExpertError
from experts.quantization.layers import weight_bytes
from experts.quantization.levels import BITS
from experts.quantization.matrix import PackedMatrix

TEXTS = ["сила тертя", "прилад для вимірювання тиску в рідинах і газах", "маса"]


def take_steps(encoder, count=3):
    optimiser = torch.optim.Adam(encoder.parameter_groups())
    encoder.train()
    for _ in range(count):
        vectors = encoder(TEXTS)
        optimiser.zero_grad()
        (-vectors[0] @ vectors[1]).backward()
        optimiser.step()


def small(lexicon, sample, **settings):
    torch.manual_seed(0)
    config = SmallConfig(dimension=64, **settings)
    return SmallEncoder.create(config, lexicon, list(sample.texts())).eval()


@pytest.mark.parametrize("level", ["word", "morpheme", "character"])
def test_an_unknown_word_gets_a_vector_from_its_parts(lexicon, sample, level):
    encoder = small(lexicon, sample, level=level)
    assert "[надтемпературність]" not in encoder.vocabulary.numbers
    new, kin, stranger = encoder.embed(["надтемпературність", "температура", "лінза"])
    assert new.norm() == pytest.approx(1)
    assert new @ kin > new @ stranger + 0.1


@pytest.mark.parametrize("causal", [False, True])
def test_a_body_reads_word_order_and_ignores_padding(lexicon, sample, causal):
    body = Body(causal=causal, width=16, learning_rate=0.01)
    encoder = small(lexicon, sample, level="morpheme", body=body)
    swapped = ["сила тертя", "тертя сила"]
    assert torch.allclose(*encoder.embed(swapped), atol=1e-6)
    take_steps(encoder)
    encoder.finish()
    assert not torch.allclose(*encoder.embed(swapped), atol=1e-4)
    texts = [*TEXTS, "?!", "тиск " * 200]
    alone = torch.cat([encoder.embed([text]) for text in texts])
    assert torch.allclose(encoder.embed(texts), alone, atol=1e-5)


@pytest.mark.parametrize("kind", ["backbone", "causal_backbone"])
@pytest.mark.parametrize("quantization", [None, *BITS])
def test_lora_trains_and_survives_saving(request, kind, tmp_path, quantization, device, lexicon):
    backbone = str(request.getfixturevalue(kind))
    config = PretrainedConfig(backbone=backbone, quantization=quantization, lora_rank=4)
    torch.manual_seed(0)
    encoder = PretrainedEncoder.create(config, device)
    before = encoder.eval().embed(TEXTS)
    take_steps(encoder, 12)
    adapters = [p for name, p in encoder.named_parameters() if "lora_B" in name]
    assert adapters and all(adapter.any() for adapter in adapters)
    trained = encoder.eval().embed(TEXTS)
    assert trained[0] @ trained[1] > before[0] @ before[1] + 0.01

    encoder.finish()
    encoder.save(tmp_path)
    loaded = PretrainedEncoder.load(config, lexicon, tmp_path, device)
    for kept in (encoder, loaded):
        assert torch.allclose(kept.embed(TEXTS), trained, atol=1e-4)
    levels = {module.level for module in loaded.modules() if isinstance(module, PackedMatrix)}
    assert levels == {quantization} - {None}
    floats = [n for n, p in loaded.named_parameters() if p.ndim == 2 and p.is_floating_point()]
    assert all("lora_" in name for name in floats) == bool(quantization)


@pytest.mark.parametrize("causal", [False, True])
def test_a_packed_small_expert_is_near_its_source_and_survives_saving(
    lexicon, sample, tmp_path, causal, device
):
    body = Body(causal=causal, width=64, learning_rate=0.01)
    encoder = small(lexicon, sample, level="word", body=body).to(device)
    take_steps(encoder)
    texts = [*TEXTS, "?!"]
    before = encoder.eval().embed(texts)
    packed = encoder.quantized("q6", None)
    assert torch.equal(encoder.embed(texts), before)
    assert 0 < (packed.embed(TEXTS) - before[:3]).norm(dim=1).max() < 0.06
    assert weight_bytes(packed) < 0.25 * weight_bytes(encoder)
    packed.save(tmp_path)
    loaded = SmallEncoder.load(packed.config, lexicon, tmp_path).to(device)
    assert torch.equal(loaded.embed(texts), packed.embed(texts))


@pytest.mark.parametrize("pooling", [None, "mean", "last"])
def test_a_causal_expert_pools_alike_in_a_batch_and_in_chunks(causal_backbone, pooling):
    def encoder(**settings):
        config = PretrainedConfig(backbone=str(causal_backbone), pooling=pooling, **settings)
        return PretrainedEncoder.create(config, torch.device("cpu")).eval()

    whole, texts = encoder(), [*TEXTS, "", " ".join(TEXTS * 9)]
    alone = torch.cat([whole.embed([text]) for text in texts])
    assert torch.allclose(whole.embed(texts), alone, atol=1e-5)
    errors = [
        (encoder(prefill_tokens=7, cache_quantization=level).embed(texts) - alone).abs().max()
        for level in (None, "q8", "q4")
    ]
    assert errors[0] < errors[1] < errors[2] < 0.1 and errors[0] < 1e-3


def test_no_kernel_is_fetched_for_a_backbone(backbone, monkeypatch):
    from transformers import PreTrainedModel

    asked = []
    monkeypatch.setattr(PreTrainedModel, "set_use_kernels", lambda _, use, *__: asked.append(use))
    PretrainedEncoder.create(PretrainedConfig(backbone=str(backbone)), torch.device("cpu"))
    assert asked == [False]


def test_a_pickled_backbone_is_refused(backbone, tmp_path, lexicon):
    from safetensors.torch import load_file

    folder = shutil.copytree(backbone, tmp_path / "pickled")
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(ExpertError, match="safetensors"):
        PretrainedEncoder.create(PretrainedConfig(backbone=str(folder)), torch.device("cpu"))
    shutil.move(folder, tmp_path / "backbone")
    with pytest.raises(ExpertError, match="may be a pickle"):
        PretrainedEncoder.load(
            PretrainedConfig(backbone="any"), lexicon, tmp_path, torch.device("cpu")
        )
