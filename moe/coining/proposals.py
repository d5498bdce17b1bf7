"""What `coin` returns: the generator's drafts and the terms in use, ranked together."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import torch

from experts.text.normalisation import normalise
from moe.coining.drafts import drafts
from moe.coining.generator import Generator
from moe.coining.phraser import NEVER
from moe.errors import MoeError
from moe.glossary.concept import Concept
from moe.judging.judge import Case, Judge
from moe.judging.meaning import Meaning
from moe.judging.verdicts import all_weights
from moe.mixture.answers import Answer, Result
from moe.mixture.filters import Filters
from moe.mixture.search import Search

MOST_PROPOSALS = 100

_FILTERED, _RESCORED, _FINALISTS = 200, 60, 20  # drafts
# Beside the log of the generator's chance. Tuned on the tuning rows of the Unseen terms test.
_MEANING, _CRITERIA, _TAKEN = 8.0, 1.0, -5.0
_EACH_WORD, _COPIED = -1.3, -0.8  # a long phrase of the definition's words has an unearned cosine
# The generator has learned to name what has no name, so `find` offers the terms in use. It gives a
# high score to a neighbour too when the concept is missing, so its odds are steeply discounted.
_FOUND, _SURE_FIND, _MOST_FOR_A_FIND, _DOUBT = 2, 0.4, 0.5, 4


@dataclass(frozen=True)
class Proposal(Result):
    """`score` is its share among the proposals. A term in use comes with its entry."""

    new: bool
    morphemes: list[list[str]]  # of each word
    modelled_on: list[str]
    criteria: dict[str, float]  # the scores of those that apply, and their `total`


class Coiner:
    def __init__(self, search: Search, judge: Judge) -> None:
        self.search, self.judge, mixture = search, judge, search.mixture
        if mixture.generator is None:
            raise MoeError(
                "this model has no generator of terms; 'moe train' fits one on a glossary that has "
                "definitions, unless coining.enabled is false"
            )
        self.generator = Generator.of(mixture.generator, mixture.config.coining, mixture.lexicon)

    def answers(
        self,
        definitions: Sequence[str],
        top: int,
        only: Collection[str] | None,
        weights: Mapping[str, float] | None,
        filters: Filters | None,
    ) -> Iterator[Answer[Proposal]]:
        if top > MOST_PROPOSALS:
            raise MoeError(f"top must be {MOST_PROPOSALS} or less for coining, not {top}")
        read = [self.judge.read_definition(definition) for definition in definitions]
        meaning, weighed = Meaning(self.search.mixture, only), all_weights(weights)

        def answer(definition: str, found: Answer[Result]) -> Answer[Proposal]:
            priors = self._finalists(definition, top, filters or Filters())
            proposals = self._proposals(definition, priors, found, meaning, weighed)
            return Answer(found.query, found.match, [*islice(proposals, top)])

        return map(
            answer, read, self.search.answers(definitions, _FOUND, only, filters), strict=True
        )

    def _finalists(self, definition: str, top: int, filters: Filters) -> dict[str, float]:
        """The drafts that are worth a pretrained expert's time, with their logits so far."""
        usage, count = self.judge.usage, max(_RESCORED, top)
        drafted = drafts(self.generator, definition, _FILTERED if filters else count)
        passing = (own for own in drafted if self.search.sieve.passes(normalise(own.term), filters))
        priors: dict[str, float] = {}
        for term, parts, chance, copied in islice(passing, count):
            if usage.owners(term):
                term, chance = usage.as_written(term), chance + _TAKEN
            priors.setdefault(term, chance + _EACH_WORD * len(parts) + _COPIED * copied)
        if not priors:
            return priors
        rough = self.judge.explained(None).meaning.parts(definition, [*priors]).sum(1)
        best = (torch.tensor([*priors.values()]) + _MEANING * rough).argsort(descending=True)
        return dict(map([*priors.items()].__getitem__, best[: max(_FINALISTS, top)].tolist()))

    def _proposals(
        self,
        definition: str,
        priors: dict[str, float],
        found: Answer[Result],
        meaning: Meaning,
        weights: Mapping[str, float],
    ) -> Iterator[Proposal]:
        """The best first."""
        usage = self.judge.usage
        owners = {
            t: Result.of(usage.concepts[i], 0, {}) for t in priors for i in usage.owners(t)[:1]
        }
        sure = {own.term: own for own in found.results if found.match and own.score >= _SURE_FIND}
        owners |= sure
        if not (terms := [*(priors | sure)]):
            return

        cosines = meaning.parts(definition, terms)
        verdicts = next(self.judge.verdicts([Case(terms, definition)], weights))
        logits = torch.tensor([priors.get(term, NEVER) for term in terms])
        logits += _MEANING * cosines.sum(1)
        logits += _CRITERIA * torch.tensor([verdict.total for verdict in verdicts])
        finds = (
            _MOST_FOR_A_FIND
            * torch.tensor([sure[t].score if t in sure else 0 for t in terms]) ** _DOUBT
        )
        scores = finds + (1 - finds.sum()) * logits.softmax(0)
        shares = torch.nn.functional.normalize(cosines.clamp(0), 1).tolist()
        for i in scores.argsort(descending=True, stable=True).tolist():
            term, verdict = terms[i], verdicts[i]
            entry = owners.get(term) or Result.of(Concept([term]), 0, {})
            experts = dict.fromkeys(self.search.mixture.experts, 0.0)
            experts |= {n: round(s, 3) for n, s in zip(meaning.experts, shares[i], strict=True)}
            synonyms = [name for name in (entry.term, *entry.synonyms) if name != term]
            score = float(f"{scores[i]:.4g}")
            yield Proposal(
                **vars(replace(entry, term=term, score=score, synonyms=synonyms, experts=experts)),
                new=term not in owners,
                morphemes=verdict.morphemes,
                modelled_on=usage.analogues(term),
                criteria={
                    name: mark.score
                    for name, mark in verdict.criteria.items()
                    if mark.score is not None
                }
                | {"total": verdict.total},
            )
