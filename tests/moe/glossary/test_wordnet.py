import hashlib
import tarfile

import pytest

from moe import MoeError, ReverseDictionary
from moe.glossary import wordnet
from moe.glossary.loading import read_glossary

# Model-written, in WordNet's format.
FILES = {
    "data.noun": (
        "  1 The licence is indented.\n"
        "00000010 18 n 01 Bush 0 000 | a president  \n"
        "00000020 15 n 01 bush 0 000 | wild country  \n"
        '00000030 20 n 02 shrub 0 bush 1 000 | a low plant; has many stems; "a rose bush"  \n'
        "00000040 06 n 02 ice_axe 0 Ice_Axe 0 001 @ 00000030 n 0000 | a climber's tool  \n"
    ),
    "index.noun": (
        "bush n 3 0 3 1 00000030 00000020 00000010  \n"
        "ice_axe n 1 1 @ 1 0 00000040  \n"
        "shrub n 1 0 1 0 00000030  \n"
    ),
    "data.adj": '00000010 00 s 01 galore(ip) 0 000 | in plenty, "food galore"  \n',
    "index.adj": "galore a 1 0 1 0 00000010  \n",
    **dict.fromkeys(["data.verb", "index.verb", "data.adv", "index.adv"], ""),
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "dict").mkdir()
    for name, text in FILES.items():
        (tmp_path / "dict" / name).write_text(text)
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path / "dict"))
    return tmp_path / "dict"


def test_each_word_is_a_concept_with_its_senses_in_order(folder):
    concepts = {concept.term: concept for concept in read_glossary("wordnet").concepts}
    assert concepts.keys() == {"bush", "shrub", "ice axe", "galore"}
    bush = concepts["bush"]
    assert bush.definitions == ["a low plant; has many stems", "wild country", "a president"]
    assert (bush.related, concepts["shrub"].related) == (["shrub"], ["bush"])
    assert concepts["galore"].definitions == ["in plenty"]
    assert concepts["galore"].senses[0].grammar == ("adjective",)


def test_wordnet_trains_with_the_english_preset_unasked(folder, backbone, tmp_path):
    overrides = {"experts.pretrained.backbone": str(backbone)}
    model = ReverseDictionary.train("wordnet", tmp_path / "m", overrides=overrides)
    assert model.mixture.config.language == "en"
    assert model.find("tools of climbers", experts=["word"]).results[0].term == "ice axe"


def test_wordnet_is_downloaded_where_it_is_not_installed(folder, server, monkeypatch):
    expected = read_glossary("wordnet").concepts
    served, address = server
    with tarfile.open(served / "w.tar.gz", "w:gz") as archive:
        archive.add(folder, "WordNet-3.0/dict")
    checksum = hashlib.sha256((served / "w.tar.gz").read_bytes()).hexdigest()
    monkeypatch.delenv("WNSEARCHDIR")
    monkeypatch.setattr(wordnet, "INSTALLED", folder / "nowhere")
    monkeypatch.setattr(wordnet, "SOURCE", address + "w.tar.gz")
    monkeypatch.setattr(wordnet, "SHA256", checksum)
    assert read_glossary("wordnet").concepts == expected


def test_missing_or_damaged_files_are_named(folder):
    (folder / "data.adj").write_text("nonsense\n")
    with pytest.raises(MoeError, match="damaged"):
        read_glossary("wordnet")
    (folder / "data.adj").unlink()
    with pytest.raises(MoeError, match=r"data\.adj: no such file; correct WNSEARCHDIR"):
        read_glossary("wordnet")
