import hashlib

import pytest

from moe import MoeError, ReverseDictionary
from moe.glossary import physics
from moe.glossary.loading import read_glossary
from moe.glossary.names import NameTable


@pytest.fixture(scope="module")
def glossary(data):
    return read_glossary("physics")


def test_all_entries_are_accounted_for(glossary):
    total, *parts = glossary.counts.values()
    assert total == sum(parts) == 6085
    assert glossary.counts["redirects followed"] > 940
    assert not any("&" in text or "\uf061" in text for text in glossary.texts())


def test_both_levels_of_marks_are_read(glossary):
    assert glossary.splits["combined"]["ізотопічний"] == ("ізотоп", "ічн", "ий")
    assert glossary.splits["individual"]["ізотопічний"] == ("ізо", "топ", "іч", "н", "ий")


@pytest.mark.parametrize(
    ("name", "term"),
    [("сферична аберація", "аберація сферична"), ("каламутномір", "нефелометр"), ("Гц", "герц")],
)
def test_names_lead_to_their_headword(glossary, name, term):
    found = NameTable(concept.names for concept in glossary.concepts).find(name)
    assert [glossary.concepts[i].term for i in found] == [term]


def test_the_pinned_checksums_are_those_of_the_files(data):
    for name, checksum in physics.SHA256.items():
        assert hashlib.sha256((data / "physics" / name).read_bytes()).hexdigest() == checksum


def test_a_short_run_finds_independently_worded_descriptions(glossary, data, tmp_path):
    short = {"experts.word": None, "experts.character": None, "router.most_held_out": 100}
    short |= {"experts.morpheme.training.epochs": 2, "router.steps": 40, "coining.enabled": False}
    model = ReverseDictionary.train(glossary, tmp_path / "model", "fast", short)
    assert model.evaluate(data / "descriptions" / "textbook.tsv").metrics["acc@10"].value > 0.5
    assert "exponents" in model.find("герц").results[0].note


@pytest.fixture
def served(server, monkeypatch):
    folder, address = server
    monkeypatch.delenv("MOE_DATA", raising=False)
    monkeypatch.setattr(physics, "SOURCE", address)
    monkeypatch.setitem(physics.SHA256, physics.COMBINED, hashlib.sha256(b"right").hexdigest())
    return folder / physics.COMBINED


def test_the_dictionary_is_downloaded_once(served):
    served.write_text("right")
    first = physics.physics_file(physics.COMBINED)
    served.unlink()
    assert physics.physics_file(physics.COMBINED) == first
    assert first.read_text() == "right"


@pytest.mark.parametrize(("content", "cause"), [(None, "HTTPError"), ("wrong", "checksum")])
def test_a_failed_download_leaves_nothing(served, tmp_path, content, cause):
    if content:
        served.write_text(content)
    with pytest.raises(MoeError, match=cause):
        physics.physics_file(physics.COMBINED)
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
