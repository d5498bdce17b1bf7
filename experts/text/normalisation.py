"""The one normalisation that glossaries and queries share."""

import unicodedata
from functools import lru_cache

import regex

from experts.text.symbol_font import SYMBOL_FONT

APOSTROPHES, INVISIBLE, _DASHES = "’ʼ‘`´ʹ′‛ʻ", "\u00ad\u200b\u2060\ufeff", "‐‑‒–—―−"
_PUNCTUATION = str.maketrans(
    dict.fromkeys(APOSTROPHES, "'") | dict.fromkeys(_DASHES, "-") | dict.fromkeys(INVISIBLE, None)
)
SURROGATE = regex.compile("[\ud800-\udfff]")  # half of a character, which cannot be saved
_CONTROL = regex.compile(r"\p{Cc}")
_PRIVATE = regex.compile("[\uf020-\uf0ff]")
_UNUSUAL = regex.compile(f"[{APOSTROPHES}{_DASHES}{INVISIBLE}]")
# Only accents on Cyrillic vowels are stress: й, ї, ѓ and é are letters.
STRESS = regex.compile("(?<=[аеєиіїоуюяыэё])[\u0300\u0301]+")
# Chinese and Japanese have no spaces, so each ideograph stands for a word.
WORD = regex.compile(r"(?V1)\p{Han}|[\w--[_\p{Han}]]+(?:'[\p{L}\p{M}]+)*")
_CYRILLIC = regex.compile(r"\p{Cyrillic}")
_LATIN = regex.compile(r"\p{Latin}")
_WORD_WITH_LATIN = regex.compile(r"(?<![\p{L}\p{M}'])[\p{L}\p{M}']*?\p{Latin}[\p{L}\p{M}']*")

_LATIN_TWINS, _CYRILLIC_TWINS = "aceiïopxy", "асеіїорху"
_TO_LATIN = str.maketrans(_CYRILLIC_TWINS, _LATIN_TWINS)
_TO_CYRILLIC = str.maketrans(_LATIN_TWINS + "áéíóý", _CYRILLIC_TWINS + "аеіоу")
# These look alike only as capitals, which also begin true mixed symbols such as Tпл.
_CAPITALS_TO_CYRILLIC = str.maketrans("bhkmt", "внкмт")
_LONGEST_SUBSCRIPT = 3


def readable(text: str) -> str:
    """The original spelling, fit for display: Symbol-font glyphs become Unicode, on one line."""
    text = _PRIVATE.sub(lambda found: found[0].translate(SYMBOL_FONT), text)
    return " ".join(_CONTROL.sub(" ", text).split())


def normalise(text: str) -> str:
    """Fold what spelling leaves open: case, stress, apostrophes, dashes, look-alike letters."""
    text = _UNUSUAL.sub(lambda found: found[0].translate(_PUNCTUATION), readable(text))
    text = unicodedata.normalize("NFC", text.lower())
    if _CYRILLIC.search(text):
        if _LATIN.search(text):
            text = _WORD_WITH_LATIN.sub(lambda found: _one_script(found[0]), text)
        text = unicodedata.normalize("NFC", STRESS.sub("", unicodedata.normalize("NFD", text)))
    return " ".join(text.split())


@lru_cache(maxsize=1 << 16)
def words(text: str) -> tuple[str, ...]:
    """The normalised words of a text. Cached, as every expert asks for the same texts."""
    return tuple(WORD.findall(normalise(text)))


def _one_script(word: str) -> str:
    """Repair a word typed in two alphabets (мiж, eіnsteіn) and keep true mixed symbols (tпл)."""
    if word == "i":
        return "і"
    cyrillic = len(_CYRILLIC.findall(word))
    if not cyrillic:
        return word
    as_cyrillic, as_latin = word.translate(_TO_CYRILLIC), word.translate(_TO_LATIN)
    if cyrillic > _LONGEST_SUBSCRIPT:
        as_cyrillic = as_cyrillic.translate(_CAPITALS_TO_CYRILLIC)
    if not _LATIN.search(as_cyrillic):
        return as_cyrillic
    return word if _CYRILLIC.search(as_latin) else as_latin
