"""Morphemes of known and new words, at one level."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pkgutil import resolve_name

from tokenizers import Tokenizer

from experts.segmentation.splitter import LONGEST_WORD, Alternatives, Split, Splitter, Weights

# By name, since a text of known words needs none of them, and the first imports torch.
METHODS = {
    "neural": "experts.segmentation.neural:NeuralSplitter",
    "linear": "experts.segmentation.linear:LinearSplitter",
    "inventory": "experts.segmentation.inventory:InventorySplitter",
    "tokenizer": "experts.vocabularies.subwords:TokenizerSplitter",
}


@dataclass(frozen=True)
class Segmenter:
    """A word's split is its correction, else its marks, else the method's guess.

    Splits are stored joined by `&`.
    """

    method: str
    source: str  # of what it knows: "marks", "morfessor", "inventory" or "text"
    examples: int = 0  # split words that it learned from
    known: Mapping[str, str] = field(default_factory=dict, repr=False)
    weights: Weights = field(default_factory=dict, repr=False)
    corrections: Mapping[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def learn(
        cls, splits: Mapping[str, Split], method: str, source: str = "marks", seed: int = 0
    ) -> Segmenter:
        splits = {word: split for word, split in splits.items() if len(word) <= LONGEST_WORD}
        method = method if splits else "linear"
        weights = resolve_name(METHODS[method]).fit(splits, seed)
        return cls(method, source, len(splits), _joined(splits), weights)

    def corrected(self, corrections: Mapping[str, Split]) -> Segmenter:
        return replace(self, corrections={**self.corrections, **_joined(corrections)})

    def compact(self) -> Segmenter:
        """Without the marked words that a linear method gets right. A neural one consults all."""
        if self.method != "linear":
            return self
        guesses = _joined(dict(zip(self.known, self._splitter.split([*self.known]), strict=True)))
        return replace(self, known={w: own for w, own in self.known.items() if own != guesses[w]})

    def split(self, words: Sequence[str]) -> list[Split]:
        """The morphemes of normalised words."""
        stored = self.stored
        # In order of length, which makes for large batches.
        new = sorted({w: None for w in words if w not in stored and _can_split(w)}, key=len)
        guesses = dict(zip(new, self._splitter.split(new), strict=True)) if new else {}
        return [guesses.get(word) or self._settled(word) for word in words]

    def alternatives(self, words: Sequence[str], top: int) -> list[Alternatives]:
        """A correction is certain. Marks get half of the probability, and the method the rest."""
        open_words = [
            w for w in dict.fromkeys(words) if w not in self.corrections and _can_split(w)
        ]
        # Twice as many, so that the method's share of the marked split is seldom missed.
        listed = self._splitter.alternatives(open_words, 2 * top) if open_words else []
        guesses = dict(zip(open_words, listed, strict=True))
        found = []
        for word in words:
            settled = self._settled(word)
            chances = dict(guesses.get(word) or [(settled, 1.0)])
            if word in self.known and self.source != "inventory":
                chances = {split: chance / 2 for split, chance in chances.items()}
                chances[settled] = chances.get(settled, 0) + 0.5
            found.append(sorted(chances.items(), key=lambda item: -item[1])[:top])
        return found

    def _settled(self, word: str) -> Split:
        """Its stored split, or else the whole word."""
        return tuple(self.stored.get(word, word).split("&"))

    @property
    def origin(self) -> str:
        """How it was made, for people."""
        made = {
            "marks": f"learned from the `&` marks of {self.examples:,} word forms ({self.method})",
            "morfessor": f"unsupervised, from Morfessor's splits of {self.examples:,} words",
            "inventory": "from the built-in inventory of morphemes, for want of `&` marks",
            "text": "learned from plain text",
        }[self.source]
        return made + f", with {len(self.corrections):,} corrections" * bool(self.corrections)

    @cached_property
    def stored(self) -> Mapping[str, str]:
        return {**self.known, **self.corrections}

    @property
    def tokenizer(self) -> Tokenizer:
        """Of the method `tokenizer`."""
        return Tokenizer.from_buffer(self.weights["tokenizer"].tobytes())

    @cached_property
    def _splitter(self) -> Splitter:
        splitter: Splitter = resolve_name(METHODS[self.method])(self.weights, self.known)
        return splitter


def _can_split(word: str) -> bool:
    return 1 < len(word) <= LONGEST_WORD


def _joined(splits: Mapping[str, Split]) -> dict[str, str]:
    return {word: "&".join(split) for word, split in splits.items()}
