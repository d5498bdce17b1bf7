"""What a model folder holds: one pair, or several behind a switch."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from experts.text.normalisation import readable
from moe.errors import MoeError
from moe.glossary import editing
from moe.glossary.concept import Concept
from moe.mixture.answers import Answer
from moe.mixture.filters import Filters
from moe.mixture.finder import Finder
from moe.mixture.quantizing import pretrained_encoders
from moe.routing.naming import check_name, named
from moe.routing.pair import Pair
from moe.routing.search import RoutedSearch
from router.switch import Switch

if TYPE_CHECKING:
    from moe.coining.proposals import Proposal


@dataclass(eq=False)
class Model:
    pairs: dict[str, Pair]
    switch: Switch | None = None  # if there are several
    report: dict[str, Any] = field(default_factory=dict)  # of the switch's training

    @property
    def first(self) -> Pair:
        return next(iter(self.pairs.values()))

    @cached_property
    def finder(self) -> Finder:
        return RoutedSearch(self.pairs, self.switch) if self.switch else self.first.search

    @cached_property
    def concepts(self) -> list[Concept]:
        return [concept for pair in self.pairs.values() for concept in pair.concepts]

    def with_pairs(self, pairs: Mapping[str, Pair]) -> Model:
        """With these in the place of those that have their names."""
        return replace(self, pairs={**self.pairs, **pairs})

    def only(self, name: str) -> Model:
        name = check_name(name, self.pairs)
        return Model({name: self.pairs[name]})

    def likeliest(
        self, texts: Sequence[str], only: Collection[str] | None = None, subject: str | None = None
    ) -> list[str]:
        """For each text, the one pair that the switch likes best."""
        if not isinstance(finder := self.finder, RoutedSearch):
            return [*self.pairs] * len(texts)
        kept = np.array(finder.sieve.passing(Filters(subject))) if subject else None
        return [*map([*self.pairs].__getitem__, finder.route(texts, only, kept).argmax(1).tolist())]

    def coined(
        self,
        definitions: Sequence[str],
        top: int,
        only: Collection[str] | None,
        weights: Mapping[str, float] | None,
        filters: Filters | None,
    ) -> Iterator[Answer[Proposal]]:
        """Each definition is named by its likeliest pair alone."""
        if not self.switch:
            return self.first.coiner.answers(definitions, top, only, weights, filters)
        names = self.likeliest(definitions, only, filters.subject if filters else None)
        streams = {
            name: pair.coiner.answers(asked, top, pair.mixture.own_experts(only), weights, filters)
            for name, pair in self.pairs.items()
            if (asked := [d for d, own in zip(definitions, names, strict=True) if own == name])
        }
        answers = ((name, next(streams[name])) for name in names)
        return (
            replace(answer, results=[replace(own, pair=name) for own in answer.results])
            for name, answer in answers
        )

    def owners(self, term: str) -> list[str]:
        """The pairs that have this headword."""
        return [
            name
            for name, pair in self.pairs.items()
            if editing.headed(pair.concepts, pair.search.names, term) is not None
        ]

    def owner(self, term: str, pair: str | None) -> str:
        """The pair whose entry is meant."""
        if pair:
            return check_name(pair, self.pairs)
        editing.position(self.concepts, self.finder.names, term)
        if len(owners := self.owners(term)) > 1:
            listed = ", ".join(owners)
            raise MoeError(f"'{readable(term)}' is in several pairs; choose --pair from: {listed}")
        return owners[0]

    def home(self, concept: Concept, pair: str | None = None) -> str:
        """Where a new one belongs: with its subject, or else by its text."""
        if pair or not self.switch:
            return check_name(pair, self.pairs) if pair else next(iter(self.pairs))
        subjects = (named(label, self.pairs) for label in concept.labels)
        text = " ".join(concept.names + concept.definitions)
        return next(filter(None, subjects), None) or self.likeliest([text])[0]

    def share_backbones(self) -> None:
        from experts.encoders.sharing import share_backbones

        held = (pretrained_encoders(pair.mixture).values() for pair in self.pairs.values())
        if len(self.pairs) > 1:
            share_backbones([encoder for own in held for encoder in own])
