import json
import subprocess
import sys

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from moe import MoeError, MorphemeSegmenter, ReverseDictionary
from moe.glossary.loading import SAMPLE

INVENTORY = MorphemeSegmenter.load()
TRICKY = [*"&& '’ʼ_-1aR引\u0301\u00ad\r\n\0İ❤\ufe0f", "Пере", "хід", "ний", "від", "ємн"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("segmenters") / "sample"
    MorphemeSegmenter.learn("sample", out, method="linear")
    return out


@given(st.text() | st.lists(st.sampled_from(TRICKY)).map("".join))
@example("R&D, A & B, &amp; &&x&& a&'b a'&b &з&сув&")
def test_removing_the_marks_gives_back_the_text(text):
    marked = INVENTORY.segment(text)
    assert INVENTORY.unmark(marked) == text
    assert marked.replace("&", "") == text.replace("&", "")


@pytest.mark.parametrize(
    "marked",
    [
        "ПЕРЕ&ХІД&Н&ИЙ",
        "пе\u0301ре&хі\u0301д&н&ий",
        "пере\u00ad&хiд&н&ии\u0306",
        "з’&єдн&а&нн&я",
        "引&力",
    ],
)
def test_spelling_changes_no_split(marked):
    assert INVENTORY.segment(marked.replace("&", "")) == f"&{marked}&"


def test_the_command_keeps_lines_and_ampersands(moe, folder):
    text = "\ufeffТиск & R&D\r\n\nсила"
    code, out, _ = moe("segment", "--model", folder, stdin=text)
    assert (code, out) == (0, "\ufeff&Тиск& & &R&&&D&\r\n\n&сил&а&")
    assert moe("segment", "--remove", stdin=out)[1] == text


def test_alternatives_come_as_text_and_as_json(moe):
    _, out, _ = moe("segment", "--alternatives", 2, stdin="Перехідний")
    assert out.startswith("&Пере&хід&н&ий& 0.") and out.count("\t") == 1
    _, out, _ = moe("segment", "--alternatives", 2, "--json", stdin="-\nі перехідний\n")
    first, second = map(json.loads, out.splitlines())
    assert first == {"text": "-", "words": []}
    assert second["words"][0] == [{"morphemes": ["і"], "probability": 1}]
    assert second["words"][1][0]["morphemes"] == ["пере", "хід", "н", "ий"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251"])
def test_corrections_win_however_they_are_saved(moe, folder, write, encoding):
    text = "# мої виправлення\r\n\r\nТИ&СК\r\nсила\r\nмаса;&м&аса&\r\n"
    path = write(text, "mine.txt", encoding)
    _, out, _ = moe("segment", "--model", folder, "--corrections", path, stdin="Тиск сила маса")
    assert out == "&Ти&ск& &сила& &м&аса&"


@pytest.mark.parametrize(
    ("text", "message"), [("ти&ск\nт&иск", ":2: .* otherwise"), ("a&b\nізо/топ", ":2: several")]
)
def test_a_doubtful_correction_is_refused_by_its_line(write, text, message):
    with pytest.raises(MoeError, match=message):
        MorphemeSegmenter.load(corrections=write(text))


def test_two_levels_are_told_apart(write):
    plain = INVENTORY.unmark(SAMPLE.read_text("utf-8"))[:8000]
    files = [write(INVENTORY.segment(plain, level), f"{level[::-1]}") for level in INVENTORY.levels]
    learned = MorphemeSegmenter.learn(files, method="linear")
    for level in INVENTORY.levels:
        assert learned.segment(plain, level) == INVENTORY.segment(plain, level)


def test_marks_need_not_stand_around_words(write):
    learned = MorphemeSegmenter.learn(write("re&do\nundoing\tun&do&ing\nundone\n"), method="linear")
    assert learned.segment("Undoing undone", "individual") == "&Un&do&ing& &undone&"


def test_plain_ukrainian_needs_no_marks(moe, write):
    text = write("Атом є електронейтральним, бо заряди його частинок зрівноважені.")
    assert moe("learn-segmenter", text, "--out", "plain")[0] == 0
    _, out, _ = moe(
        "segment", "--model", "plain", "--level", "combined", stdin="електронейтральний"
    )
    assert out.startswith("&електро&")


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["segment"], "a\nтиск".encode("cp1251"), "line 2 of the input is not UTF-8"),
        (["segment"], "ab".encode("utf-16-le"), "line 1 of the input is not UTF-8"),
        (["segment", "--level", "fine"], b"", "choose from: individual, combined"),
        (["segment", "--alternatives", 101], b"", "from 1 to 100"),
        (["segment", "--model", "nowhere"], b"", "no such folder"),
        (["export-tokenizer", "--out", "new"], b"", "add --text"),
        (
            ["learn-vocabulary", "sample", "--out", "v", "--method", "unigram", "--size", "volt"],
            b"",
            "BPE",
        ),
    ],
)
def test_a_mistake_gives_one_line(moe, tmp_path, arguments, stdin, message):
    code, _, err = moe(*arguments, stdin=stdin)
    assert code == 1 and message in err and err.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_a_segmenter_is_no_dictionary(folder):
    with pytest.raises(MoeError, match="holds no dictionary"):
        ReverseDictionary.load(folder)


def test_known_words_need_no_torch(tmp_path, write):
    MorphemeSegmenter.learn(write("&ab&c& &d&e&"), tmp_path / "neural")
    script = "import sys, moe.cli.main; moe.cli.main.main(); print('torch' in sys.modules)"
    command = [sys.executable, "-c", script, "segment", "--model", tmp_path / "neural"]
    assert subprocess.check_output(command, input="Abc ", text=True) == "&Ab&c& False\n"


def test_transformers_loads_an_exported_segmenter(moe, model_folder, write):
    fix = write("б&арометр")
    assert (
        moe("export-tokenizer", "--model", model_folder, "--corrections", fix, "--out", "t")[0] == 0
    )
    tokenizer = AutoTokenizer.from_pretrained("t")
    assert tokenizer.tokenize("Си\u0301ла, барометр") == ["▁сил", "а", ",", "▁б", "арометр"]
    batch = tokenizer(["сила (5 €) 引力", "тиск"], padding=True)["input_ids"]
    assert tokenizer.batch_decode(batch, skip_special_tokens=True) == ["сила (5 €) 引力", "тиск"]


@pytest.mark.parametrize(
    ("method", "size"), [("wordpiece", 300), ("unigram", 300), ("bpe", "volt")]
)
def test_a_vocabulary_serves_transformers_and_the_command(moe, tmp_path, method, size):
    assert (
        moe("learn-vocabulary", "sample", "--method", method, "--size", size, "--out", "v")[0] == 0
    )
    tokens = AutoTokenizer.from_pretrained("v").tokenize("Надпровідність")
    _, out, _ = moe("segment", "--model", "v", stdin="надпровідність")
    assert out.strip("&").split("&") == [t.strip("▁#") for t in tokens if t != "▁"]
    assert (tmp_path / "v" / "volt.png").exists() == (size == "volt")


def test_a_model_trains_on_every_subword_part(folder, topics, write, tmp_path):
    small = {"kind": "small", "dimension": 16, "training": {"epochs": 1}}
    vectors = write("тиск 1 0 0\nсила 0 1 1\n", "vectors.txt")
    experts = {
        "bpe": {**small, "level": "bpe", "vocabulary_size": "volt", "vectors": str(vectors)},
        "pieces": {"kind": "lexical", "level": "wordpiece", "vocabulary_size": 500},
        "fine": {"kind": "lexical", "level": "individual"},
        "unigram": {**small, "level": "unigram", "vocabulary_size": 300},
        "word": {**small, "level": "word", "composition": "morphemes"},
    }
    segmentation = {"model": str(folder), "corrections": str(write("ти&ск", "fix.txt"))}
    config = {"experts": experts, "segmentation": segmentation, "router": {"steps": 5}}
    ReverseDictionary.train("sample", tmp_path / "m", write(json.dumps(config), "c.yaml"))
    vectors.unlink()
    model = ReverseDictionary.load(tmp_path / "m")
    barometer = next(concept for concept in model.concepts if concept.term == "барометр")
    for name in experts:
        found = model.find(barometer.definitions[0], 5, [name]).results
        assert "барометр" in [result.term for result in found]
    segmenter = MorphemeSegmenter.load(tmp_path / "m")
    assert segmenter.levels == ["marked", "bpe-volt", "wordpiece-500", "unigram-300"]
    assert list(segmenter.morphemic) == ["marked"]
    assert segmenter.segment("тиск") == "&ти&ск&"
