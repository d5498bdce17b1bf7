import pytest
import torch

from experts.config import PretrainedConfig
from experts.encoders.morphology import NO_WORD
from experts.encoders.pretrained import PretrainedEncoder

TEXTS = ["електронейтральний атом, іон", "тиск", "прилад для вимірювання атмосферного тиску", "?"]
CPU = torch.device("cpu")


def told(backbone, lexicon, **options):
    config = PretrainedConfig(backbone=str(backbone), lora_rank=2, **options)
    encoder = PretrainedEncoder.create(config, CPU)
    encoder.read_morphemes(lexicon)
    return encoder.eval()


def test_a_token_gets_the_morphemes_that_it_overlaps_and_its_word(backbone, lexicon):
    morphology = told(backbone, lexicon, morpheme_inputs=True).morphology
    ((*pieces,),) = lexicon.nearest("individual").split(["атмосферного"])
    assert len(pieces) > 1
    spans = [(0, 0), (0, 12), (0, len(pieces[0])), (11, 12), (12, 13), (13, 18)]
    ((start, whole, first, last, comma, other),) = morphology.read(["атмосферного, тиск"], [spans])
    assert start == comma == NO_WORD
    assert len(whole.morphemes) == len(pieces)
    assert (first.morphemes, last.morphemes) == (whole.morphemes[:1], whole.morphemes[-1:])
    assert [own.word for own in (whole, first, last, other)] == [0, 0, 0, 1]

    morphology = told(backbone, lexicon, word_attention=True).morphology
    morphology.bias.data += 1
    row = [start, first, last, comma, other]
    bias = morphology.attention(torch.arange(6)[None] < 5, [row], causal=False)[0, 0]
    assert (bias == 1).nonzero().tolist() == [[1, 1], [1, 2], [2, 1], [2, 2], [4, 4]]
    assert (bias[:, 5] < -1000).all()


@pytest.mark.parametrize("kind", ["backbone", "causal_backbone"])
@pytest.mark.parametrize("option", ["morpheme_inputs", "word_attention"])
def test_it_starts_as_the_backbone_then_learns_and_is_kept(
    request, lexicon, tmp_path, kind, option
):
    backbone = request.getfixturevalue(kind)
    plain, encoder = told(backbone, lexicon).embed(TEXTS), told(backbone, lexicon, **{option: True})
    assert torch.allclose(encoder.embed(TEXTS), plain, atol=1e-5)

    adam = torch.optim.Adam(encoder.morphology.parameter_groups(0.02))  # and not LoRA
    for _ in range(3):
        vectors = encoder(TEXTS)
        (vectors[0] @ vectors[2]).backward()
        adam.step()
    learned = encoder.embed(TEXTS)
    assert learned[0] @ learned[2] < plain[0] @ plain[2] - 1e-6
    assert torch.allclose(torch.cat([encoder.embed([t]) for t in TEXTS]), learned, atol=1e-5)

    encoder.finish()
    encoder.save(tmp_path)
    loaded = PretrainedEncoder.load(encoder.config, lexicon, tmp_path, CPU)
    blank = told(backbone, lexicon, **{option: True})
    for copy in (loaded, loaded.resumed(loaded.config), blank.with_weights(loaded.weights())):
        assert torch.allclose(copy.eval().embed(TEXTS), learned, atol=1e-5)
    assert torch.allclose(blank.embed(TEXTS), plain, atol=1e-5)
    assert torch.allclose(loaded.quantized("q8", None).embed(TEXTS), learned, atol=0.02)
