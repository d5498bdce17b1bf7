"""What the experts of one model share about words: lemmas and morphemes."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from safetensors.numpy import load_file, save_file

from experts.segmentation.marks import Split
from experts.segmentation.segmenter import Segmenter
from experts.segmentation.unsupervised import discover_splits
from experts.text.lemmas import Lemmatiser, detect_language
from experts.text.normalisation import words

UNSUPERVISED = "unsupervised"
# A few marked entries in a plain glossary are too little to learn from.
_LEAST_MARKED_SHARE = 0.1


@dataclass(frozen=True)
class Lexicon:
    lemmatiser: Lemmatiser
    segmenters: dict[str, Segmenter]  # by level of segmentation
    examples: dict[str, int]  # how many split words each segmenter learned from

    @classmethod
    def learn(
        cls,
        texts: Sequence[str],
        splits: Mapping[str, Mapping[str, Split]],
        language: str = "auto",
        seed: int = 0,
    ) -> "Lexicon":
        """Learn from a glossary's texts and its marks, or from the texts alone."""
        counts = Counter(word for text in texts for word in words(text))
        least = max(1, len(counts) * _LEAST_MARKED_SHARE)
        levels = {level: found for level, found in splits.items() if len(found) >= least}
        if not levels:
            marked = {word: split for found in splits.values() for word, split in found.items()}
            levels = {UNSUPERVISED: discover_splits(counts, seed) | marked}
        return cls(
            Lemmatiser.learn(detect_language(texts) if language == "auto" else language, counts),
            {level: Segmenter.learn(found) for level, found in levels.items()},
            {level: len(found) for level, found in levels.items()},
        )

    def lemmas(self, text: str) -> list[str]:
        known = self.lemmatiser.known
        return [known.get(word) or self.lemmatiser(word) for word in words(text)]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        stored = {
            "language": self.lemmatiser.language,
            "lemmas": self.lemmatiser.known,
            "examples": self.examples,
            "exceptions": {level: s.exceptions for level, s in self.segmenters.items()},
        }
        (folder / "lexicon.json").write_text(json.dumps(stored, ensure_ascii=False), "utf-8")
        weights = {level: segmenter.weights for level, segmenter in self.segmenters.items()}
        save_file(weights, folder / "segmenters.safetensors")

    @classmethod
    def load(cls, folder: Path) -> "Lexicon":
        stored = json.loads((folder / "lexicon.json").read_text("utf-8"))
        weights = load_file(folder / "segmenters.safetensors")
        return cls(
            Lemmatiser(stored["language"], stored["lemmas"]),
            {level: Segmenter(own, weights[level]) for level, own in stored["exceptions"].items()},
            stored["examples"],
        )
