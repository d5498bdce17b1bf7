"""Coining by extraction: noun phrases of the definition and of the entries nearest to it.

It has the generator's grammar, the mixture's search and its cosines. Its weights are fitted on the
tuning rows.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from math import log1p

import torch
from torch import Tensor

from moe import Labelled, ReverseDictionary
from moe.coining.grammar import NOUN, Lexeme, Part, grammar_of
from moe.glossary.names import NameTable, spelled, unordered
from moe.judging.meaning import Meaning

_ENTRIES, _CANDIDATES, _FEATURES = 20, 120, 9


class Extractor:
    def __init__(self, model: ReverseDictionary) -> None:
        self.model, self.meaning = model, Meaning(model.mixture)
        self.grammar = grammar_of(model.mixture.lexicon.lemmatiser)
        self.names = NameTable(concept.names for concept in model.concepts)
        self.weights = torch.zeros(_FEATURES)
        self._phrases = cache(lambda text: dict(self._extract(text)))

    def fit(self, queries: Sequence[Labelled]) -> Extractor:
        """A softmax over each query's candidates, where the right one is among them."""
        rows = []
        for query in queries:
            terms, features = self._candidates(query.description)
            keys = [unordered(spelled(term)) for term in terms]
            if (right := unordered(spelled(query.term))) in keys:
                rows.append((features, keys.index(right)))
        weights = self.weights.clone().requires_grad_()
        optimiser = torch.optim.LBFGS([weights], max_iter=100, line_search_fn="strong_wolfe")

        def loss() -> Tensor:
            optimiser.zero_grad()
            value = sum(-(own @ weights).log_softmax(0)[i] for own, i in rows) + weights.norm() / 10
            value.backward()
            return value

        optimiser.step(loss)
        self.weights = weights.detach()
        return self

    def __call__(self, definition: str, top: int = 10) -> list[str]:
        terms, features = self._candidates(definition)
        return [terms[i] for i in (features @ self.weights).argsort(descending=True)[:top]]

    def _candidates(self, definition: str) -> tuple[list[str], Tensor]:
        own, said = self._phrases(definition), set(self.model.mixture.lexicon.lemmas(definition))
        uses: Counter[str] = Counter()
        nearness: dict[str, float] = dict.fromkeys(own, 0.0)
        for rank, result in enumerate(self.model.find(definition, _ENTRIES).results):
            for term in self._phrases(result.definition):
                uses[term] += 1
                nearness[term] = nearness.get(term, 0) + 1 / (rank + 2)
        shares = {}
        for term in nearness:
            if not self.names.find(term):
                lemmas = self.model.mixture.lexicon.lemmas(term)
                shares[term] = sum(lemma in said for lemma in lemmas) / len(lemmas)
        terms = sorted(shares, key=lambda t: -(t in own) - nearness[t] * (0.2 + shares[t]))
        terms = terms[:_CANDIDATES]
        cosines = self.meaning.parts(definition, terms).sum(1).tolist()
        features = [
            [
                *(cosine, term in own, own.get(term, 0), log1p(uses[term]), nearness[term]),
                *(shares[term], shares[term] == 1, " " not in term, term.count(" ") > 1),
            ]
            for term, cosine in zip(terms, cosines, strict=True)
        ]
        return terms, torch.tensor(features).reshape(-1, _FEATURES)

    def _extract(self, text: str) -> Iterator[tuple[str, bool]]:
        """Phrases of up to three words in the nominative, and whether each has the genus."""
        tokens = self.grammar.tokens(text)
        links, genus = list(self.grammar.links(tokens)), self.grammar.genus(tokens)
        chains: list[tuple[Lexeme, ...]] = [token.lexemes[:1] for token in tokens if token.lexemes]
        chains += links
        chains += [(a, b, d) for a, b in links for c, d in links if c in (a, b) and d not in (a, b)]
        for chain in chains:
            if chain[0].kind == NOUN and (term := self.grammar.realise([*map(Part, chain)])):
                yield term, chain[0] == genus
