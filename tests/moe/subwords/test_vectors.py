import gzip
import json

import numpy as np
import pytest
from matplotlib.image import imread

from experts.embeddings.compositions import COMPOSITIONS
from moe import MoeError, WordVectors
from moe.subwords.affixes import productive_affixes, words_by_affix
from moe.subwords.word2vec import read_word2vec

PLAIN = "3 2\nкіт 1 0\nпес 0.5 0.5\nдім 0 -1e0\n"


@pytest.fixture(scope="module")
def folder(topics, tmp_path_factory):
    out = tmp_path_factory.mktemp("vectors") / "topics"
    WordVectors.learn(topics[0], out, dimension=16, epochs=10)
    return out


@pytest.mark.parametrize("composition", COMPOSITIONS)
def test_skip_gram_learns_topics_that_carry_over_to_unknown_words(topics, composition, tmp_path):
    path, (cooking, art) = topics
    learned = WordVectors.learn(path, tmp_path, composition=composition, dimension=16, epochs=8)
    loaded = WordVectors.load(tmp_path)
    for word, topic in (("roast", cooking), ("roasteding", cooking), ("paintering", art)):
        assert {other for other, _ in loaded.nearest(word, 3)} <= set(topic)
    asked = ["Roast", "unknown", "", "x" * 10_000]
    assert loaded.vectors(asked) == pytest.approx(learned.vectors(asked), abs=0.01)
    assert loaded.vectors([]).shape == (0, 16)


def test_a_seed_repeats_a_run(topics):
    runs = [WordVectors.learn(topics[0], epochs=1, seed=s).vectors(["ink"]) for s in (1, 1, 2)]
    assert (runs[0] == runs[1]).all() and (runs[0] != runs[2]).any()


def test_a_text_is_embedded_word_by_word(folder):
    vectors = WordVectors.load(folder)
    words, found = vectors.embed("Roast, unroasted\nroast!")
    assert words == ["roast", "unroasted", "roast"]
    assert (found == vectors.vectors(words)).all()


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.bin.gz", "v.vec.gz"])
def test_gensim_reads_our_files_and_we_read_its(moe, folder, tmp_path, name):
    KeyedVectors = pytest.importorskip("gensim.models").KeyedVectors
    ours, binary = WordVectors.load(folder), ".bin" in name
    assert moe("export-vectors", "--model", folder, "--out", name)[0] == 0
    theirs = KeyedVectors.load_word2vec_format(str(tmp_path / name), binary=binary)
    assert theirs[ours.words] == pytest.approx(ours.vectors(ours.words), abs=1e-5)
    assert [w for w, _ in theirs.most_similar("ink", topn=3)] == [
        w for w, _ in ours.nearest("ink", 3)
    ]
    theirs.save_word2vec_format(str(tmp_path / f"again-{name}"), binary=binary)
    words, vectors = read_word2vec(tmp_path / f"again-{name}")
    assert words == ours.words and (vectors == theirs.vectors).all()
    assert "already exists" in moe("export-vectors", "--model", folder, "--out", name)[2]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (PLAIN.replace("\n", " \r\n\r\n"), "utf-8-sig"),
        (PLAIN.replace(" ", "\t"), "utf-16"),
        (PLAIN.replace(" ", "  "), "utf-8"),
        (PLAIN[4:].upper(), "utf-8"),
    ],
)
def test_a_file_reads_the_same_however_it_is_saved(write, text, encoding):
    vectors = WordVectors.load(write(text, "v.txt", encoding))
    assert vectors.words == ["кіт", "пес", "дім"]
    assert vectors.vectors(["дім", "кит"]).tolist() == [[0, -1], [1, 0]]  # by the nearest spelling


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.txt", b"2 2\na 1 2\nb 1\n", ":3: expected a word and 2 numbers"),
        ("v.txt", b"a 1.0 2.0\nb 1.0 2.0 3.0\n", ":2: expected"),
        ("v.txt", b"3 2\na 1 2\n", "promises 3"),
        ("v.txt", b"a 1 nan\n", "not finite"),
        ("v.txt", b"", "no vectors"),
        ("v.bin", b"2 2\na " + bytes(8), "ends after 1"),
        ("v.txt.gz", gzip.compress(PLAIN.encode(), mtime=0)[:-9], "ended before"),
    ],
)
def test_a_broken_file_is_refused_with_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(MoeError, match=message):
        WordVectors.load(tmp_path / name)


def test_reconstruction_keeps_two_languages_aligned(moe, write):
    chance, rows = np.random.default_rng(0), []
    for english, ukrainian in (("magnet", "магніт"), ("crystal", "кристал"), ("laser", "лазер")):
        meaning = chance.normal(size=8)
        keys = [f"/c/en/{english}{end}" for end in ("", "s")] + [f"/c/uk/{ukrainian}"]
        rows += [" ".join([key, *map(str, meaning + chance.normal(size=8) / 9)]) for key in keys]
    assert moe("reconstruct", write("\n".join(rows)), "--compact", "--out", "fitted")[0] == 0
    answer = json.loads(moe("nearest", "Кристалами", "--model", "fitted", "--top", 3, "--json")[1])
    assert not answer["known"]
    assert {own["word"] for own in answer["results"]} == {"кристал", "crystal", "crystals"}


def test_a_models_word_vectors_can_be_reconstructed(model_folder):
    expert = WordVectors.load(model_folder, "word")
    words = expert.words[:200]
    fitted, right = expert.reconstruct(compact=True).vectors(words), expert.vectors(words)
    assert ((fitted * right).sum(1) / np.linalg.norm(fitted, axis=1)).mean() > 0.9
    with pytest.raises(MoeError, match="choose from: word, morpheme, character"):
        WordVectors.load(model_folder, "bm25")


def test_affixes_are_found_and_plotted(moe, folder, topics, tmp_path):
    words = [*topics[1][0], "unboiled", "unroast"]
    assert set(productive_affixes(words)[:3]) == {"-ing", "-ed", "-er"}
    assert words_by_affix(words, ["un-", "-ed"])["un-"] == ["unroast"]
    assert (
        moe("plot-vectors", "--model", folder, "--suffixes", "ing", "ed", "--out", "p.png")[0] == 0
    )
    assert len(np.unique(imread(tmp_path / "p.png").reshape(-1, 4), axis=0)) > 20
    assert (
        "affix -ness"
        in moe("plot-vectors", "--model", folder, "--suffixes", "ness", "--out", "q.png")[2]
    )


@pytest.mark.parametrize(("text", "message"), [("a\nb\n", "running text"), ("!?", "no word")])
def test_a_text_that_teaches_nothing_is_refused(write, text, message):
    with pytest.raises(MoeError, match=message):
        WordVectors.learn(write(text))
