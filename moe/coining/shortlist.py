"""The words that a term for one definition might use, with the features of each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Prefix

from experts.matching.sparse import Floats
from moe.coining.evidence import LINK_EVIDENCE, WORD_EVIDENCE, Evidence, Ints, Witness
from moe.coining.grammar import KINDS, NOUN, TAGS, Grammar, Lexeme, Token, governor
from moe.coining.stock import Stock, key_of

MOST_TOKENS = 40  # of a definition that are read
STOP, FIRST_WORD = 0, 3  # between them stand the choices of a new word, one of each kind
TOKEN_FEATURES = len(TAGS) + 5
WORD_FEATURES = WORD_EVIDENCE + len(KINDS) + FIRST_WORD + 9
LINK_FEATURES = LINK_EVIDENCE + 3


@dataclass(frozen=True)
class Shortlist:
    tokens: list[Token]
    token_features: Floats  # [tokens, TOKEN_FEATURES]
    lexemes: list[Lexeme]  # those before FIRST_WORD have no text
    numbers: Ints  # in the stock; -1 for a word that it lacks
    features: Floats  # [lexemes, WORD_FEATURES]
    copied_from: Ints  # a token's place, or -1
    derived_from: Ints
    links: set[tuple[Lexeme, Lexeme]]  # that the definition has
    evidence: Evidence
    without: int | None


class Shortlister:
    def __init__(self, stock: Stock, grammar: Grammar) -> None:
        self.stock, self.grammar = stock, grammar
        self.witness = Witness(stock)
        self._term_users = stock.named_terms.T.tolil().rows

    def __call__(
        self, definition: str, pick: Callable[[Floats], Ints], without: int | None = None
    ) -> Shortlist:
        """The definition's own words, then those that `pick` takes from the stock.

        It is given each word's promise, or -inf. `without` is an entry to leave out of it all.
        """
        grammar, stock = self.grammar, self.stock
        tokens = grammar.tokens(definition)[:MOST_TOKENS] or [Token("", "")]
        genus = grammar.genus(tokens)
        evidence = self.witness(tokens, genus, without)
        copied: dict[Lexeme, list[int]] = {}
        for at, token in enumerate(tokens):
            for lexeme in token.lexemes:
                copied.setdefault(lexeme, []).append(at)
        own = np.array([stock.lexemes.get(key_of([lexeme]), -1) for lexeme in copied], np.int64)
        own[~evidence.known[own]] = -1
        evidence.promise[own[own >= 0]] = -np.inf
        others = pick(evidence.promise)

        new = [Lexeme(kind, "") for kind in (NOUN, *grammar.new_kinds * 2)[:FIRST_WORD]]
        lexemes = [*new, *copied, *(stock.listed[i] for i in others.tolist())]
        numbers = np.concatenate([np.full(FIRST_WORD, -1), own, others])
        copied_from, copies = np.full(len(lexemes), -1), np.zeros((len(lexemes), 4))
        for i, (lexeme, places) in enumerate(copied.items(), FIRST_WORD):
            copied_from[i] = at = places[0]
            copies[i] = 1, len(places) > 1, lexeme == genus, tokens[at].lexemes[0] == lexeme
        derived_from = np.where(copied_from < 0, evidence.source[numbers], -1)
        spelling = [
            _spelling(text, tokens[at].lemma if at >= 0 else "")
            for (_, text), at in zip(lexemes, derived_from.tolist(), strict=True)
        ]
        features = np.column_stack(
            [
                copies,
                spelling,
                np.log1p(np.maximum(copied_from, derived_from) + 1) / 3,
                evidence.of_words(numbers),
                np.eye(len(KINDS))[[kind for kind, _ in lexemes]],
                np.eye(len(lexemes), FIRST_WORD),
            ]
        )
        token_features = np.column_stack(
            [
                [[tag in token.tags for tag in TAGS] for token in tokens],
                [[not token.word.isalpha(), token.lexemes[:1] == (genus,)] for token in tokens],
                np.where(evidence.numbers < 0, 1, self.witness.rarity[evidence.numbers]),
                np.log1p(evidence.named[evidence.numbers]) / 3,
                np.log(2 + np.arange(len(tokens))) / 3,  # never 0, which is padding
            ]
        )
        return Shortlist(
            tokens,
            token_features.astype(np.float32),
            lexemes,
            numbers,
            features.astype(np.float32),
            copied_from,
            derived_from,
            set(grammar.links(tokens)),
            evidence,
            without,
        )

    def link_features(self, shortlist: Shortlist, chosen: Sequence[int]) -> Floats:
        """[lexemes, LINK_FEATURES]: how each would go with the words that are `chosen` so far."""
        features = np.zeros((len(shortlist.lexemes), LINK_FEATURES), np.float32)
        if not chosen:
            return features
        lexemes = [shortlist.lexemes[i] for i in chosen]
        at = chosen[governor(lexemes)]
        links = self.witness.links_from(shortlist.numbers[at], shortlist.numbers)
        features[:, :LINK_EVIDENCE] = shortlist.evidence.of_links(links)
        for head, dependent in shortlist.links:
            if head == shortlist.lexemes[at]:
                features[shortlist.lexemes.index(dependent), -3] = 1
        if (term := self.stock.terms.get(key_of(lexemes))) is not None:
            features[:, -2] = self._term_users[term] != [shortlist.without]
        sources = np.maximum(shortlist.copied_from, shortlist.derived_from)
        features[:, -1] = (sources[:, None] == sources[list(chosen)]).any(1) & (sources >= 0)
        return features


def _spelling(word: str, source: str) -> tuple[float, float, bool, bool]:
    """Its length, and how it is made of the word that it is most akin to."""
    shared = Prefix.similarity(word, source) / len(word) if source else 0
    return len(word) / 10, shared, bool(source) and word.endswith(source), source.endswith(word)
