import shutil

import pytest
import torch

from experts.config import Body, PretrainedConfig, SmallConfig
from experts.encoders.pretrained import PretrainedEncoder
from experts.encoders.small import SmallEncoder
from experts.errors import ExpertError

TEXTS = ["сила тертя", "прилад для вимірювання тиску в рідинах і газах", "маса"]
DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]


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


def test_a_body_reads_word_order_and_ignores_padding(lexicon, sample):
    encoder = small(lexicon, sample, level="morpheme", body=Body(width=16, learning_rate=0.01))
    swapped = ["сила тертя", "тертя сила"]
    assert torch.allclose(*encoder.embed(swapped), atol=1e-6)
    take_steps(encoder)
    encoder.finish()
    assert not torch.allclose(*encoder.embed(swapped), atol=1e-4)
    texts = [*TEXTS, "?!", "тиск " * 200]
    alone = torch.cat([encoder.embed([text]) for text in texts])
    assert torch.allclose(encoder.embed(texts), alone, atol=1e-5)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("quantization", [None, "int8", "nf4"])
def test_lora_trains_and_survives_saving(backbone, tmp_path, quantization, device):
    import bitsandbytes as bnb

    config = PretrainedConfig(backbone=str(backbone), quantization=quantization, lora_rank=4)
    torch.manual_seed(0)
    encoder = PretrainedEncoder.create(config, torch.device(device))
    before = encoder.eval().embed(TEXTS)
    take_steps(encoder, 12)
    adapters = [p for name, p in encoder.named_parameters() if "lora_B" in name]
    assert adapters and all(adapter.any() for adapter in adapters)
    trained = encoder.eval().embed(TEXTS)
    assert trained[0] @ trained[1] > before[0] @ before[1] + 0.01

    encoder.finish()
    encoder.save(tmp_path)
    loaded = PretrainedEncoder.load(config, tmp_path, torch.device(device))
    assert torch.allclose(loaded.embed(TEXTS), trained, atol=1e-4)
    layer = {None: torch.nn.Linear, "int8": bnb.nn.Linear8bitLt, "nf4": bnb.nn.Linear4bit}
    assert any(type(module) is layer[quantization] for module in loaded.modules())


def test_a_pickled_backbone_is_refused(backbone, tmp_path):
    from safetensors.torch import load_file

    folder = shutil.copytree(backbone, tmp_path / "pickled")
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(ExpertError, match="safetensors"):
        PretrainedEncoder.create(PretrainedConfig(backbone=str(folder)), torch.device("cpu"))
    shutil.move(folder, tmp_path / "backbone")
    with pytest.raises(ExpertError, match="may be a pickle"):
        PretrainedEncoder.load(PretrainedConfig(backbone="any"), tmp_path, torch.device("cpu"))
