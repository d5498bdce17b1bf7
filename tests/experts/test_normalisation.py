import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from experts.text.normalisation import normalise, readable, words

UKRAINIAN = st.text("абвгґдеєжзиіїйклмнопрстуфхцчшщьюя' -", max_size=40)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("В’ЯЗКІСТЬ", "в'язкість"),
        ("вʼязкість", "в'язкість"),
        ("абера́ція", "аберація"),
        ("мiж", "між"),
        ("сила i маса", "сила і маса"),
        ("Hьютон", "ньютон"),
        ("магнíтний", "магнітний"),
        ("Eіnsteіn", "einstein"),
        ("tпл", "tпл"),
        ("\uf061-розпад", "α-розпад"),
        ("Біо – Савара", "біо - савара"),
        ("темпе\u00adратура\u00a0тіла", "температура тіла"),
        ("10⁵ Па", "10⁵ па"),
        ("її край, café", "її край, café"),
    ],
)
def test_spellings_fold_and_letters_survive(written, expected):
    assert normalise(written) == expected


def test_display_keeps_the_spelling_and_loses_terminal_codes():
    assert readable("Генера́тор  мiж \uf06d\x1b[0m") == "Генера́тор мiж μ [0m"


def test_words_of_other_scripts_stay_whole():
    assert words("об'єм, गुरुत्वाकर्षण 引力") == ("об'єм", "गुरुत्वाकर्षण", "引", "力")


@given(UKRAINIAN)
def test_case_and_unicode_form_change_nothing(text):
    assert normalise(text.upper()) == normalise(unicodedata.normalize("NFD", text))
    assert normalise(text) == " ".join(text.split())


@given(st.text("абвіїйоеaeiotHТ\u0301’'– \n\u200b⁵", max_size=30))
def test_normalising_twice_changes_nothing(text):
    assert normalise(normalise(text)) == normalise(text)
