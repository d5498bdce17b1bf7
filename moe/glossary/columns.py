"""What a column's title says that it holds, and in which language."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from experts.text.normalisation import normalise, words

_TITLES = {
    "term": "term, terms, headword, word, термін, терміни, слово, назва, "
    "назва терміна, назва терміну",
    "definition": "definition, definitions, def, description, meaning, gloss, визначення, "
    "означення, дефініція, тлумачення, опис, значення, визначення терміна, визначення терміну",
    "synonyms": "synonyms, synonym, acronym, abbreviation, aliases, синоніми, синонім, "
    "скорочення, абревіатура",
    "subject": "subject, subjects, subject field, domain, field, label, галузь, галузь знань, "
    "предметна галузь, розділ, тема",
    "related": "related, related terms, see also, ref, див також, пов'язані терміни",
    "status": "status, term status, статус, статус терміна",
    "pos": "part of speech, pos, частина мови",
    "source": "source, sources, джерело, джерела",
    "id": "id, №, #, slug, no, nr, номер, з п, п п",
}
ROLES = {title: role for role, titles in _TITLES.items() for title in titles.split(", ")}
UNNAMED = "und"  # the code of a language that is not stated

_EQUIVALENT = {"equivalent", "equivalents", "translation", "translations"}
_EQUIVALENT |= {"відповідник", "відповідники", "еквівалент", "переклад"}
_FILLERS = {"in", "language", "мова", "мовою", "senses", *_EQUIVALENT}
_SHORT_NAMES = {"ua": "uk", "ukr": "uk", "укр": "uk", "eng": "en", "англ": "en", "нім": "de"}
_SHORT_NAMES |= {"фр": "fr", "франц": "fr", "рос": "ru", "пол": "pl", "ісп": "es", "лат": "la"}
_ADJECTIVE_ENDING = regex.compile("(?<=ьк)(?:а|ою|ий|і)$")
_REGION = regex.compile(r"(?<=\b[a-z]{2})[-_](?:[A-Z]{2}|[A-Z][a-z]{3}|us|gb|ua)\b")
_LONGEST_TITLE = 60
_SEPARATORS = regex.compile(r"[;|\n]|(?<!\d),|,(?!\d)")


@dataclass(frozen=True)
class Layout:
    """What to say about a file whose own titles leave it unclear.

    A column is given by its title or its number from 1. An empty one means that there is none.
    """

    term: str | None = None
    definition: str | None = None
    synonyms: str | None = None
    subject: str | None = None
    language: str | None = None  # whose terms are the headwords, in a file that has several
    sheet: str | None = None

    @property
    def columns(self) -> dict[str, str]:
        given = {
            role: getattr(self, role) for role in ("term", "definition", "synonyms", "subject")
        }
        return {role: str(title) for role, title in given.items() if title is not None}


class Holding(NamedTuple):
    role: str | None
    language: str | None = None


@lru_cache(1 << 12)
def holding(title: str) -> Holding:
    """`English`, `Термін (англ.)` and `term_en` all hold terms in English."""
    if len(title) > _LONGEST_TITLE or "[" in title:
        return Holding(None)
    said = [word for word in words(_REGION.sub("", title)) if not word.isdigit()]
    if role := ROLES.get(" ".join(said) or normalise(title)):
        return Holding(role)
    plain = " ".join(word for word in said if word not in _FILLERS)
    if _EQUIVALENT.intersection(said) and ROLES.get(plain, plain) in ("", "term"):
        return Holding("term", UNNAMED)
    for word in said:
        # A title such as `Term ID` is not about Indonesian.
        if (word not in ROLES or f"({word})" in title) and (language := language_code(word)):
            rest = " ".join(own for own in plain.split() if own != word)
            if role := ROLES.get(rest or "term"):
                return Holding(role, language)
    return Holding(ROLES.get(plain))


def language_code(name: str) -> str | None:
    """From a code, or from a language's name in English or Ukrainian."""
    name = normalise(_REGION.sub("", name)).rstrip(".")
    return _languages().get(_ADJECTIVE_ENDING.sub("", name))


@cache
def _languages() -> dict[str, str]:
    from babel import Locale

    return _SHORT_NAMES | {
        _ADJECTIVE_ENDING.sub("", normalise(key)): code
        for locale in ("en", "uk")
        for code, name in Locale(locale).languages.items()
        if len(code) == 2
        for key in (code, name)
    }


def items(cell: str) -> list[str]:
    """A cell's list. One that ends in a semicolon may have commas within its items."""
    parts = cell.split(";") if cell.endswith(";") else _SEPARATORS.split(cell)
    return [*filter(None, map(str.strip, parts))]


def joined(names: Iterable[str]) -> str:
    """The inverse of `items`."""
    listed = list(names)
    return "; ".join(listed) + ";" * any(map(_SEPARATORS.search, listed))
