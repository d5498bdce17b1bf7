"""What the experts of one model share about words: lemmas, morphemes and subword vocabularies."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from experts.config import LevelConfig
from experts.segmentation.segmenter import Segmenter
from experts.segmentation.segmenters import (
    Segmenters,
    learn_segmenters,
    load_segmenters,
    save_segmenters,
    serving,
)
from experts.segmentation.splitter import Split
from experts.text.lemmas import Lemmatiser, detect_language
from experts.text.normalisation import words
from experts.vocabularies.subwords import SUBWORDS, as_segmenter
from experts.vocabularies.volt import volt

VOCABULARIES = "vocabularies"


@dataclass(frozen=True)
class Lexicon:
    lemmatiser: Lemmatiser
    segmenters: Segmenters  # by level of segmentation
    vocabularies: Segmenters = field(default_factory=dict)  # by method and size, as `bpe-4000`
    _memories: list[dict[str, list[str]]] = field(
        default_factory=list, init=False, repr=False, compare=False
    )

    @classmethod
    def learn(
        cls,
        texts: Sequence[str],
        splits: Mapping[str, Mapping[str, Split]],
        language: str = "auto",
        seed: int = 0,
        *,
        method: str = "linear",
        segmenters: Segmenters | None = None,
        levels: Iterable[LevelConfig] = (),
    ) -> Lexicon:
        """Learn from a glossary's texts and marks whatever is not given, and `levels` need."""
        counts = Counter(word for text in texts for word in words(text))
        language = detect_language(texts) if language == "auto" else language
        lemmatiser = Lemmatiser.learn(language, counts)
        segmenters = segmenters or learn_segmenters(counts, splits, language, method, seed)
        lemmas: Counter[str] = Counter()
        for word, count in counts.items():
            lemmas[lemmatiser(word)] += count
        wanted = {_name(own): own for own in levels if own.level in SUBWORDS}
        return cls(
            lemmatiser,
            {level: own.compact() for level, own in segmenters.items()},
            {name: _vocabulary(lemmas, own) for name, own in wanted.items()},
        )

    def lemmas(self, text: str) -> list[str]:
        known, read = self.lemmatiser.known, next(iter(self._memories), {})
        if text not in read:
            read[text] = [known.get(word) or self.lemmatiser(word) for word in words(text)]
        return read[text]

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """For as long as all experts read the same texts, however many those are."""
        self._memories.append({})
        try:
            yield
        finally:
            self._memories.pop()

    def nearest(self, level: str) -> Segmenter:
        """The segmenter of a level of morphemes, or that of the only level there is."""
        return self.segmenters[serving(level, self.segmenters) or next(iter(self.segmenters))]

    def splits(self, level: str, texts: Iterable[str]) -> dict[str, Split]:
        """The morphemes of every word of some texts."""
        said = list({word: None for text in texts for word in words(text)})
        return dict(zip(said, self.nearest(level).split(said), strict=True))

    def vocabulary(self, config: LevelConfig) -> Segmenter:
        return self.vocabularies[_name(config)]

    def save(self, folder: Path) -> None:
        save_segmenters(self.segmenters, folder)
        if self.vocabularies:
            save_segmenters(self.vocabularies, folder / VOCABULARIES)
        stored = {"language": self.lemmatiser.language, "lemmas": self.lemmatiser.known}
        (folder / "lexicon.json").write_text(json.dumps(stored, ensure_ascii=False), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> Lexicon:
        stored = json.loads((folder / "lexicon.json").read_text("utf-8"))
        lemmatiser = Lemmatiser(stored["language"], stored["lemmas"])
        return cls(lemmatiser, load_segmenters(folder), load_vocabularies(folder))


def load_vocabularies(folder: Path) -> Segmenters:
    return load_segmenters(folder / VOCABULARIES) if (folder / VOCABULARIES).is_dir() else {}


def _name(config: LevelConfig) -> str:
    return f"{config.level}-{config.vocabulary_size}"


def _vocabulary(counts: Counter[str], config: LevelConfig) -> Segmenter:
    size = config.vocabulary_size
    return as_segmenter(
        volt(counts).tokenizer if size == "volt" else SUBWORDS[config.level](counts, size)
    )
