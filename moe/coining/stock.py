"""What a generator remembers of its glossary: which entry uses which words, and together with what.

Everything is kept by entry, so that training can leave out the entry that it is asked about.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from experts.matching import sparse
from experts.matching.sparse import Arrays
from moe.coining.grammar import Grammar, Lexeme, Part, governor
from moe.mixture.documents import Document

_MOST_LEXEMES = 30_000  # the commonest; any other can still be copied from a definition
_MOST_SENTENCES = 12  # of a definition


def key_of(lexemes: Iterable[Lexeme]) -> str:
    return "\t".join(f"{kind}{text}" for kind, text in lexemes)


def lexeme_of(key: str) -> Lexeme:
    return Lexeme(int(key[0]), key[1:])


def links_of(parts: Sequence[Part]) -> list[tuple[Lexeme, Lexeme]]:
    lexemes = [part.lexeme for part in parts]
    return [(lexemes[governor(lexemes[:i])], lexemes[i]) for i in range(1, len(lexemes))]


@dataclass(frozen=True)
class Stock:
    """Its matrices have a row for each entry, and hold ones."""

    lexemes: dict[str, int]
    heads: csr_array  # [entries, lexemes]: of its names
    modifiers: csr_array
    plurals: csr_array  # the words that its names have in the plural
    said: csr_array  # in its definitions
    said_plural: csr_array
    opening: csr_array  # in their first sentences
    genus: csr_array  # the first word there that could head a term
    links: dict[str, int]
    named_links: csr_array  # [entries, links]
    said_links: csr_array
    terms: dict[str, int]
    named_terms: csr_array  # [entries, terms]

    @classmethod
    def learn(cls, documents: Sequence[Document], grammar: Grammar) -> Stock:
        rows: dict[str, list[list[str]]] = {name: [] for name in _MATRICES}
        for document in documents:
            for name, keys in _entry(document, grammar).items():
                rows[name].append(list(dict.fromkeys(keys)))
        uses = Counter(
            key for name in ("heads", "modifiers", "said") for row in rows[name] for key in row
        )
        lexemes = sparse.vocabulary([[key for key, _ in uses.most_common(_MOST_LEXEMES)]])
        links = {key for name in ("named_links", "said_links") for row in rows[name] for key in row}
        numbers = {
            "lexemes": lexemes,
            "links": sparse.vocabulary(
                [sorted(key for key in links if all(map(lexemes.__contains__, key.split("\t"))))]
            ),
            "terms": sparse.vocabulary(rows["named_terms"]),
        }
        counted = {name: sparse.counts(own, numbers[_columns(name)]) for name, own in rows.items()}
        return cls(**numbers, **counted)

    @cached_property
    def listed(self) -> list[Lexeme]:
        return list(map(lexeme_of, self.lexemes))

    def number(self, lexeme: Lexeme) -> int | None:
        return self.lexemes.get(key_of([lexeme]))

    def arrays(self) -> Arrays:
        arrays: Arrays = {name: sparse.pack_strings(getattr(self, name)) for name in _LISTS}
        for name in _MATRICES:
            matrix = getattr(self, name)
            arrays |= {f"{name}.columns": matrix.indices, f"{name}.starts": matrix.indptr}
        return arrays

    @classmethod
    def of(cls, arrays: Arrays) -> Stock:
        numbers = {name: sparse.unpack_strings(arrays[name]) for name in _LISTS}
        matrices = {}
        for name in _MATRICES:
            columns, starts = arrays[f"{name}.columns"], arrays[f"{name}.starts"]
            shape = len(starts) - 1, len(numbers[_columns(name)])
            matrices[name] = csr_array((np.ones(len(columns), np.float32), columns, starts), shape)
            matrices[name].check_format()
        return cls(**numbers, **matrices)


_LISTS = ("lexemes", "links", "terms")
_MATRICES = [field.name for field in fields(Stock) if field.name not in _LISTS]


def _columns(matrix: str) -> str:
    return next((name for name in _LISTS if matrix.endswith(name)), "lexemes")


def _entry(document: Document, grammar: Grammar) -> dict[str, Iterable[str]]:
    names = [parts for parts in map(grammar.analyse, document.names) if parts]
    senses = [[*map(grammar.tokens, sense[:_MOST_SENTENCES])] for sense in document.senses]
    openings = [sense[0] for sense in senses]
    sentences = [tokens for sense in senses for tokens in sense]
    said = [token for tokens in sentences for token in tokens if token.lexemes]
    lexemes = {
        "heads": [parts[0].lexeme for parts in names],
        "modifiers": [part.lexeme for parts in names for part in parts[1:]],
        "plurals": [part.lexeme for parts in names for part in parts if part.plural],
        "said": [token.lexemes[0] for token in said],
        "said_plural": [token.lexemes[0] for token in said if "plural" in token.tags],
        "opening": [token.lexemes[0] for tokens in openings for token in tokens if token.lexemes],
        "genus": [lexeme for tokens in openings if (lexeme := grammar.genus(tokens))],
    }
    phrases: dict[str, Iterable[Sequence[Lexeme]]] = {
        "named_links": (link for parts in names for link in links_of(parts)),
        "said_links": (link for tokens in sentences for link in grammar.links(tokens)),
        "named_terms": ([part.lexeme for part in parts] for parts in names),
    }
    return {name: [f"{kind}{text}" for kind, text in own] for name, own in lexemes.items()} | {
        name: map(key_of, own) for name, own in phrases.items()
    }
