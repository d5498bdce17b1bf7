"""The public API. Heavy libraries are imported only by the verbs that need them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from experts.errors import ExpertError
from experts.merging.recipe import Recipe
from experts.quantization.levels import Quantization, parse_level
from moe.errors import MoeError, check_choice
from moe.evaluation.queries import (
    Descriptions,
    check_asked,
    check_query,
    check_terms,
    gather_labelled,
)
from moe.glossary import editing
from moe.glossary.concept import Concept
from moe.glossary.inspection import Inspection
from moe.glossary.loading import Glossaries, Source, Sources, as_glossary, listed
from moe.storage.atomic import write_file
from moe.storage.home import Home
from moe.storage.manifest import check_destination
from moe.training.labels import carry_over, with_descriptions

if TYPE_CHECKING:
    from moe.coining.proposals import Proposal
    from moe.config import Config, Overrides
    from moe.evaluation.evaluation import Evaluation
    from moe.evaluation.memory import MemoryEstimate
    from moe.exchange.batches import Answerer
    from moe.glossary.columns import Layout
    from moe.glossary.editing import Edit
    from moe.judging.audit import Audit
    from moe.judging.verdicts import Judgement
    from moe.mixture.answers import Answer, Result
    from moe.mixture.filters import Filters, Sieve
    from moe.mixture.mixture import Mixture
    from moe.routing.model import Model


class ReverseDictionary:
    """A trained model with its index of a glossary. Get one from `train` or `load`."""

    def __init__(self, home: Home) -> None:
        self._home = home

    @classmethod
    def _made(cls, model: Model, out: Source | None, overwrite: bool = False) -> ReverseDictionary:
        made = cls(Home(model))
        if out is not None:
            made.save(out, overwrite=overwrite)
        return made

    @classmethod
    def train(
        cls,
        glossary: Glossaries,
        out: Source,
        config: Source | Config | None = None,
        overrides: Overrides = (),
        *,
        descriptions: Descriptions = (),
        layout: Layout | None = None,
        parent: Source | None = None,
        route_by: str | None = None,
        pair: str | None = None,
        overwrite: bool = False,
    ) -> ReverseDictionary:
        """Train on files, `physics`, `wordnet` or `sample`, and save the model in the folder `out`.

        The config is `base` unless one is given, or `english` for WordNet. `descriptions` are
        users' own wordings with their terms, in tables as `evaluate` takes them. `parent` is a
        model to continue. `route_by` gives each `glossary` or `subject` a pair, and `pair` names
        one for them all.
        """
        from moe.training.plan import plan_training

        check_destination(Path(out), overwrite)
        start = None if parent is None else Home.open(Path(parent))
        plan = plan_training(
            glossary,
            config,
            overrides,
            labelled=gather_labelled(descriptions),
            layout=layout,
            parent=start.model if start else None,
            route_by=route_by,
            pair=pair,
        )
        from moe.training.run import run_training

        run_training(plan, Path(out), overwrite, start.manifest if start else b"")
        return cls.load(out)

    @classmethod
    def route(
        cls,
        models: Sources,
        out: Source | None = None,
        overrides: Overrides = (),
        *,
        pairs: Collection[str] = (),
        overwrite: bool = False,
    ) -> ReverseDictionary:
        """Join trained models of any kind as the pairs of one. Only the switch is trained.

        `pairs` names the ones to keep. `overrides` are for the keys of `switch` and `tracking`.
        """
        _check_out(out, overwrite)
        from moe.training.switch_loop import joined

        model = joined([cls.load(folder)._model for folder in listed(models)], overrides, pairs)
        return cls._made(model, out, overwrite)

    @classmethod
    def merge(
        cls,
        models: Sources,
        method: str,
        out: Source | None = None,
        *,
        base: Source | None = None,
        weights: Sequence[float] | None = None,
        density: float | None = None,
        seed: int = 0,
        overwrite: bool = False,
    ) -> ReverseDictionary:
        """Merge models that were trained from one `base` into one of their size.

        `method` is linear, slerp, task-arithmetic, ties or dare-ties. Saved if `out` is given.
        """
        try:
            recipe = Recipe.of(method, len(listed(models)), weights, density, seed)
        except ExpertError as error:
            raise MoeError(str(error)) from error
        _check_out(out, overwrite)
        from moe.training.merging import Input, merge

        inputs = [Input.open(Path(folder)) for folder in listed(models)]
        merged = merge(inputs, None if base is None else Input.open(Path(base)), recipe)
        return cls._made(merged, out, overwrite)

    @classmethod
    def load(cls, folder: Source | None = None, device: str = "cpu") -> ReverseDictionary:
        """Open a model folder. With none, open the bundled sample, training it on first use."""
        if folder is not None:
            return cls(Home.open(Path(folder), device))
        from moe.training.sample import sample_model

        return cls(Home(Home.open(sample_model(), device).model, device))

    @property
    def _model(self) -> Model:
        return self._home.model

    @property
    def folder(self) -> Path | None:
        """Where edits are saved."""
        return self._home.folder

    @property
    def concepts(self) -> list[Concept]:
        return self._model.concepts

    @property
    def mixture(self) -> Mixture:
        """The experts and their router; of the first pair, if there are several."""
        return self._model.first.mixture

    @property
    def pairs(self) -> list[str]:
        return [*self._model.pairs]

    def pair(self, name: str) -> ReverseDictionary:
        """One pair as a model of its own, which has no `folder` until it is saved."""
        return self._made(self._model.only(name), None)

    def refresh(self) -> None:
        """Read the model's folder again, if another program has changed it."""
        self._home.refresh()

    @staticmethod
    def inspect(glossary: Glossaries, layout: Layout | None = None) -> Inspection:
        """Account for every entry of a glossary, and list what could not be resolved."""
        return Inspection.of(as_glossary(glossary, layout, marks=True, warn=False))

    def find(
        self,
        query: str = "",
        top: int = 10,
        experts: Collection[str] | None = None,
        filters: Filters | None = None,
    ) -> Answer[Result]:
        """The concepts nearest to a description, or with none, those that pass the filters.

        `experts` names some to use alone.
        """
        if filters and not query.strip():
            check_asked("find", [], top)
            return self._model.finder.listing(filters, top)
        return next(self.find_all([query], top, experts, filters))

    def find_all(
        self,
        queries: Iterable[str],
        top: int = 10,
        experts: Collection[str] | None = None,
        filters: Filters | None = None,
    ) -> Iterator[Answer[Result]]:
        """Answers in order, computed in batches. All queries are checked before the first."""
        return self._model.finder.answers(check_asked("find", queries, top), top, experts, filters)

    def coin(
        self,
        definition: str,
        top: int = 10,
        experts: Collection[str] | None = None,
        filters: Filters | None = None,
        weights: Mapping[str, float] | None = None,
    ) -> Answer[Proposal]:
        """Terms for a definition, new or in use, rescored by `experts` and weighted criteria."""
        return next(self.coin_all([definition], top, experts, filters, weights))

    def coin_all(
        self,
        definitions: Iterable[str],
        top: int = 10,
        experts: Collection[str] | None = None,
        filters: Filters | None = None,
        weights: Mapping[str, float] | None = None,
    ) -> Iterator[Answer[Proposal]]:
        """Answers in order. All definitions are checked before the first."""
        checked = check_asked("coin", definitions, top)
        return self._model.coined(checked, top, experts, weights, filters)

    def answer_table(
        self,
        queries: Source,
        out: Source,
        answer: Answerer | None = None,
        *,
        column: str | None = None,
        overwrite: bool = False,
    ) -> None:
        """Save a spreadsheet of descriptions with the answers of `find_all`, or `answer`, in it."""
        from moe.exchange.batches import answered, check_batch

        check_batch(queries := Path(queries), out := Path(out), overwrite)
        write_file(out, [answered(queries, out.suffix, answer or self.find_all, column)])

    def judge(
        self,
        terms: str | Iterable[str],
        definition: str,
        weights: Mapping[str, float] | None = None,
        experts: Collection[str] | None = None,
        *,
        language: str = "en",
    ) -> Judgement:
        """Compare terms for a definition on the eleven criteria, each of weight 1 unless given.

        The reasons are in `language`: `en` or `uk`.
        """
        check_choice("language", language, ("en", "uk"))
        terms, definition = check_terms(terms), check_query(definition)
        pair = self._model.pairs[self._model.likeliest([definition], experts)[0]]
        experts = pair.mixture.own_experts(experts)
        return pair.judge.judgement(terms, definition, weights, experts, language)

    def audit(
        self, weights: Mapping[str, float] | None = None, experts: Collection[str] | None = None
    ) -> Audit:
        """Judge every name in the glossary against its own definition."""
        from moe.judging.audit import Audit

        pairs = self._model.pairs.values()
        return Audit.joined([Audit.of(pair.judge, weights, experts) for pair in pairs])

    @property
    def sieve(self) -> Sieve:
        """Tells the glossary's `subjects`, and whether it `knows_parts_of_speech`."""
        return self._model.finder.sieve

    def entry(self, term: str, *, pair: str | None = None) -> Concept:
        """The concept that has this headword. `pair` is needed if several have one."""
        owner = self._model.pairs[self._model.owner(term, pair)]
        return owner.concepts[editing.position(owner.concepts, owner.search.names, term)]

    def add(self, edit: Edit, *, pair: str | None = None) -> Concept:
        """Add an entry, or a further sense of one. Edits are saved at once, in `folder`."""
        new, apply = editing.entry_of(edit), partial(editing.added, edit=edit)
        return self.entry(
            new.term, pair=self._home.edit(lambda model: model.home(new, pair), apply)
        )

    def change(
        self, term: str, edit: Edit, sense: int | None = None, *, pair: str | None = None
    ) -> Concept:
        """`sense` counts from 1, and is needed to change one of several."""
        apply = partial(editing.changed, term=term, edit=edit, sense=sense)
        owner = self._home.edit(lambda model: model.owner(term, pair), apply)
        return self.entry(edit.term or term, pair=owner)

    def remove(self, term: str, sense: int | None = None, *, pair: str | None = None) -> Concept:
        """Remove a concept, or one of its senses. It is returned as it was."""
        self.refresh()
        before, apply = (
            self.entry(term, pair=pair),
            partial(editing.removed, term=term, sense=sense),
        )
        self._home.edit(lambda model: model.owner(term, pair), apply)
        return before

    def export(self, out: Source, *, overwrite: bool = False) -> None:
        """Save the glossary, with its edits and all its columns, as TBX or a spreadsheet."""
        from moe.exchange.export import EXPORTS, exported
        from moe.exchange.spreadsheet import check_output

        check_output(out := Path(out), overwrite, EXPORTS)
        glossaries = [(pair.concepts, pair.language) for pair in self._model.pairs.values()]
        write_file(out, [exported(glossaries, out.suffix)])

    def index(
        self,
        glossary: Glossaries,
        out: Source | None = None,
        *,
        descriptions: Descriptions = (),
        layout: Layout | None = None,
        overwrite: bool = False,
    ) -> ReverseDictionary:
        """The same experts over another glossary, with no training. Saved if `out` is given.

        A term that is in both glossaries keeps its labelled descriptions. Under
        `accelerate launch` all processes must call this, and the main one saves.
        """
        from moe.routing.deriving import reindexed
        from moe.training.processes import launched

        _check_out(out, overwrite)
        labelled = gather_labelled(descriptions)
        read = carry_over(self.concepts, as_glossary(glossary, layout, marks=False))
        model = reindexed(self._model, with_descriptions(read, labelled).concepts)
        if not (state := launched()):
            return self._made(model, out, overwrite)
        state.wait_for_everyone()  # each has checked that `out` is free
        with state.main_process_first():
            return self._made(model, out if state.is_main_process else None, overwrite)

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

        `experts` gives experts or pairs a level of their own, or None to stay. Tokens that are
        not Latin, Cyrillic, Greek or in a script of the glossary go, unless `keep_scripts`.
        """
        from moe.routing.deriving import quantized

        levels = {
            name: None if own is None else _level(own) for name, own in (experts or {}).items()
        }
        _check_out(out, overwrite)
        model = quantized(self._model, _level(level), levels, keep_scripts)
        return self._made(model, out, overwrite)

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

        return evaluate(self._model.finder, gather_labelled(queries), experts)

    def save(self, out: Source, *, overwrite: bool = False) -> None:
        self._home.save(Path(out), overwrite)


def _check_out(out: Source | None, overwrite: bool) -> None:
    if out is not None:
        check_destination(Path(out), overwrite)


def _level(name: str) -> Quantization:
    try:
        return parse_level(name)
    except ValueError as error:
        raise MoeError(str(error)) from error
