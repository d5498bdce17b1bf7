"""The public API. Heavy libraries are imported only by the verbs that need them."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from experts.quantization.levels import Quantization, parse_level
from moe.errors import MoeError
from moe.evaluation.queries import Descriptions, check_query, check_terms, gather_labelled
from moe.glossary.concept import Concept, Glossary
from moe.glossary.inspection import Inspection
from moe.glossary.loading import Source, Sources, listed, read_glossary
from moe.storage.manifest import check_destination, verify
from moe.training.labels import carry_over, with_descriptions

if TYPE_CHECKING:
    from moe.coining.proposals import Coiner, Proposal
    from moe.config import Config, Overrides
    from moe.evaluation.evaluation import Evaluation
    from moe.evaluation.memory import MemoryEstimate
    from moe.judging.audit import Audit
    from moe.judging.judge import Judge
    from moe.judging.verdicts import Judgement
    from moe.mixture.answers import Answer, Result
    from moe.mixture.indexing import Index
    from moe.mixture.mixture import Mixture

log = logging.getLogger("moe")

Glossaries = Sources | Glossary


class ReverseDictionary:
    """A trained mixture with its index of a glossary. Get one from `train` or `load`."""

    def __init__(self, mixture: Mixture, concepts: list[Concept], index: Index) -> None:
        from moe.mixture.search import Search

        self.mixture = mixture
        self.concepts = concepts
        self._index = index
        self._search = Search(mixture, concepts, index)

    @classmethod
    def train(
        cls,
        glossary: Glossaries,
        out: Source,
        config: Source | Config | None = None,
        overrides: Overrides = (),
        *,
        descriptions: Descriptions = (),
        overwrite: bool = False,
    ) -> ReverseDictionary:
        """Train on files, `physics`, `wordnet` or `sample`, and save the model in the folder `out`.

        The config is `base` unless one is given, or `english` for WordNet. `descriptions` are
        users' own wordings with their terms, in tables as `evaluate` takes them.
        """
        from moe.config import load_config

        default = "english" if "wordnet" in _sources(glossary) else "base"
        settings = load_config(default if config is None else config, overrides)
        check_destination(Path(out), overwrite)
        labelled = gather_labelled(descriptions)
        read = with_descriptions(_read(glossary, marks=True), labelled)
        from moe.training.run import run_training

        run_training(read, settings, Path(out), overwrite)
        return cls.load(out)

    @classmethod
    def load(cls, folder: Source | None = None, device: str = "cpu") -> ReverseDictionary:
        """Open a model folder. With none, open the bundled sample, training it on first use."""
        if folder is None:
            from moe.training.sample import sample_model

            folder = sample_model()
        verify(Path(folder))
        from moe.storage.folder import load_model

        return cls(*load_model(Path(folder), device))

    @staticmethod
    def inspect(glossary: Glossaries) -> Inspection:
        """Account for every entry of a glossary, and list what could not be resolved."""
        return Inspection.of(_read(glossary, marks=True, warn=False))

    def find(
        self, query: str, top: int = 10, experts: Collection[str] | None = None
    ) -> Answer[Result]:
        """The concepts nearest to a description. `experts` names some to use alone."""
        return next(self.find_all([query], top, experts))

    def find_all(
        self, queries: Iterable[str], top: int = 10, experts: Collection[str] | None = None
    ) -> Iterator[Answer[Result]]:
        """Answers in order, computed in batches. All queries are checked before the first."""
        return self._search.answers(_checked("find", queries, top), top, experts)

    def coin(
        self,
        definition: str,
        top: int = 10,
        experts: Collection[str] | None = None,
        weights: Mapping[str, float] | None = None,
    ) -> Answer[Proposal]:
        """Terms for a definition, new or in use, rescored by `experts` and weighted criteria."""
        return next(self.coin_all([definition], top, experts, weights))

    def coin_all(
        self,
        definitions: Iterable[str],
        top: int = 10,
        experts: Collection[str] | None = None,
        weights: Mapping[str, float] | None = None,
    ) -> Iterator[Answer[Proposal]]:
        """Answers in order. All definitions are checked before the first."""
        checked = _checked("coin", definitions, top)
        return self._coiner.answers(checked, top, experts, weights)

    def judge(
        self,
        terms: str | Iterable[str],
        definition: str,
        weights: Mapping[str, float] | None = None,
        experts: Collection[str] | None = None,
    ) -> Judgement:
        """Compare terms for a definition on the eleven criteria, each of weight 1 unless given."""
        return self._judge.judgement(check_terms(terms), check_query(definition), weights, experts)

    def audit(
        self, weights: Mapping[str, float] | None = None, experts: Collection[str] | None = None
    ) -> Audit:
        """Judge every name in the glossary against its own definition."""
        from moe.judging.audit import Audit

        return Audit.of(self._judge, weights, experts)

    @cached_property
    def _judge(self) -> Judge:
        from moe.judging.judge import Judge

        return Judge(self._search, self._index)

    @cached_property
    def _coiner(self) -> Coiner:
        from moe.coining.proposals import Coiner

        return Coiner(self._search, self._judge)

    def index(
        self,
        glossary: Glossaries,
        out: Source | None = None,
        *,
        descriptions: Descriptions = (),
        overwrite: bool = False,
    ) -> ReverseDictionary:
        """The same experts over another glossary, with no training. Saved if `out` is given.

        A term that is in both glossaries keeps its labelled descriptions.
        """
        from moe.mixture.quantizing import check_concepts
        from moe.training.thresholds import reindex

        if out is not None:
            check_destination(Path(out), overwrite)
        labelled = gather_labelled(descriptions)
        read = with_descriptions(carry_over(self.concepts, _read(glossary, marks=False)), labelled)
        check_concepts(self.mixture, read.concepts)
        mixture, index = reindex(self.mixture, read.concepts, self._index)
        indexed = type(self)(mixture, read.concepts, index)
        if out is not None:
            indexed.save(out, overwrite=overwrite)
        return indexed

    def quantize(
        self,
        level: str,
        out: Source | None = None,
        *,
        experts: Mapping[str, str | None] | None = None,
        keep_scripts: bool = False,
        overwrite: bool = False,
    ) -> ReverseDictionary:
        """A copy with its weights and index packed at q4, q5, q6 or q8. Saved if `out` is given.

        `experts` gives some a level of their own, or None to stay as they are. Tokens that are
        not Latin, Cyrillic, Greek or in a script of the glossary go, unless `keep_scripts`.
        """
        from moe.mixture.quantizing import quantize

        levels = {
            name: None if own is None else _level(own) for name, own in (experts or {}).items()
        }
        if out is not None:
            check_destination(Path(out), overwrite)
        mixture, index = quantize(
            self.mixture, self.concepts, self._index, _level(level), levels, keep_scripts
        )
        packed = type(self)(mixture, self.concepts, index)
        if out is not None:
            packed.save(out, overwrite=overwrite)
        return packed

    @staticmethod
    def estimate(
        backbone: Source,
        tokens: Sequence[int] = (),
        cache: str | None = None,
        memory: float | None = None,
    ) -> MemoryEstimate:
        """The memory that a Hugging Face model needs at each level, from its config alone.

        `cache` is the level of its keys and values. With `memory`, in GB, it says what fits.
        """
        from moe.evaluation.memory import estimate_memory

        return estimate_memory(str(backbone), tokens, _level(cache) if cache else None, memory)

    def evaluate(self, queries: Descriptions, experts: Collection[str] | None = None) -> Evaluation:
        """Accuracy, MRR and median rank on tables with `term` and `description` columns."""
        from moe.evaluation.evaluation import evaluate

        return evaluate(self._search, gather_labelled(queries), experts)

    def save(self, out: Source, *, overwrite: bool = False) -> None:
        from moe.storage.folder import save_model

        save_model(Path(out), self.mixture, self.concepts, self._index, overwrite)


def _checked(verb: str, queries: Iterable[str], top: int) -> list[str]:
    if top < 1:
        raise MoeError(f"top must be 1 or more, not {top}")
    if isinstance(queries, str):
        raise MoeError(f"{verb}_all takes a list of queries; use {verb} for one")
    return [check_query(query) for query in queries]


def _level(name: str) -> Quantization:
    try:
        return parse_level(name)
    except ValueError as error:
        raise MoeError(str(error)) from error


def _sources(glossary: Glossaries) -> Sequence[Source]:
    return glossary.sources if isinstance(glossary, Glossary) else listed(glossary)


def _read(glossary: Glossaries, marks: bool, warn: bool = True) -> Glossary:
    if not isinstance(glossary, Glossary):
        glossary = read_glossary(*_sources(glossary), marks=marks)
    if not glossary.concepts:
        raise MoeError("the glossary has no concepts")
    if warn and (kinds := Counter(problem.kind for problem in glossary.problems)):
        found = ", ".join(f"{kind}: {count}" for kind, count in kinds.items())
        log.warning("Read with problems (%s); 'moe inspect' lists them", found)
    return glossary
