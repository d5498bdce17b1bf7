"""Ukrainian that is typed in Latin letters, by any of the usual schemes or by ear."""

import unicodedata
from collections.abc import Iterable

import regex

from experts.text.normalisation import WORD, normalise

_LETTERS = dict(zip("abcdefghijklmnopqrstuvwxyz", "абцдефггійклмнопкрстуввхиз", strict=True))
_LETTERS |= dict(zip("čšžğŝï", "чшжгщї", strict=True))
_LETTERS |= {"shch": "щ", "sch": "щ", "zh": "ж", "kh": "х", "gh": "г", "ch": "ч", "sh": "ш"}
_LETTERS |= {"ts": "ц", "ja": "я", "ya": "я", "ju": "ю", "yu": "ю", "je": "є", "ye": "є"}
_LETTERS |= {"ji": "ї", "yi": "ї"}
_LETTER = regex.compile("|".join(sorted(_LETTERS, key=len, reverse=True)))
_SOFT_SIGN = regex.compile("(?<=[дзлнрстц])й")

# The schemes disagree on these letters, or leave them out, so a word's outline ignores them.
_OUTLINE = str.maketrans(
    {"я": "іа", "ю": "іу", "є": "іе", "ц": "тс", "щ": "шч", "ж": "зг", "ґ": "г", "х": "г"}
    | dict.fromkeys("иїй", "і")
    | dict.fromkeys("ь'")
)
_REPEATS = regex.compile(r"(.)\1+")
_SHORTEST_TELLING = 3  # letters; shorter words have a twin in any language


def _outline(word: str) -> str:
    return _REPEATS.sub(r"\1", word.translate(_OUTLINE))


def _cyrillic(word: str) -> str:
    spelt = _LETTER.sub(lambda found: _LETTERS[found[0]], unicodedata.normalize("NFC", word))
    return _SOFT_SIGN.sub("ь", spelt)


class Transliterator:
    """Restores each word to the spelling that a Ukrainian vocabulary has for it."""

    def __init__(self, vocabulary: Iterable[str]) -> None:
        self._words = dict.fromkeys(vocabulary)
        self._outlines = {_outline(word): word for word in reversed(self._words)}

    def __call__(self, text: str) -> str | None:
        """The text in Cyrillic, or None unless most of its words then are known."""
        text = normalise(text)
        known = {word: self._known(_cyrillic(word)) for word in WORD.findall(text)}
        telling = [word for word in known if len(word) >= _SHORTEST_TELLING and word.isalpha()]
        telling = telling or list(known)
        if 2 * sum(known[word] is not None for word in telling) <= len(telling):
            return None
        return WORD.sub(lambda found: known[found[0]] or _cyrillic(found[0]), text)

    def _known(self, word: str) -> str | None:
        return word if word in self._words else self._outlines.get(_outline(word))
