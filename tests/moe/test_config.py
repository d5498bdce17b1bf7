import pytest

from moe import MoeError
from moe.config import load_config


def test_base_adds_bodies_and_a_pretrained_expert_to_fast():
    fast, base = load_config("fast"), load_config()
    assert {expert.kind for expert in fast.experts.values()} == {"small", "lexical"}
    assert base.experts["pretrained"].kind == "pretrained"
    assert base.experts["word"].body and base.experts["morpheme"].body


def test_overrides_reach_nested_keys_and_drop_experts():
    changes = ["experts.word.training.learning_rate=1e-3", "experts.bm25=null", "language=no"]
    config = load_config("fast", changes)
    assert config.experts["word"].training.learning_rate == 0.001
    assert "bm25" not in config.experts
    assert config.language == "no"


def test_a_file_changes_base_unless_it_extends_another_or_stands_alone(write):
    assert "pretrained" in load_config(write("seed: 3", "a.yaml")).experts
    write("extends: fast\nseed: 3", "b.yaml")
    assert load_config(write("extends: b.yaml", "c.yaml")) == load_config("fast", {"seed": 3})
    alone = write("experts: {only: {kind: lexical, level: word}}", "d.yaml")
    assert list(load_config(alone).experts) == ["only"]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("sed=1", "unknown config key 'sed'"),
        ("sed=null", "unknown config key 'sed'"),
        ("router.fuson=mlp", "unknown config key 'router.fuson'"),
        ("experts.word.training.epoch=1", "unknown config key 'experts.word.training.epoch'"),
        ("experts.wrod.dimension=8", "'experts.wrod' names no expert"),
        ("router.fusion=sum", "'concat', 'attention' or 'mlp'"),
        ("experts.word.dimension=0", "experts.word.dimension"),
        ("seed", "key=value"),
        ("seed=[", "not valid YAML"),
    ],
)
def test_a_wrong_key_or_value_is_named(override, message):
    with pytest.raises(MoeError, match=message):
        load_config("fast", [override])


@pytest.mark.parametrize(
    ("text", "message"), [("extends: a.yaml", "leads back"), ("- 1", "key: value"), ("x: 1", "'x'")]
)
def test_a_wrong_file_is_refused(write, text, message):
    with pytest.raises(MoeError, match=message):
        load_config(write(text, "a.yaml"))
