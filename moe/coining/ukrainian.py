"""Ukrainian terms: a noun, with adjectives that agree and nouns in the genitive."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import Any

import regex

from experts.text.lemmas import Lemmatiser, ukrainian_morphology
from experts.text.normalisation import normalise, words
from moe.coining.grammar import (
    ADJECTIVE,
    MOST_WORDS,
    NOUN,
    PROPER,
    SHORTEST,
    TAGS,
    Form,
    Grammar,
    Lexeme,
    Part,
    Token,
)

_PLURAL = "plur"
_KINDS = {"NOUN": NOUN, "ADJF": ADJECTIVE}
_FUNCTION_WORDS = {"PREP", "CONJ", "PRCL", "NPRO"}
_OF_NAMES = {"Name", "Surn", "Patr", "Geox"}
# What joining morphemes can give and spelling never does: a foreign letter outside a prefix, и or ь
# after a vowel, и or ь at the start, ь before a vowel other than о, and a letter three times.
_MISSPELT = regex.compile(r"[^а-щьюяєіїґ'-](?![^-]*-)|[аеєиіїоуюяй][иь]|^[иь]|ь[аеиіу]|(.)\1\1")
_CACHED = 1 << 11  # words; each takes kilobytes, and every answer makes up new ones


class Ukrainian(Grammar):
    new_kinds = (NOUN, ADJECTIVE)

    def __init__(self, lemmatiser: Lemmatiser) -> None:
        super().__init__(lemmatiser)
        self._parse = lru_cache(_CACHED)(ukrainian_morphology().parse)
        self._forms = lru_cache(_CACHED)(self._decline)

    def tokens(self, text: str) -> list[Token]:
        """A word such as світла is first an adjective if the next one agrees, and else a noun."""
        tokens = super().tokens(text)
        for at, token in enumerate(tokens):
            if {"noun", "adjective"} <= token.tags and "proper" not in token.tags:
                agrees = any(after.forms & token.forms for after in tokens[at + 1 : at + 2])
                first = ADJECTIVE if agrees else NOUN
                lexemes = sorted(token.lexemes, key=lambda lexeme: lexeme.kind != first)
                tokens[at] = token._replace(lexemes=tuple(lexemes))
        return tokens

    def links(self, tokens: Sequence[Token]) -> Iterator[tuple[Lexeme, Lexeme]]:
        at = len(tokens)
        while at := at and at - 1:
            token = tokens[at]
            if token.lexemes and (noun := token.lexemes[0]).kind != ADJECTIVE:
                while at and (adjective := _lexeme(tokens[at - 1], ADJECTIVE)):
                    if not tokens[at - 1].forms & token.forms:
                        break
                    yield noun, adjective
                    at -= 1
                if at and "gent" in token.tags and (head := _lexeme(tokens[at - 1], NOUN)):
                    yield head, noun

    def analyse(self, name: str) -> tuple[Part, ...] | None:
        """Adjectives may stand before their noun or after it, as in a dictionary's headwords."""
        tokens, wanted = self.tokens(name), sorted(words(name))
        for head, token in enumerate(tokens if len(tokens) <= MOST_WORDS else ()):
            others = [*reversed(tokens[:head]), *tokens[head + 1 :]]
            nouns = [part for part in _parts(token) if part.lexeme.kind == NOUN]
            for chosen in product(nouns, *map(_parts, others)):
                parts = _arranged(chosen, others)
                if sorted(words(self.realise(parts) or "")) == wanted:
                    return parts
        return None

    def realise(self, parts: Sequence[Part]) -> str | None:
        groups: list[list[str | None]] = []  # each noun, after its adjectives
        form: Form | None = None
        for (lexeme, plural), before in zip(parts, [None, *parts], strict=False):
            if lexeme.kind == NOUN:
                wanted, forms = ("gent" if groups else "nomn", plural), self._forms(lexeme)
                form = next((own for own in forms if (own[0], own[1] == _PLURAL) == wanted), None)
                groups.append([form and forms[form]])
            elif lexeme.kind == PROPER and before:
                form = None
                groups.append(["–", lexeme.text] if before.lexeme.kind == PROPER else [lexeme.text])
            elif form:
                groups[-1].insert(0, self._forms(lexeme).get(form))
            else:
                return None
        written = [word for group in groups for word in group]
        return " ".join(filter(None, written)) if all(written) else None

    def can_be_word(self, lexeme: Lexeme) -> bool:
        spelt = _MISSPELT.search(lexeme.text) is None
        return spelt and super().can_be_word(lexeme) and bool(self._forms(lexeme))

    def is_word(self, lexeme: Lexeme) -> bool:
        listed = ukrainian_morphology().word_is_known(lexeme.text)  # far quicker than parsing
        return listed and any(parse.is_known for parse in self._citations(lexeme))

    def _citations(self, lexeme: Lexeme) -> list[Any]:
        return [
            parse
            for parse in _common(self._parse(lexeme.text))
            if Lexeme(_KINDS[parse.tag.POS], parse.normal_form) == lexeme
        ]

    def _decline(self, lexeme: Lexeme) -> dict[Form, str]:
        """Where homonyms differ, as стану and стана do, the glossary's own spelling wins."""
        parses = [parse for citation in self._citations(lexeme) for parse in citation.lexeme]
        forms: dict[Form, str] = {}
        for parse in sorted(parses, key=lambda own: own.word not in self.lemmatiser.known):
            if (form := _form(parse))[0] in ("nomn", "gent"):
                forms.setdefault(form, parse.word)
        return forms

    def _read(self, written: str, any_case: bool) -> Token:
        token = super()._read(written, any_case)
        word, parses = token.word, self._parse(token.word)
        if not token.lexemes:
            return token
        proper = written[0].isupper() and len(word) > 1
        if any_case:
            proper &= all(parse.is_known and parse.tag.grammemes & _OF_NAMES for parse in parses)
        if any(p.tag.POS in _FUNCTION_WORDS for p in parses) or len(word) < SHORTEST - proper:
            return Token(word, token.lemma, tags=frozenset(["function"]))

        common = [parse for parse in _common(parses) if parse.is_known or not proper]
        # The lemmatiser has chosen among a word's readings by the glossary's other words.
        common.sort(key=lambda parse: (parse.normal_form != token.lemma, parse.normal_form != word))
        lexemes = [Lexeme(PROPER, _genitive(written, parses))] if proper else []
        lexemes += dict.fromkeys(Lexeme(_KINDS[p.tag.POS], p.normal_form) for p in common)
        forms = {_form(parse) for parse in (parses if proper else common)}
        tags = {TAGS[lexeme.kind] for lexeme in lexemes}
        tags |= {case if case in TAGS else "other case" for case, _ in forms}
        if ({g for case, g in forms if case == "nomn"} or {g for _, g in forms}) == {_PLURAL}:
            tags.add("plural")
        if any(parse.tag.POS in ("VERB", "GRND") for parse in parses):
            tags.add("verb")
        return Token(word, token.lemma, tuple(lexemes), frozenset(tags), frozenset(forms))


def _form(parse: Any) -> Form:
    """pymorphy3 gives some nominatives no case."""
    tag = parse.tag
    return str(tag.case or "nomn"), _PLURAL if _PLURAL in tag else str(tag.gender or "masc")


def _common(parses: Sequence[Any]) -> list[Any]:
    """Nouns and adjectives that are no names. A noun is a living being only if it must be."""
    found = [
        p for p in parses if p.tag.POS in _KINDS and not p.tag.grammemes & {*_OF_NAMES, "voct"}
    ]
    if any("inan" in parse.tag or (not parse.is_known and "ADJF" in parse.tag) for parse in found):
        return [parse for parse in found if "anim" not in parse.tag]
    return found


def _lexeme(token: Token, kind: int) -> Lexeme | None:
    return next((lexeme for lexeme in token.lexemes if lexeme.kind == kind), None)


def _parts(token: Token) -> list[Part]:
    return [
        Part(lexeme, plural)
        for lexeme in sorted(token.lexemes, key=lambda lexeme: lexeme.kind == ADJECTIVE)
        for plural in ((False, True) if lexeme.kind == NOUN else (False,))
    ]


def _arranged(chosen: Sequence[Part], others: Sequence[Token]) -> tuple[Part, ...]:
    """The head, its adjectives, then the genitives, each before any adjective of its own."""

    def place(item: tuple[Part, Token]) -> int:
        part, token = item
        return 1 if part.lexeme.kind != ADJECTIVE else 0 if "nomn" in token.tags else 2

    rest = sorted(zip(chosen[1:], others, strict=True), key=place)
    return (chosen[0], *(part for part, _ in rest))


def _genitive(written: str, parses: Sequence[Any]) -> str:
    """A surname as a term has it: Ньютон gives Ньютона. An abbreviation stays."""
    word = normalise(written)
    if written.isupper():
        return word.upper()
    people = [parse for parse in parses if parse.tag.grammemes & _OF_NAMES]
    if people and word[-1] not in "аеєиіїоуюя":
        word = (people[0].inflect({"gent"}) or people[0]).word
    return "-".join(map(str.capitalize, word.split("-")))
