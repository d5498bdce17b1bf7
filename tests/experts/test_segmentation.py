from itertools import accumulate

from hypothesis import given
from hypothesis import strategies as st

from experts.lexicon import UNSUPERVISED, Lexicon
from experts.segmentation.marks import read_splits, strip_marks
from experts.segmentation.segmenter import Segmenter


def test_marks_go_and_ampersands_stay():
    assert strip_marks("&з&сув& &3&-&г&о& R&D, A & B") == "зсув 3-го R&D, A & B"
    assert strip_marks("AT&T &amp; co") == "AT&T &amp; co"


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


def test_new_words_are_split_like_the_marked_ones(sample):
    marked = list(sample.splits["combined"].items())
    held_out = dict(marked[::10])
    segmenter = Segmenter.learn({word: split for word, split in marked if word not in held_out})

    def boundaries(splits):
        return {
            (i, at) for i, split in enumerate(splits) for at in accumulate(map(len, split[:-1]))
        }

    found, right = boundaries(segmenter.split(list(held_out))), boundaries(held_out.values())
    assert 2 * len(found & right) / (len(found) + len(right)) > 0.85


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


def test_the_lexicon_lemmatises_known_and_new_words_after_loading(lexicon, tmp_path):
    lexicon.save(tmp_path)
    loaded = Lexicon.load(tmp_path)
    assert loaded.lemmatiser.language == "uk"
    assert loaded.lemmas("силою каструлями") == ["сила", "каструля"]
