"""Terms as sequences of dictionary words, and the grammar of a language that has no rules here."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

from experts.text.lemmas import Lemmatiser
from experts.text.normalisation import APOSTROPHES, INVISIBLE, normalise, readable

MOST_WORDS = 3
SHORTEST = 3  # letters of a noun or adjective; shorter words are mostly symbols

# A proper name is kept in the genitive, as terms have it. A plain word is kept as it is written.
KINDS = NOUN, ADJECTIVE, PROPER, PLAIN = range(4)
TAGS = ("noun", "adjective", "proper", "verb", "function", "nomn", "gent", "other case", "plural")

_LETTERS = rf"[[\p{{L}}\p{{M}}\d{INVISIBLE}]--\p{{Han}}]+"
_TOKEN = regex.compile(rf"(?V1)\p{{Han}}|{_LETTERS}(?:[-‐‑'{APOSTROPHES}]{_LETTERS})*|[,;:.(]")
_BETWEEN_IDEOGRAPHS = regex.compile(r"(?<=\p{Han}) (?=\p{Han})")
_PARTS = regex.compile("[-']")
_CACHED = 1 << 17

Form = tuple[str, str]  # a case, with a gender or the plural


class Lexeme(NamedTuple):
    kind: int
    text: str


class Part(NamedTuple):
    """A word of a term. The head comes first, and every other word after the noun it serves."""

    lexeme: Lexeme
    plural: bool = False


class Token(NamedTuple):
    word: str
    lemma: str
    lexemes: tuple[Lexeme, ...] = ()
    tags: frozenset[str] = frozenset()
    forms: frozenset[Form] = frozenset()


class Grammar:
    """Words are taken as they are written and kept in their order, with no agreement."""

    new_kinds: tuple[int, ...] = (PLAIN,)  # of the words that may be built from morphemes

    def __init__(self, lemmatiser: Lemmatiser) -> None:
        self.lemmatiser = lemmatiser
        self._token = lru_cache(_CACHED)(self._read)

    def tokens(self, text: str) -> list[Token]:
        """Words and the punctuation between them. A hyphen does not end a word."""
        found = _TOKEN.findall(readable(text))
        # Capitals tell nothing where a text begins, or where it has no other letters.
        return [self._token(word, i == 0 or text.isupper()) for i, word in enumerate(found)]

    def links(self, tokens: Sequence[Token]) -> Iterator[tuple[Lexeme, Lexeme]]:
        """Pairs of words that could stand in a term, in the order in which a term has them."""
        for left, right in pairwise(tokens):
            if left.lexemes and right.lexemes:
                yield left.lexemes[0], right.lexemes[0]

    def genus(self, tokens: Sequence[Token]) -> Lexeme | None:
        """The first word of a definition that could head a term."""
        found = (lexeme for token in tokens for lexeme in token.lexemes[:1])
        return next((lexeme for lexeme in found if lexeme.kind in (NOUN, PLAIN)), None)

    def analyse(self, name: str) -> tuple[Part, ...] | None:
        """The parts that `realise` makes the name from, or None if there are none."""
        tokens = self.tokens(name)
        if 0 < len(tokens) <= MOST_WORDS and all(token.lexemes for token in tokens):
            return tuple(Part(token.lexemes[0]) for token in tokens)
        return None

    def realise(self, parts: Sequence[Part]) -> str | None:
        """The term as it is written, or None if its words lack the forms that it needs."""
        return _BETWEEN_IDEOGRAPHS.sub("", " ".join(part.lexeme.text for part in parts))

    def can_be_word(self, lexeme: Lexeme) -> bool:
        """Whether a string of morphemes has the shape of a word of its kind."""
        return len(lexeme.text) >= SHORTEST and all(map(str.isalpha, _PARTS.split(lexeme.text)))

    def is_word(self, lexeme: Lexeme) -> bool:
        """Whether the general language is known to have it."""
        return False

    def _read(self, written: str, any_case: bool) -> Token:
        word = normalise(written)
        if not any(map(str.isalpha, word)):
            return Token(word, word)
        return Token(word, self.lemmatiser(word), (Lexeme(PLAIN, word),))


def governor(lexemes: Sequence[Lexeme]) -> int:
    """The place of the word that the next one would depend on."""
    return max(i for i, lexeme in enumerate(lexemes) if lexeme.kind in (NOUN, PLAIN))


def grammar_of(lemmatiser: Lemmatiser) -> Grammar:
    if lemmatiser.language == "uk":
        from moe.coining.ukrainian import Ukrainian

        return Ukrainian(lemmatiser)
    return Grammar(lemmatiser)
