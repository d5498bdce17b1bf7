from collections import Counter

import pytest

from experts.text.lemmas import Lemmatiser
from experts.text.normalisation import words
from moe.coining.grammar import ADJECTIVE, NOUN, PLAIN, PROPER, Lexeme, Part, grammar_of


@pytest.fixture(scope="module")
def ukrainian(lexicon):
    return grammar_of(lexicon.lemmatiser)


def noun(text, plural=False):
    return Part(Lexeme(NOUN, text), plural)


def adjective(text):
    return Part(Lexeme(ADJECTIVE, text))


@pytest.mark.parametrize(
    ("parts", "term"),
    [
        ([noun("струм"), adjective("електричний")], "електричний струм"),
        ([noun("сила"), adjective("електричний")], "електрична сила"),
        ([noun("поле"), adjective("зовнішній")], "зовнішнє поле"),
        ([noun("в'язкість"), adjective("другий")], "друга в'язкість"),
        ([noun("хвиля", True), adjective("пружний")], "пружні хвилі"),
        ([noun("густина"), noun("енергія")], "густина енергії"),
        ([noun("теорія"), noun("коливання", True)], "теорія коливань"),
        ([noun("лінія"), noun("поле"), adjective("магнітний")], "лінія магнітного поля"),
        ([noun("закон"), Part(Lexeme(PROPER, "Ома"))], "закон Ома"),
        ([noun("магнетопружність"), adjective("квазіспіновий")], "квазіспінова магнетопружність"),
    ],
)
def test_words_agree_in_gender_number_and_case(ukrainian, parts, term):
    assert ukrainian.realise(parts) == term


@pytest.mark.parametrize("name", ["поле магнітне", "магнітне поле", "Магнітне по́ле"])
def test_a_name_has_the_same_parts_in_either_order(ukrainian, name):
    assert ukrainian.analyse(name) == (noun("поле"), adjective("магнітний"))


def test_nearly_every_name_of_the_sample_is_made_again_from_its_parts(ukrainian, sample):
    names = [concept.term for concept in sample.concepts if len(concept.term.split()) <= 3]
    made = [ukrainian.realise(ukrainian.analyse(name) or ()) for name in names]
    same = [sorted(words(a)) == sorted(words(b)) for a, b in zip(names, made, strict=True)]
    assert sum(same) > 0.93 * len(names)


def test_a_phrase_with_a_preposition_has_no_parts(ukrainian):
    assert ukrainian.analyse("рух по колу") is None


def test_inflected_phrases_of_a_text_give_dictionary_forms(ukrainian):
    links = ukrainian.links(ukrainian.tokens("зміна напруженості електричного поля в просторі"))
    assert {(head.text, other.text) for head, other in links} == {
        ("зміна", "напруженість"),
        ("напруженість", "поле"),
        ("поле", "електричний"),
    }


@pytest.mark.parametrize("word", ["ьмір", "полеий", "магнітнннй", "теpло", "ом", "тепло-"])
def test_a_string_of_morphemes_that_spelling_forbids_is_no_word(ukrainian, word):
    assert not ukrainian.can_be_word(Lexeme(NOUN, word))
    assert ukrainian.can_be_word(Lexeme(NOUN, "тепломір"))


def test_another_language_keeps_its_words_and_their_order():
    grammar = grammar_of(Lemmatiser.learn("en", Counter(["memory", "leak"])))
    parts = grammar.analyse("Memory leaks")
    assert [part.lexeme for part in parts] == [(PLAIN, "memory"), (PLAIN, "leaks")]
    assert grammar.realise(parts) == "memory leaks"
