import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from moe import MoeError, MorphemeSegmenter, ReverseDictionary, WordVectors
from moe.glossary.concept import Glossary
from moe.storage import folder as storage
from moe.storage.arrays import load_arrays, save_arrays
from moe.storage.manifest import FORMAT


@pytest.fixture
def copy(model_folder, tmp_path):
    return shutil.copytree(model_folder, tmp_path / "copy")


def test_a_folder_holds_only_json_safetensors_and_a_card(model_folder):
    suffixes = {path.suffix for path in model_folder.rglob("*") if path.is_file()}
    assert suffixes == {".json", ".safetensors", ".md"}
    assert len({path.stat().st_mode for path in model_folder.rglob("*") if path.is_file()}) == 1
    assert "learned from the `&` marks" in (model_folder / "README.md").read_text("utf-8")
    assert [path.name for path in model_folder.parent.iterdir()] == [model_folder.name]


@pytest.mark.parametrize("number", [*range(1, FORMAT + 1), "2-bitsandbytes"])
def test_a_folder_of_any_format_gives_the_answer_that_it_gave_then(tmp_path, number):
    """Never regenerate these archives: they stand for what users have saved."""
    shutil.unpack_archive(Path(__file__).with_name(f"format-{number}.zip"), tmp_path)
    saved = json.loads((tmp_path / "answer.json").read_text("utf-8"))
    answer = ReverseDictionary.load(tmp_path / "model").find(saved["query"], top=3)
    assert [r.term for r in answer.results] == [r["term"] for r in saved["results"]]
    assert answer.results[0].definition == saved["results"][0]["definition"]
    assert answer.results[0].score == pytest.approx(saved["results"][0]["score"], abs=0.01)


def test_a_saved_generator_still_coins_what_it_did(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-5.zip"), tmp_path)
    saved = json.loads((tmp_path / "coined.json").read_text("utf-8"))
    found = ReverseDictionary.load(tmp_path / "model").coin(saved["query"])
    assert {r.term for r in found.results} >= {r["term"] for r in saved["results"]}


def test_saved_pairs_still_answer_from_their_shared_backbone_and_a_folded_lora_comes_out(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-6.zip"), tmp_path)
    saved = json.loads((tmp_path / "vectors.json").read_text("utf-8"))
    routed, alone = (ReverseDictionary.load(tmp_path / name) for name in ("model", "alone"))
    encoders = {name: routed.pair(name).mixture.experts["lm"].encoder for name in routed.pairs}
    encoders["untuned"] = alone.mixture.experts["lm"].encoder.untuned()
    for name, vector in saved.items():
        assert encoders[name].embed(["маса"])[0].tolist() == pytest.approx(vector, abs=1e-4)


def test_a_saved_segmenter_and_saved_vectors_give_what_they_gave_then(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-4.zip"), tmp_path)
    saved = json.loads((tmp_path / "parts.json").read_text("utf-8"))
    (found,) = MorphemeSegmenter.load(tmp_path / "segmenter").alternatives(saved["word"], 3)
    assert dict(found) == pytest.approx({tuple(s): p for s, p in saved["alternatives"]}, abs=1e-3)
    vector = WordVectors.load(tmp_path / "vectors").vectors([saved["word"]])[0]
    assert vector.tolist() == pytest.approx(saved["vector"], rel=1e-3)


def test_bitsandbytes_layers_of_format_2_can_be_indexed_saved_and_packed(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-2-bitsandbytes.zip"), tmp_path)
    old = ReverseDictionary.load(tmp_path / "model")
    query = "міра інертності тіла"
    answer = old.find(query)
    old.index(Glossary(old.concepts), tmp_path / "indexed")
    packed = old.quantize("q4", tmp_path / "packed", experts={"int8": "q8"})
    assert ReverseDictionary.load(tmp_path / "packed").find(query) == packed.find(query)
    assert old.find(query) == answer
    again = ReverseDictionary.load(tmp_path / "indexed").find(query).results
    assert {r.term: r.score for r in again} == pytest.approx(
        {r.term: r.score for r in answer.results}, abs=0.02
    )
    for name, expert in packed.mixture.experts.items():
        before, after = (
            own.encoder.embed([query])[0] for own in (old.mixture.experts[name], expert)
        )
        assert 0.99 < before @ after < 1


@given(st.lists(arrays(st.sampled_from(["i4", "i8", "u1", "u8", "f2", "?"]), st.integers(0, 40))))
def test_compressed_arrays_come_back_bit_for_bit(tmp_path_factory, found):
    path = tmp_path_factory.getbasetemp() / "arrays.safetensors"
    save_arrays({str(i): array for i, array in enumerate(found)}, path, compress=True)
    loaded = load_arrays(path)
    for i, array in enumerate(found):
        assert (loaded[str(i)].dtype, loaded[str(i)].tobytes()) == (array.dtype, array.tobytes())


def test_saving_again_changes_no_file(dictionary, model_folder, tmp_path):
    dictionary.save(tmp_path / "again")
    manifests = (path / "manifest.json" for path in (model_folder, tmp_path / "again"))
    assert len({path.read_text() for path in manifests}) == 1


def test_damage_to_any_file_is_noticed(copy):
    for name in json.loads((copy / "manifest.json").read_text())["files"]:
        whole = (copy / name).read_bytes()
        (copy / name).write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
        with pytest.raises(MoeError, match=f"{name} has changed"):
            ReverseDictionary.load(copy)
        (copy / name).unlink()
        with pytest.raises(MoeError, match=f"{name} is missing"):
            ReverseDictionary.load(copy)
        (copy / name).write_bytes(whole)


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("{", "unreadable"),
        ("[]", "unreadable"),
        ('{"format": 1, "files": {"../x": ""}}', "unreadable"),
        ('{"format": 99}', "upgrade"),
    ],
)
def test_a_bad_manifest_is_explained(copy, manifest, message):
    (copy / "manifest.json").write_text(manifest)
    with pytest.raises(MoeError, match=message):
        ReverseDictionary.load(copy)


def test_a_model_is_replaced_only_when_asked(dictionary, copy, write):
    glossary = write("маса – міра інертності\n")
    with pytest.raises(MoeError, match="--overwrite"):
        dictionary.index(glossary, copy)
    dictionary.index(glossary, copy, overwrite=True)
    assert len(ReverseDictionary.load(copy).concepts) == 1


def test_overwrite_never_deletes_a_users_files(dictionary, copy, tmp_path):
    (copy / "notes.txt").write_text("mine")
    for target in (copy, tmp_path, copy / "notes.txt"):
        with pytest.raises(MoeError):
            dictionary.save(target, overwrite=True)
    assert (copy / "notes.txt").read_text() == "mine"


def test_a_failed_save_leaves_the_old_model_and_no_litter(dictionary, copy, monkeypatch):
    def disk_full(folder):
        raise OSError("No space left on device")

    monkeypatch.setattr(storage, "write_manifest", disk_full)
    with pytest.raises(OSError, match="No space"):
        dictionary.save(copy, overwrite=True)
    assert list(copy.parent.iterdir()) == [copy]
    assert ReverseDictionary.load(copy).find("маса") == dictionary.find("маса")
