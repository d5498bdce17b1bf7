"""What the stock says of each of its words, for one definition.

Entries that resemble the definition vote for their words; so do the definition's own words, for
those that share a root with them or stand beside them somewhere in the glossary.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from experts.levels import ngrams
from experts.matching import sparse
from experts.matching.sparse import Floats
from moe.coining.grammar import Lexeme, Token
from moe.coining.stock import Stock, key_of

Ints = NDArray[np.int64]

WORD_EVIDENCE, LINK_EVIDENCE = 35, 6
_MOST_RELATIVES, _MOST_VOTERS = 24, 300  # of one word; entries
_COMMON_NGRAM = 0.015  # of the words; an n-gram in more of them is an affix, not a root
_VOTE = 300  # a share of the votes is read on a log scale from one part in this many


@dataclass(frozen=True)
class Evidence:
    """`known`, `named` and `source` have a spare last place, for the number -1."""

    numbers: Ints  # of the tokens' words; -1 where the stock lacks one
    known: NDArray[np.bool_]
    named: Floats  # how many entries have it in a name
    source: Ints  # the token that is most akin to it, or -1
    promise: Floats  # a rough logit; -inf for a word that is not known
    scaled: Sequence[tuple[Floats, float]]  # [any, words], and the factor before its log
    links: tuple[Floats, Floats]  # [any, links]: their counts, and their votes

    def of_words(self, numbers: Ints) -> Floats:
        """[numbers, WORD_EVIDENCE]"""
        found = [own[:, numbers.clip(0)] * factor for own, factor in self.scaled]
        features: Floats = np.log1p(np.concatenate(found)).T / 3 * (numbers >= 0)[:, None]
        return features

    def of_links(self, numbers: Ints) -> Floats:
        """[numbers, LINK_EVIDENCE]"""
        features, there = np.zeros((len(numbers), LINK_EVIDENCE), np.float32), numbers >= 0
        features[there] = np.log1p(np.concatenate([own[:, numbers[there]] for own in self.links])).T
        return features


class Witness:
    def __init__(self, stock: Stock) -> None:
        self.stock = stock
        grams = [_grams(text) for _, text in stock.listed]
        self._grams = sparse.vocabulary(grams)
        spelling = sparse.counts(grams, self._grams)
        rare = sparse.frequencies(spelling) <= max(20, _COMMON_NGRAM * len(grams))
        self._gram_weights = sparse.rarity(spelling) * rare
        spelling = sparse.with_values(spelling, self._gram_weights[spelling.indices])
        spelling.eliminate_zeros()
        self._spelt, self._spelling_sizes = spelling.T.tocsr(), spelling.sum(1)
        self._relatives = lru_cache(1 << 16)(self._find_relatives)

        self.rarity = rarity = sparse.rarity(stock.said)
        self._roots = sparse.scale_rows(sparse.unit_rows(spelling), rarity)
        named = (stock.heads + stock.modifiers).sign()
        self._by_opening, self._by_name, self._by_text = (
            sparse.unit_rows(own.tocsr()).T.tocsr()
            for own in (
                stock.opening @ self._roots,
                named @ self._roots,
                (named + stock.said).sign() * rarity,
            )
        )
        self._opened, self._by_genus = stock.opening.T.tocsr(), stock.genus.T.tocsr()
        self._in_names = hstack([stock.heads, stock.modifiers], "csr")
        counted = stock.heads, stock.modifiers, stock.said, stock.plurals, stock.said_plural
        self._counted = hstack(
            [*counted, stock.opening, stock.named_links, stock.said_links], "csr"
        )
        self._counts = sparse.frequencies(self._counted).astype(np.float32)
        ends = [[stock.lexemes[key] for key in link.split("\t")] for link in stock.links]
        self._governors, self._dependents = np.array(ends, np.int64).reshape(-1, 2).T
        shape = len(stock.lexemes), len(stock.lexemes)
        self._links = csr_array((np.arange(len(ends)), (self._governors, self._dependents)), shape)

    def __call__(
        self, tokens: Sequence[Token], genus: Lexeme | None, without: int | None
    ) -> Evidence:
        """`without` is an entry to leave out of it all."""
        stock, size = self.stock, len(self.stock.lexemes)
        tallies = self._counts.copy()
        if without is not None:
            tallies[_row(self._counted, without)] -= 1
        counts, link_counts = (
            tallies[: 6 * size].reshape(6, size),
            tallies[6 * size :].reshape(2, -1),
        )
        named = np.append(counts[0] + counts[1], np.float32(0))
        known = np.append(named[:-1] + counts[2] > 0, False)
        numbers = np.array([stock.lexemes.get(key_of(token.lexemes[:1]), -1) for token in tokens])
        numbers[~known[numbers]] = -1
        held = np.unique(numbers[numbers >= 0])

        kinship, source = self._kinship(tokens)
        entries, likeness = self._likeness(held, genus, without)
        in_names, in_texts = (
            _votes(likeness, own, entries) for own in (self._in_names, stock.said)
        )
        in_links = _votes(_VOTE * likeness[:4], stock.said_links, entries)
        present = kinship[1, :size] * self.rarity
        present[held] = self.rarity[held]
        phrases = self._waiting(link_counts, present, in_links[1:].sum(0) / _VOTE)

        votes = in_names[:, :size] + in_names[:, size:]
        promise = (
            3 * votes[:2].sum(0) + votes[2:].sum(0) + 0.1 * in_texts[:4].sum(0) * self.rarity**2
        )
        promise = np.log(promise + 0.003 + 0.01 * phrases[[0, 2, 3, 5]].sum(0))
        promise += 4 * np.sqrt(kinship[1, :size]) + 0.2 * np.log1p(named[:-1])
        promise[~known[:-1]] = -np.inf
        scaled = [
            (counts, 1),
            (kinship, 20),
            (in_names[:, :size], _VOTE),
            (in_names[:, size:], _VOTE),
            (in_texts, _VOTE),
            (phrases, 5),
            (self.rarity[None], 20),
        ]
        return Evidence(numbers, known, named, source, promise, scaled, (link_counts, in_links))

    def links_from(self, governor: int, numbers: Ints) -> Ints:
        """The number of its link with each word, or -1."""
        links = np.full(len(self.stock.lexemes) + 1, -1)
        if governor >= 0:
            start, end = self._links.indptr[governor : governor + 2]
            links[self._links.indices[start:end]] = self._links.data[start:end]
        return links[numbers]

    def strangeness(self, word: str) -> int:
        """How many of its short runs of letters no word of the stock has."""
        return sum(gram not in self._grams for gram in ngrams(word, 4))

    def _waiting(self, link_counts: Floats, present: Floats, nearby: Floats) -> Floats:
        """[6, words]: a phrase that texts use and no name has is a term in waiting."""
        ends, held = (self._governors, self._dependents), present > 0
        links = np.flatnonzero((nearby > 0) | held[ends[0]] | held[ends[1]])
        free = (link_counts[0, links] == 0) * np.sqrt(link_counts[1, links])
        first, second, nearby = ends[0][links], ends[1][links], nearby[links]
        found = [
            np.bincount(own, free * weights, len(present))
            for own, other in ((first, present[second]), (second, present[first]))
            for weights in (other, 30 * nearby, 300 * nearby * other)
        ]
        return np.array(found, np.float32)

    def _kinship(self, tokens: Sequence[Token]) -> tuple[Floats, Ints]:
        """[4, words + 1]: likeness to all tokens, then three to the nearest; which that is."""
        kinship = np.zeros((4, len(self.stock.lexemes) + 1), np.float32)
        source = np.full(kinship.shape[1], -1)
        for at, token in enumerate(tokens):
            if token.tags != {"function"}:
                found, shares = self._relatives(token.lemma)
                kinship[0, found] += shares[0]
                better = shares[0] > kinship[1, found]
                kinship[1:, found[better]], source[found[better]] = shares[:, better], at
        return kinship, source

    def _likeness(
        self, held: Ints, genus: Lexeme | None, without: int | None
    ) -> tuple[Ints, Floats]:
        """The entries most like a definition, and their weights: [6 ways, entries]."""
        roots = _sum_of_rows(self._roots, held, np.ones(len(held)))
        asked, rarity = np.flatnonzero(roots), self.rarity[held]
        opening = _sum_of_rows(self._by_opening, asked, roots[asked]) ** 2
        name = _sum_of_rows(self._by_name, asked, roots[asked]) ** 2
        text = _sum_of_rows(self._by_text, held, rarity) ** 2
        openers = self._opened.indptr[held + 1] - self._opened.indptr[held]
        shared = _sum_of_rows(self._opened, held, rarity / (openers + 2))
        first = np.array([self.stock.lexemes.get(key_of([genus] if genus else []), -1)])
        same_genus = _sum_of_rows(self._by_genus, first[first >= 0], np.ones(1)[first >= 0])
        found = np.stack(
            [opening * opening * opening, opening, text * text, name * name, shared, same_genus]
        )
        if without is not None:
            found[:, without] = 0
        found /= found.sum(1, keepdims=True) + np.array([[1e-9]] * 4 + [[1]] * 2)
        entries = highest(found.max(0), _MOST_VOTERS)
        return entries, found[:, entries].astype(np.float32)

    def _find_relatives(self, lemma: str) -> tuple[Ints, Floats]:
        """Words that share a root with it: [3, words] of likeness, and of each in the other."""
        grams = np.array([self._grams[g] for g in _grams(lemma) if g in self._grams], np.int64)
        shared = _sum_of_rows(self._spelt, grams, np.ones(len(grams)))
        found = np.flatnonzero(shared)
        of_source = shared[found] / (self._gram_weights[grams].sum() + 1)
        of_word = shared[found] / (self._spelling_sizes[found] + 1)
        shares = np.stack([np.sqrt(of_source * of_word), of_source, of_word]).astype(np.float32)
        best = highest(shares[0], _MOST_RELATIVES)
        return found[best], shares[:, best]


def highest(values: NDArray[Any], count: int) -> Ints:
    """The places of the highest finite values, in no order."""
    count = min(count, int(np.isfinite(values).sum()))
    return np.argpartition(-values, count - 1)[:count] if count else np.zeros(0, np.int64)


def _grams(word: str) -> list[str]:
    return ngrams(word.lower())


def _row(matrix: csr_array, row: int) -> Ints:
    columns: Ints = matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
    return columns


def _votes(likeness: Floats, matrix: csr_array, entries: Ints) -> Floats:
    """By rows in memory, which makes the sums over them several times as fast."""
    return np.ascontiguousarray(likeness @ matrix[entries])


def _sum_of_rows(matrix: csr_array, rows: Ints, weights: NDArray[Any]) -> NDArray[np.float64]:
    """`weights @ matrix[rows]`, which takes scipy several times as long for so few rows."""
    starts, sizes = matrix.indptr[rows], matrix.indptr[rows + 1] - matrix.indptr[rows]
    cells = np.repeat(starts - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())
    values = matrix.data[cells] * np.repeat(weights, sizes)
    return np.bincount(matrix.indices[cells], values, matrix.shape[1]).astype(np.float64)
