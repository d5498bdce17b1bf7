"""Gathering what the criteria need to know of terms, many at a time."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import regex

from experts.config import PretrainedConfig
from experts.text.normalisation import normalise, words
from moe.errors import MoeError
from moe.judging.criteria import CRITERIA, Candidate, Mark
from moe.judging.meaning import Explanations, Meaning
from moe.judging.sounds import to_cyrillic
from moe.judging.usage import Usage
from moe.judging.verdicts import Judgement, Verdict, all_weights, total
from moe.mixture.mixture import Index
from moe.mixture.quantizing import check_queries, dense_experts
from moe.mixture.search import Search

_CASES_AT_ONCE = 128
_SAME_DEFINITION = 0.85  # cosine
_LIKELY_OWN = 3  # a term's own entry is the one defined if it is among the definition's nearest
_CYRILLIC, _LATIN = regex.compile(r"\p{Cyrillic}"), regex.compile(r"\p{Latin}")


class Case(NamedTuple):
    terms: Sequence[str]
    definition: str  # may be empty
    concept: int | None = None  # the glossary's concept that it defines, if that is known
    language: str = "en"  # of the reasons


class Judge:
    def __init__(self, search: Search, index: Index) -> None:
        self.search, self.index, self.mixture = search, index, search.mixture
        self.usage = Usage(search.concepts, search.mixture.lexicon)
        self._explanations: dict[frozenset[str] | None, Explanations] = {}
        language = self.mixture.lexicon.lemmatiser.language
        self._ukrainian = language == "uk" and "CYRILLIC" in search.scripts.own

    def read_definition(self, definition: str) -> str:
        check_queries(self.mixture, [definition])
        restored, foreign = self.search.scripts.read(definition)
        if foreign:
            raise MoeError(
                f"the definition '{normalise(definition)[:40]}' is not in the glossary's language "
                f"({self.mixture.lexicon.lemmatiser.language}); write it in that language"
            )
        return definition if restored == definition else self._from_latin(definition) or restored

    def read_term(self, term: str) -> str:
        """Latin letters are system B, or else a looser scheme. A name in use stays as it is."""
        if self.usage.owners(term):
            return term
        return self._from_latin(term) or self.search.scripts.read(term)[0]

    def judgement(
        self,
        terms: Sequence[str],
        definition: str,
        weights: Mapping[str, float] | None,
        only: Collection[str] | None,
        language: str,
    ) -> Judgement:
        check_queries(self.mixture, terms)
        case = Case(terms, self.read_definition(definition), language=language)
        return Judgement.of(definition, all_weights(weights), *self.verdicts([case], weights, only))

    def verdicts(
        self,
        cases: Iterable[Case],
        weights: Mapping[str, float] | None = None,
        only: Collection[str] | None = None,
    ) -> Iterator[list[Verdict]]:
        """For each case, a verdict on each term in order. `only` names the experts to use."""
        weights, explanations, waiting = all_weights(weights), self.explained(only), iter(cases)
        while batch := list(islice(waiting, _CASES_AT_ONCE)):
            read = [case._replace(terms=[*map(self.read_term, case.terms)]) for case in batch]
            candidates = self._candidates(read, explanations)
            for case in batch:
                yield [self._verdict(term, next(candidates), weights) for term in case.terms]

    def _candidates(self, cases: Sequence[Case], explanations: Explanations) -> Iterator[Candidate]:
        texts = list({text: None for case in cases for text in (case.definition, *case.terms)})
        vectors = dict(zip(texts, explanations.meaning.vectors(texts), strict=True))
        nearest = dict(zip(texts, explanations.nearest(texts), strict=True))
        explanations.encode({concept for own in nearest.values() for concept in own})
        individual = self.mixture.lexicon.splits("individual", texts)
        combined = self.mixture.lexicon.splits(
            "combined", [term for case in cases for term in case.terms]
        )
        for terms, definition, concept, language in cases:
            defined, near = vectors[definition], nearest[definition]
            cosines = explanations.cosines(defined, near)
            same = {i for i, cosine in cosines.items() if cosine >= _SAME_DEFINITION}
            defining = {morpheme for word in words(definition) for morpheme in individual[word]}
            for term in terms:
                own = same | set(near[:_LIKELY_OWN]) & set(self.usage.owners(term))
                own = own if concept is None else same | {concept}
                rivals = explanations.cosines(vectors[term], nearest[term])
                named = [
                    (c, self.usage.concepts[i].term) for i, c in rivals.items() if i not in own
                ]
                yield Candidate(
                    term,
                    ukrainian=self._ukrainian and bool(_CYRILLIC.search(term)),
                    morphemes=[individual[word] for word in words(term)],
                    combined=[combined[word] for word in words(term)],
                    defining=defining if definition else None,
                    cosine=float(vectors[term] @ defined) if definition and len(defined) else None,
                    rivals=sorted(named, reverse=True),
                    own=own,
                    usage=self.usage,
                    language=language,
                )

    def _verdict(self, given: str, candidate: Candidate, weights: Mapping[str, float]) -> Verdict:
        marks = {name: _rounded(criterion(candidate)) for name, criterion in CRITERIA.items()}
        return Verdict(
            given,
            candidate.term,
            total(marks, weights),
            not self.usage.owners(candidate.term),
            [list(split) for split in candidate.morphemes],
            marks,
        )

    def explained(self, only: Collection[str] | None) -> Explanations:
        """A pretrained expert would take most of the time, so it is used only if it must be."""
        key = None if only is None else frozenset(only)
        if key not in self._explanations:
            configs = {n: own.config for n, own in dense_experts(self.mixture).items()}
            small = [name for name, own in configs.items() if not isinstance(own, PretrainedConfig)]
            meaning = Meaning(self.mixture, small or None if only is None else only)
            self._explanations[key] = Explanations(meaning, self.usage.concepts, self.index)
        return self._explanations[key]

    def _from_latin(self, text: str) -> str | None:
        """The Cyrillic of a text that is all in system B."""
        if not self._ukrainian or _CYRILLIC.search(normalise(text)):
            return None
        cyrillic = to_cyrillic(normalise(text))
        return None if _LATIN.search(cyrillic) else cyrillic


def _rounded(mark: Mark) -> Mark:
    if mark.value is None or mark.score is None:
        return mark
    return Mark(round(mark.value, 4), round(float(mark.score), 4), mark.reason)
