import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from torch.nn.functional import logsigmoid

from experts.config import SmallConfig
from experts.embeddings import reconstruction, skipgram
from experts.embeddings.compositions import COMPOSITIONS
from experts.embeddings.corpus import Corpus
from experts.embeddings.pieces import hashed_ngrams
from experts.embeddings.space import Composer, Space
from experts.encoders.small import SmallEncoder
from experts.levels import ngrams
from experts.text.normalisation import words
from experts.text.numbering import LINE_END, Numbering


@given(st.lists(st.text("abя引", max_size=9), max_size=6))
def test_hashed_ngrams_are_the_words_own_ngrams(asked):
    found, slots = hashed_ngrams(asked, 1 << 30), {}
    for word, start, end in zip(asked, found.indptr, found.indptr[1:], strict=False):
        marked = f"<{word}>"
        own = [marked[i : i + n] for i in range(12) for n in range(3, 7) if i + n <= len(marked)]
        assert set(own) == set(ngrams(word, 6))
        for ngram, slot in zip(own, found.indices[start:end], strict=True):
            assert slots.setdefault(ngram, slot) == slot
    assert len(set(slots.values())) == len(slots)


@given(st.text("Абі'’\u0301 \n|-_1引\u00ad"))
def test_numbering_finds_the_words_that_normalisation_does(text):
    numbering = Numbering()
    numbers = numbering.add(text)
    assert [numbering.words[n] for n in numbers if n != LINE_END] == list(words(text))
    assert (numbers == LINE_END).sum() == text.count("\n")


def test_pairs_stay_within_a_line_and_a_window():
    corpus = Corpus.of(["a b c\nd e", "f"])
    ((centres, contexts, _),) = corpus.runs(1, 1.0, np.random.default_rng(0))
    rows, columns = contexts.nonzero()
    pairs = {corpus.words[centres[r]] + corpus.words[c] for r, c in zip(rows, columns, strict=True)}
    assert pairs == {"ab", "ba", "bc", "cb", "de", "ed"}


def test_the_written_out_gradient_is_that_of_negative_sampling():
    torch.manual_seed(0)
    vectors, table = torch.randn(2, 3, 4, requires_grad=True), torch.randn(6, 4, requires_grad=True)
    near, owners, far = [0, 5, 5, 2, 0], [0, 0, 0, 2, 2], np.array([1, 5, 1])
    contexts = csr_array((np.ones(5), near, [0, 3, 3, 5]), (3, 6))
    scores = vectors[:, owners] @ table.T + skipgram._BASE_ODDS  # [schemes, pairs, contexts]
    loss = -logsigmoid(scores[:, range(5), near]).sum()
    (loss - skipgram._NEGATIVES * logsigmoid(-scores[..., far]).mean(2).sum()).backward()
    to_words, rows, to_rows = skipgram._gradients(vectors.detach(), contexts, far, table.detach())
    assert torch.allclose(to_words, vectors.grad, atol=1e-4)
    assert torch.allclose(torch.zeros(6, 4).index_add(0, rows, to_rows), table.grad, atol=1e-4)


def test_reconstruction_is_the_weighted_least_squares_solution():
    asked, counts = ["cat", "cats", "scat", "cast", "at"], np.array([1000, 1, 1, 30, 2])
    vectors, composer = torch.randn(5, 3), Composer.create("ngrams", 3, 8, {})
    reconstruction.reconstruct(composer.network, asked, vectors, counts)
    pieces, weights = hashed_ngrams(asked, 8).toarray(), np.log1p(counts) / np.log1p(counts).mean()
    normal = pieces.T * weights @ pieces + reconstruction._RIDGE * np.eye(8)
    exact = np.linalg.solve(normal, pieces.T * weights @ vectors.numpy())
    assert composer(asked).numpy() == pytest.approx(pieces @ exact, abs=0.02)


@pytest.mark.parametrize("name", COMPOSITIONS)
def test_the_word_expert_composes_unknown_words(name, sample, lexicon, device, tmp_path):
    torch.manual_seed(0)
    config = SmallConfig(level="word", composition=name, dimension=16)
    encoder = SmallEncoder.create(config, lexicon, list(sample.texts())[:60]).to(device)
    encoder.train()(["барометрія тиску", ""]).sum().backward()
    assert all(own.grad is not None for own in encoder.parameters())

    known = [piece[1:-1] for piece in encoder.eval().vocabulary.numbers if len(piece) > 10]
    misspelt = encoder.embed_words([word + "ъ" for word in known])
    cosines = misspelt @ encoder.embed_words(known).T
    assert cosines.diag().mean() > cosines.mean() + 0.15
    assert torch.allclose(encoder.embed_words([known[0] + "ъ"]), misspelt[:1], atol=1e-3)

    encoder.quantized("q8", None).save(tmp_path)
    loaded = SmallEncoder.load(config.model_copy(update={"quantization": "q8"}), lexicon, tmp_path)
    assert torch.allclose(loaded.embed_words([word + "ъ" for word in known]), misspelt, atol=0.06)


@pytest.mark.parametrize("level", ["word", "character"])
def test_an_expert_starts_from_pretrained_vectors(level, sample, lexicon):
    forms = list(lexicon.lemmatiser.known)
    table = torch.randn(len(forms), 16, generator=torch.Generator().manual_seed(0))
    table[[lexicon.lemmatiser(form) in ("лінза", "джоуль") for form in forms]] = 1.0
    config, cosines = SmallConfig(level=level, dimension=32), []
    for vectors in (None, Space(forms, np.ones(len(forms), int), table, None)):
        torch.manual_seed(0)
        encoder = SmallEncoder.create(config, lexicon, list(sample.texts()), vectors).eval()
        cosines.append(encoder.embed_words(["лінза", "джоуль"]).prod(0).sum())
    assert cosines[1] > cosines[0] + 0.2
