from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.subwords.segmentation import boundary_f1
from experts.config import LevelConfig
from experts.errors import ExpertError
from experts.levels import pieces_of
from experts.lexicon import Lexicon
from experts.segmentation.export import export_tokenizer
from experts.segmentation.gaps import Letters
from experts.segmentation.marks import read_splits, strip_marks
from experts.segmentation.precedents import Precedents
from experts.segmentation.segmenter import Segmenter
from experts.segmentation.segmenters import UNSUPERVISED, from_inventory
from experts.segmentation.splitter import cut
from experts.vocabularies.subwords import as_segmenter


@pytest.fixture(scope="module")
def marked(sample):
    """Nine tenths of the sample's marked words, and the rest."""
    splits = sample.splits["combined"]
    held_out = dict(list(splits.items())[::10])
    return {word: split for word, split in splits.items() if word not in held_out}, held_out


@pytest.fixture(scope="module", params=["linear", "neural"])
def segmenter(request, marked):
    return Segmenter.learn(marked[0], request.param)


def test_marks_go_and_ampersands_stay():
    assert strip_marks("&з&сув& &3&-&г&о& R&D, A & B") == "зсув 3-го R&D, A & B"
    assert strip_marks("AT&T &amp; co") == "AT&T &amp; co"
    assert strip_marks("&з&сув& &R&&&D&") == "зсув R&D"


def test_a_word_takes_its_commonest_split():
    splits = read_splits(["&З&сув&, &зсув& &з&сув& &від’&ємн&ий& &м&i&ж&"])
    assert splits == {
        "зсув": ("з", "сув"),
        "від'ємний": ("від'", "ємн", "ий"),
        "між": ("м", "і", "ж"),
    }


def test_known_words_keep_their_marks(sample, lexicon):
    marked = sample.splits["combined"]
    assert lexicon.segmenters["combined"].split(list(marked)) == list(marked.values())


def test_new_words_are_split_like_the_marked_ones(segmenter, marked):
    assert boundary_f1(segmenter.split(list(marked[1])), list(marked[1].values())) > 0.85


def test_alternatives_are_the_likeliest_of_all_splits(segmenter):
    word = "наносив"
    (every,) = segmenter.alternatives([word], 64)
    possible = {cut(word, cuts) for n in range(7) for cuts in combinations(range(1, 7), n)}
    assert {split for split, _ in every} == possible
    assert sum(chance for _, chance in every) == pytest.approx(1)
    assert segmenter.alternatives([word], 3) == [every[:3]]
    assert every[0][0] == segmenter.split([word])[0]


def test_a_correction_beats_marks_and_marks_beat_the_method(segmenter, marked):
    word = max(marked[0], key=len)
    assert segmenter.alternatives([word], 2)[0][0][1] > 0.5
    corrected = segmenter.corrected({word: (word[:1], word[1:])})
    assert corrected.split([word]) == [(word[:1], word[1:])]
    assert corrected.alternatives([word], 5) == [[((word[:1], word[1:]), 1.0)]]


def test_a_training_word_is_no_precedent_for_itself(monkeypatch):
    monkeypatch.setattr("experts.segmentation.precedents._SLOTS_A_LETTER", 100_000)
    splits = {"бак": ("бак",), "ліси": ("ліс", "и"), "лісу": ("ліс", "у"), "ліра": ("лір", "а")}
    everyone = Precedents(splits)
    inside = everyone.features(list(splits), everyone.letters, own=True)[3:7]
    others = Precedents({word: split for word, split in splits.items() if word != "ліси"})
    outside = others.features(["ліси"], Letters.of(["ліси"]), own=False)
    assert np.abs(inside).sum() > 0
    assert (inside == outside).all()


@pytest.mark.parametrize(
    ("level", "split"),
    [
        ("individual", "електр о нейтраль н ий"),
        ("combined", "електро нейтраль н ий"),
        ("individual", "електр он"),
        ("individual", "пере на сич ен ий"),
        ("individual", "з' єдн а нн я"),
        ("individual", "на магніч ува ти ся"),
        ("individual", "без шмурд ов ий"),
        ("individual", "newton"),
    ],
)
def test_the_inventory_splits_ukrainian_with_no_marks(level, split):
    inventory, word = from_inventory("uk")[level], split.replace(" ", "")
    assert inventory.split([word]) == [tuple(split.split())]
    chances = dict(inventory.alternatives([word], 100)[0])
    assert max(chances, key=chances.get) == tuple(split.split())
    assert sum(chances.values()) == pytest.approx(1)


def test_an_exported_tokenizer_is_exact_on_its_words_and_close_on_others(marked):
    exported = as_segmenter(export_tokenizer(list(marked[0].values())))
    assert exported.split(list(marked[0])) == list(marked[0].values())
    assert boundary_f1(exported.split(list(marked[1])), list(marked[1].values())) > 0.7


@given(
    st.lists(st.lists(st.text("аб1", min_size=1, max_size=3), min_size=1, max_size=4), min_size=1)
)
def test_any_splits_can_be_exported(splits):
    wanted = {"".join(split): tuple(split) for split in splits}
    exported = as_segmenter(export_tokenizer(list(wanted.values())))
    assert exported.split(list(wanted)) == list(wanted.values())


@given(st.lists(st.text("абвгеіоxyz1'引", min_size=1, max_size=25), max_size=5))
def test_morphemes_join_to_the_word(lexicon, words):
    splits = lexicon.segmenters["combined"].split(words)
    assert ["".join(split) for split in splits] == words
    assert all(piece for split in splits for piece in split)


def test_text_with_no_marks_is_segmented_unsupervised():
    stems = ["measure", "absorb", "reflect", "conduct", "transform", "emit", "detect", "collect"]
    text = " ".join(stem + ending for stem in stems for ending in ("", "ing", "ed", "s", "ion"))
    learned = Lexicon.learn([text], {}, "en")
    assert learned.segmenters[UNSUPERVISED].split(["reflecting"]) == [("reflect", "ing")]
    assert learned.lemmas("Reflected waves") == ["reflect", "wave"]


def test_a_ukrainian_glossary_with_no_marks_uses_the_inventory(sample, tmp_path):
    Lexicon.learn(list(sample.texts()), {}).save(tmp_path)
    segmenter = Lexicon.load(tmp_path).segmenters["combined"]
    assert segmenter.split(["електронейтральний"])[0][0] == "електро"


def test_an_expert_can_see_one_level_alone(lexicon):
    both = replace(lexicon, segmenters=from_inventory("uk"))
    fine, coarse = (LevelConfig(level=level) for level in ("individual", "combined"))
    assert "о" in pieces_of(["водомір"], both, fine)[0]
    assert "о" not in pieces_of(["водомір"], both, coarse)[0]
    with pytest.raises(ExpertError, match="no individual morphemes"):
        pieces_of(["водомір"], lexicon, fine)


def test_the_lexicon_lemmatises_known_and_new_words_after_loading(lexicon, tmp_path):
    lexicon.save(tmp_path)
    loaded = Lexicon.load(tmp_path)
    assert loaded.lemmatiser.language == "uk"
    assert loaded.lemmas("силою каструлями") == ["сила", "каструля"]
