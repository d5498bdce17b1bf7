"""The public API. Heavy libraries are imported only by the verbs that need them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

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
from moe.glossary.loading import Glossaries, Source, as_glossary, sources_of
from moe.storage.atomic import write_file
from moe.storage.manifest import LOCK, MANIFEST, check_destination, verify
from moe.training.labels import carry_over, with_descriptions

if TYPE_CHECKING:
    from moe.coining.proposals import Coiner, Proposal
    from moe.config import Config, Overrides
    from moe.evaluation.evaluation import Evaluation
    from moe.evaluation.memory import MemoryEstimate
    from moe.exchange.batches import Answerer
    from moe.glossary.columns import Layout
    from moe.glossary.editing import Edit
    from moe.glossary.names import NameTable
    from moe.judging.audit import Audit
    from moe.judging.judge import Judge
    from moe.judging.verdicts import Judgement
    from moe.mixture.answers import Answer, Result
    from moe.mixture.filters import Filters, Sieve
    from moe.mixture.indexing import Index
    from moe.mixture.mixture import Mixture


class ReverseDictionary:
    """A trained mixture with its index of a glossary. Get one from `train` or `load`."""

    def __init__(self, mixture: Mixture, concepts: list[Concept], index: Index) -> None:
        self.folder: Path | None = None  # where edits are saved
        self._device = "cpu"
        self._saved = b""  # that folder's manifest, when it was last read or written
        self._hold(mixture, concepts, index)

    def _hold(self, mixture: Mixture, concepts: list[Concept], index: Index) -> None:
        from moe.mixture.search import Search

        self._search = Search(mixture, concepts, index)
        self.mixture, self.concepts, self._index = mixture, concepts, index
        for name in ("_judge", "_coiner"):
            vars(self).pop(name, None)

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
        overwrite: bool = False,
    ) -> ReverseDictionary:
        """Train on files, `physics`, `wordnet` or `sample`, and save the model in the folder `out`.

        The config is `base` unless one is given, or `english` for WordNet. `descriptions` are
        users' own wordings with their terms, in tables as `evaluate` takes them.
        """
        from moe.config import load_config

        default = "english" if "wordnet" in sources_of(glossary) else "base"
        settings = load_config(default if config is None else config, overrides)
        check_destination(Path(out), overwrite)
        labelled = gather_labelled(descriptions)
        read = with_descriptions(as_glossary(glossary, layout, marks=True), labelled)
        from moe.training.run import run_training

        run_training(read, settings, Path(out), overwrite)
        return cls.load(out)

    @classmethod
    def load(cls, folder: Source | None = None, device: str = "cpu") -> ReverseDictionary:
        """Open a model folder. With none, open the bundled sample, training it on first use."""
        if folder is None:
            from moe.training.sample import sample_model

            sample = cls.load(sample_model(), device)
            sample.folder = None
            return sample
        verify(folder := Path(folder))
        from moe.storage.folder import load_model

        saved = (folder / MANIFEST).read_bytes()
        loaded = cls(*load_model(folder, device))
        loaded.folder, loaded._saved, loaded._device = folder.absolute(), saved, device
        return loaded

    def refresh(self) -> None:
        """Read the model's folder again, if another program has changed it."""
        if self.folder and (self.folder / MANIFEST).read_bytes() != self._saved:
            fresh = self.load(self.folder, self._device)
            vars(self).clear()
            vars(self).update(vars(fresh))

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
            return self._search.listing(filters, top)
        return next(self.find_all([query], top, experts, filters))

    def find_all(
        self,
        queries: Iterable[str],
        top: int = 10,
        experts: Collection[str] | None = None,
        filters: Filters | None = None,
    ) -> Iterator[Answer[Result]]:
        """Answers in order, computed in batches. All queries are checked before the first."""
        return self._search.answers(check_asked("find", queries, top), top, experts, filters)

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
        return self._coiner.answers(checked, top, experts, weights, filters)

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
        checked = check_terms(terms), check_query(definition)
        return self._judge.judgement(*checked, weights, experts, language)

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

    @property
    def sieve(self) -> Sieve:
        """Tells the glossary's `subjects`, and whether it `knows_parts_of_speech`."""
        return self._search.sieve

    def entry(self, term: str) -> Concept:
        """The concept that has this headword."""
        return self.concepts[editing.position(self.concepts, self._search.names, term)]

    def add(self, edit: Edit) -> Concept:
        """Add an entry, or a further sense of one. Edits are saved at once, in `folder`."""
        self._edit(partial(editing.added, edit=edit))
        return self.entry(edit.term or "")

    def change(self, term: str, edit: Edit, sense: int | None = None) -> Concept:
        """`sense` counts from 1, and is needed to change one of several."""
        self._edit(partial(editing.changed, term=term, edit=edit, sense=sense))
        return self.entry(edit.term or term)

    def remove(self, term: str, sense: int | None = None) -> Concept:
        """Remove a concept, or one of its senses. It is returned as it was."""
        self.refresh()
        before = self.entry(term)
        self._edit(partial(editing.removed, term=term, sense=sense))
        return before

    def _edit(self, apply: Callable[[list[Concept], NameTable], list[Concept]]) -> None:
        from filelock import FileLock

        from moe.mixture.documents import Document
        from moe.mixture.indexing import build_index
        from moe.mixture.quantizing import check_concepts
        from moe.storage.folder import replace_index

        with FileLock(self.folder / LOCK) if self.folder else nullcontext():
            self.refresh()
            concepts, known = apply(self.concepts, self._search.names), {*map(id, self.concepts)}
            check_concepts(self.mixture, (own for own in concepts if id(own) not in known))
            index = build_index(self.mixture, [*map(Document.of, concepts)], self._index)
            if self.folder:
                replace_index(self.folder, self.mixture, concepts, index)
                self._saved = (self.folder / MANIFEST).read_bytes()
            self._hold(self.mixture, concepts, index)

    def export(self, out: Source, *, overwrite: bool = False) -> None:
        """Save the glossary, with its edits and all its columns, as TBX or a spreadsheet."""
        from moe.exchange.export import EXPORTS, exported
        from moe.exchange.spreadsheet import check_output

        check_output(out := Path(out), overwrite, EXPORTS)
        write_file(
            out, [exported(self.concepts, self.mixture.lexicon.lemmatiser.language, out.suffix)]
        )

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

        A term that is in both glossaries keeps its labelled descriptions.
        """
        from moe.mixture.quantizing import check_concepts
        from moe.training.thresholds import reindex

        if out is not None:
            check_destination(Path(out), overwrite)
        labelled = gather_labelled(descriptions)
        read = carry_over(self.concepts, as_glossary(glossary, layout, marks=False))
        read = with_descriptions(read, labelled)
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
        self.folder, self._saved = Path(out).absolute(), Path(out, MANIFEST).read_bytes()


def _level(name: str) -> Quantization:
    try:
        return parse_level(name)
    except ValueError as error:
        raise MoeError(str(error)) from error
