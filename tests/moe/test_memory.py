import pytest

from benchmarks.memory.paper import table_2
from moe import MoeError, ReverseDictionary


def test_mistrals_config_gives_the_papers_table():
    cells = [cell for own in table_2().values() for cell in own]
    assert len(cells) == 18
    for cell in cells:
        assert cell["estimate GB"] == pytest.approx(cell["paper GB"], rel=0.05)


def test_what_fits_is_the_longest_text_within_the_memory(tmp_path):
    from transformers import LlamaConfig

    LlamaConfig(num_hidden_layers=8, max_position_embeddings=32768).save_pretrained(tmp_path)
    memory = 4 + ReverseDictionary.estimate(tmp_path).idle / 1e9
    found = ReverseDictionary.estimate(tmp_path, memory=memory)
    longest = found.levels["q8"].longest
    within, past = ReverseDictionary.estimate(tmp_path, [longest, longest + 1]).levels["q8"].totals
    assert within <= 4e9 < past
    assert found.levels["float32"].longest == 0
    packed = ReverseDictionary.estimate(tmp_path, cache="q4", memory=memory)
    assert 0 < longest < packed.levels["q8"].longest == 32768


def test_what_the_caller_holds_does_not_change_what_fits(backbone):
    before = ReverseDictionary.estimate(backbone, memory=2)
    _held = b"x" * 50_000_000
    assert ReverseDictionary.estimate(backbone, memory=2) == before
    assert before.idle > 50_000_000


def test_an_unwritable_cache_does_not_stop_an_estimate(backbone, write, monkeypatch):
    monkeypatch.setenv("MOE_CACHE", str(write("a file, not a folder")))
    monkeypatch.setattr("moe.evaluation.idle._PROBE", "print(123)")
    assert ReverseDictionary.estimate(backbone).idle == 123


def test_an_encoder_has_no_cache(backbone):
    found = ReverseDictionary.estimate(backbone)
    assert (found.cache, found.cache_bytes_a_token, found.tokens) == (None, 0, [512])


@pytest.mark.parametrize(
    "content", ["", "{}", "[]", '{"model_type": "llama", "num_hidden_layers": 100000}']
)
def test_a_bad_config_is_explained(write, content):
    with pytest.raises(MoeError, match="could not read the config"):
        ReverseDictionary.estimate(write(content, "config.json"))


@pytest.mark.parametrize("settings", [{"tokens": [0]}, {"memory": float("nan")}, {"cache": "q3"}])
def test_a_bad_question_is_refused(backbone, settings):
    with pytest.raises(MoeError):
        ReverseDictionary.estimate(backbone, **settings)
