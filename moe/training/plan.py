"""From what a user asks `train` for to what each pair learns. Mistakes come out here, at once."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TYPE_CHECKING

from experts.text.lemmas import detect_language
from experts.text.normalisation import words
from moe.config import Config, Overrides, load_config, pair_config
from moe.errors import MoeError, check_choice
from moe.evaluation.queries import Labelled
from moe.glossary.columns import Layout
from moe.glossary.concept import Glossary
from moe.glossary.editing import united
from moe.glossary.loading import Glossaries, Source, as_glossary, sources_of
from moe.glossary.names import spelled
from moe.routing.domains import ROUTES, by_glossary, by_subject
from moe.routing.naming import check_count, check_name, free_name, named
from moe.training.labels import with_descriptions
from moe.training.lineage import check_architecture, for_another_glossary, inherited
from router.config import SwitchConfig

if TYPE_CHECKING:
    from moe.routing.model import Model
    from moe.routing.pair import Pair

log = logging.getLogger("moe")

_FEWEST_TO_TELL = 100  # words, for their language
_KNOWN_ENOUGH = 0.3  # of them, for a parent to read them whatever that is


@dataclass(frozen=True)
class Lesson:
    """The training of one pair."""

    glossary: Glossary  # all that it will index
    config: Config
    parent: Pair | None = None
    taught: Sequence[int] = ()  # the concepts that a parent is to learn


@dataclass(frozen=True)
class Plan:
    config: Config  # of the whole run
    lessons: dict[str, Lesson]  # by the pair's name, which is empty if nothing is routed
    kept: dict[str, Pair] = field(default_factory=dict)  # a parent's pairs


def plan_training(
    glossaries: Glossaries,
    config: Source | Config | None,
    overrides: Overrides,
    *,
    labelled: Sequence[Labelled] = (),
    layout: Layout | None = None,
    parent: Model | None = None,
    route_by: str | None = None,
    pair: str | None = None,
) -> Plan:
    """A domain that has the name of a parent's pair continues it. Any other gets a new pair."""
    if route_by is not None:
        check_choice("route-by", route_by, ROUTES)
    if route_by and pair:
        raise MoeError("--pair makes one pair of all the glossaries; leave out it or --route-by")
    held = parent.pairs if parent else {}
    switch = parent.switch.config if parent and parent.switch else SwitchConfig()
    routing = bool(route_by or pair or len(held) > 1)

    def settings(sources: Sequence[Source], start: Pair | None) -> Config:
        usual: str | Config = "english" if "wordnet" in sources else "base"
        if parent:
            usual = inherited((start or parent.first).mixture.config, switch)
            usual = usual if start else for_another_glossary(usual)
        return load_config(usual if config is None else config, overrides)

    whole = settings(sources_of(glossaries), held.get(named(pair or "", held) or ""))
    if whole.pairs and not routing:
        raise MoeError("the config has 'pairs', but none are routed; add --route-by")
    if route_by == "subject":
        read = as_glossary(glossaries, layout, marks=True)
        domains = by_subject(read, whole.switch.least_concepts, held)
    elif routing and not pair:
        domains = by_glossary(glossaries, layout)
    else:
        domains = {free_name(pair, ()) if pair else "": as_glossary(glossaries, layout, marks=True)}
    domains = {named(name, held) or name: own for name, own in domains.items()}
    check_count(len({*held, *domains}))
    for name in whole.pairs:
        check_name(name, domains)

    starts = held if routing else dict(zip(domains, held.values(), strict=False))
    described = _described(
        {n: _with_parent(own, starts.get(n)) for n, own in domains.items()}, labelled
    )
    lessons = {}
    for name, given in domains.items():
        own = pair_config(settings(given.sources, start := starts.get(name)), name)
        lessons[name] = (
            _continued(start, given, described[name], own)
            if start
            else Lesson(described[name], own)
        )
    return Plan(whole, lessons, dict(held) if routing else {})


def _with_parent(glossary: Glossary, parent: Pair | None) -> Glossary:
    if parent is None:
        return glossary
    return replace(glossary, concepts=united([parent.concepts, glossary.concepts]))


def _described(domains: dict[str, Glossary], labelled: Sequence[Labelled]) -> dict[str, Glossary]:
    """A description goes to each domain that has its term."""
    together = Glossary([concept for own in domains.values() for concept in own.concepts])
    concepts = iter(with_descriptions(together, labelled).concepts)
    return {
        name: replace(own, concepts=[*islice(concepts, len(own.concepts))])
        for name, own in domains.items()
    }


def _continued(parent: Pair, given: Glossary, whole: Glossary, config: Config) -> Lesson:
    check_architecture(parent.mixture.config, config)
    said = [word for text in given.texts() for word in words(text)]
    known = sum(word in parent.mixture.lexicon.lemmatiser.known for word in said)
    if len(said) >= _FEWEST_TO_TELL and known < _KNOWN_ENOUGH * len(said):
        language = given.language or detect_language([*given.texts()])
        if language != parent.language:
            raise MoeError(
                f"the new entries are in another language ({language}) than the model's "
                f"vocabularies ({parent.language}); give them a pair of their own with "
                "--route-by glossary"
            )
    terms, old = {spelled(concept.term) for concept in given.concepts}, parent.concepts
    taught = [
        i for i, own in enumerate(whole.concepts) if spelled(own.term) in terms or own != old[i]
    ]
    return Lesson(whole, config, parent, taught)
