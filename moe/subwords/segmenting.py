"""The public segmenter: morphemes, or a vocabulary's tokens, of any text."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tokenizers import Tokenizer

from experts.segmentation.marking import Marker
from experts.segmentation.marks import WRITTEN_WORD, strip_marks, unmark
from experts.segmentation.segmenter import Segmenter
from experts.segmentation.segmenters import (
    FILE,
    LEVELS,
    Segmenters,
    from_inventory,
    learn_segmenters,
    load_segmenters,
    save_segmenters,
    serving,
)
from experts.segmentation.splitter import Alternatives, Split
from moe.errors import MoeError, check_choice, check_range
from moe.glossary import physics
from moe.glossary.files import read_text
from moe.glossary.loading import Source, Sources, listed
from moe.storage.manifest import check_destination, check_single, verify
from moe.storage.parts import loading, saving
from moe.subwords.marked import enclosed, read_corrections, splits_by_level
from moe.subwords.texts import read_corpus, read_source

log = logging.getLogger("moe")

MOST_ALTERNATIVES = 100


class MorphemeSegmenter:
    """A segmenter for each level. Get one from `learn` or `load`."""

    unmark = staticmethod(unmark)

    def __init__(self, segmenters: Segmenters, words: Sequence[str] = ()) -> None:
        self.segmenters = segmenters
        self._words = words  # of its glossary, if it is a dictionary's
        self._markers = {level: Marker(own) for level, own in segmenters.items()}

    @classmethod
    def learn(
        cls,
        texts: Sources,
        out: Source | None = None,
        *,
        level: str | None = None,
        method: str = "neural",
        language: str = "auto",
        corrections: Source | None = None,
        seed: int = 0,
        overwrite: bool = False,
    ) -> MorphemeSegmenter:
        """Learn from files with `&` marks, or from `physics`. Saved if `out` is given.

        With no marks, Ukrainian is split by the built-in inventory and another language by
        Morfessor. `level` says which level all the marks are.
        """
        from experts.embeddings.corpus import Corpus

        check_choice("method", method, ("neural", "linear"))
        check_choice("level", level or LEVELS[0], LEVELS)
        check_range("seed", seed, 0, 2**31 - 1)
        if out is not None:
            check_destination(Path(out), overwrite)
        fixed = {} if corrections is None else read_corrections(Path(corrections))
        read = [enclosed(text) for own in listed(texts) for text in _versions(own, level)]
        counts = Corpus.of(map(strip_marks, read)).counted()
        if not counts:
            raise MoeError(f"{', '.join(map(str, listed(texts)))}: no words to learn from")
        learned = cls.of_words(counts, splits_by_level(read, level), language, method, seed)
        learned = cls({name: own.corrected(fixed) for name, own in learned.segmenters.items()})
        for name, own in learned.segmenters.items():
            log.info("The %s level: %s", name, own.origin)
        if out is not None:
            learned.save(out, overwrite=overwrite)
        return learned

    @classmethod
    def of_words(
        cls,
        counts: Counter[str],
        splits: dict[str, dict[str, Split]],
        language: str = "auto",
        method: str = "neural",
        seed: int = 0,
    ) -> MorphemeSegmenter:
        """From normalised words, and the splits of some of them at each level."""
        if language == "auto":
            from experts.text.lemmas import detect_language

            language = detect_language(list(counts))
        learned = learn_segmenters(counts, splits, language, method, seed)
        for level, own in learned.items():
            if own.method == "inventory":  # it is slow, so its answers are kept
                found = map("&".join, own.split(list(counts)))
                learned[level] = replace(own, known=dict(zip(counts, found, strict=True)))
        return cls(learned)

    @classmethod
    def load(
        cls, folder: Source | None = None, *, corrections: Source | None = None
    ) -> MorphemeSegmenter:
        """Open a segmenter, a vocabulary or a dictionary model; with none, the Ukrainian inventory.

        The splits in the file `corrections` win at every level.
        """
        fixed = {} if corrections is None else read_corrections(Path(corrections))
        found, words = (from_inventory("uk"), []) if folder is None else _open(Path(folder))
        return cls({level: own.corrected(fixed) for level, own in found.items()}, words)

    @property
    def levels(self) -> list[str]:
        """The first is the default."""
        return sorted(self.segmenters, key=lambda level: level != LEVELS[0])

    @property
    def morphemic(self) -> Segmenters:
        """Without the vocabularies that a dictionary model has beside its morphemes."""
        found = {name: own for name, own in self.segmenters.items() if own.method != "tokenizer"}
        return found or self.segmenters

    def segment(self, text: str, level: str | None = None) -> str:
        """The same text with `&` marks. `unmark` gives it back exactly."""
        return self._marker(level).mark(text)

    def split(self, text: str, level: str | None = None) -> list[Split]:
        """The pieces of each word of a text, as they are written there."""
        return self._marker(level).split(WRITTEN_WORD.findall(text))

    def alternatives(self, text: str, top: int = 5, level: str | None = None) -> list[Alternatives]:
        """For each word of a text, its likeliest splits with their probabilities."""
        check_range("the number of alternatives", top, 1, MOST_ALTERNATIVES)
        return self._marker(level).alternatives(WRITTEN_WORD.findall(text), top)

    def alternatives_by_line(
        self, text: str, top: int = 5, level: str | None = None
    ) -> Iterator[tuple[str, list[Alternatives]]]:
        """Each line with its words' alternatives, which are computed together."""
        found = iter(self.alternatives(text, top, level))
        for line in text.removesuffix("\n").split("\n") if text else ():
            yield line.removesuffix("\r"), [next(found) for _ in WRITTEN_WORD.finditer(line)]

    def export_tokenizer(
        self, out: Source, level: str | None = None, *, texts: Sources = (), overwrite: bool = False
    ) -> None:
        """Save a folder for `AutoTokenizer`, exact on its known words and those of `texts`."""
        from experts.segmentation.export import export_tokenizer
        from experts.vocabularies.hugging_face import save_tokenizer

        own = self._marker(level).segmenter
        more = read_corpus(texts).words if listed(texts) else []
        words = list(dict.fromkeys([*own.stored, *self._words, *more]))
        with saving(Path(out), overwrite) as folder:
            if own.method == "tokenizer" and not own.corrections:
                save_tokenizer(own.tokenizer, folder)
            elif len(words) > len(own.corrections):
                save_tokenizer(export_tokenizer(own.split(words)), folder)
            else:
                raise MoeError("this segmenter has no words to make tokens of; add --text FILE")

    def save(self, out: Source, *, overwrite: bool = False) -> None:
        with saving(Path(out), overwrite) as folder:
            save_segmenters(self.segmenters, folder)

    def _marker(self, level: str | None) -> Marker:
        level = (serving(level, self.segmenters) or level) if level else self.levels[0]
        check_choice("level", level, self.levels)
        return self._markers[level]


def _versions(source: Source, level: str | None) -> list[str]:
    """The physics dictionary is marked at both levels."""
    if source != "physics":
        return [read_source(source)]
    files = {"combined": [physics.COMBINED], "individual": list(physics.INDIVIDUAL)}
    names = files[level] if level else [name for own in files.values() for name in own]
    return [read_text(physics.physics_file(name)) for name in names]


def _open(folder: Path) -> tuple[dict[str, Segmenter], list[str]]:
    check_single(folder)
    lexicon = folder / "lexicon"
    verify(folder, within="lexicon/" if lexicon.is_dir() else "")
    with loading(folder):
        if lexicon.is_dir():
            from experts.lexicon import Lexicon

            read = Lexicon.load(lexicon)
            return read.segmenters | read.vocabularies, list(read.lemmatiser.known)
        if (folder / FILE).is_file():
            return load_segmenters(folder), []
        if (folder / "tokenizer.json").is_file():
            from experts.vocabularies.subwords import as_segmenter

            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            return {type(tokenizer.model).__name__.lower(): as_segmenter(tokenizer)}, []
    raise MoeError(f"{folder}: holds no segmenter; 'moe learn-segmenter' makes one")
