"""A plain text as numbered words, and the pairs of words that stand near each other in it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray
from scipy.sparse import csr_array

from experts.text.numbering import LINE_END, Numbering

_PASSAGE = regex.compile(r"(?s).{1,4000000}\S*")  # characters whose tokens are in memory at once
_BLOCK = 1 << 21  # tokens whose pairs are in memory at once
_NEVER_THINNED = 5  # a count; in a short text every word would pass for frequent
_RUN = 64  # contexts of one word that share a pass through the composition


@dataclass(frozen=True)
class Corpus:
    words: list[str]  # commonest first
    counts: NDArray[np.int64]
    tokens: NDArray[np.int32]

    @classmethod
    def of(cls, texts: Iterable[str], least: int = 1) -> Corpus:
        """Words that occur fewer than `least` times are left out."""
        numbering = Numbering()
        passages = (found[0] for text in texts for found in _PASSAGE.finditer(text + "\n"))
        tokens = np.concatenate([np.empty(0, np.int32), *map(numbering.add, passages)])
        spellings = numbering.words
        counts = np.bincount(tokens[tokens != LINE_END], minlength=len(spellings))
        order = np.argsort(-counts, kind="stable")
        kept = order[counts[order] >= least]
        tokens = np.append(order.argsort(), LINE_END).astype(np.int32)[tokens]
        return cls([spellings[k] for k in kept], counts[kept], tokens[tokens < len(kept)])

    @property
    def has_pairs(self) -> bool:
        return bool(((self.tokens[1:] != LINE_END) & (self.tokens[:-1] != LINE_END)).any())

    def counted(self) -> Counter[str]:
        return Counter(dict(zip(self.words, self.counts.tolist(), strict=True)))

    def runs(
        self, window: int, sample: float, random: np.random.Generator
    ) -> Iterator[tuple[NDArray[np.int64], csr_array, float]]:
        """One epoch, in blocks: words, some contexts of each, and the block's share of the text.

        Frequent words are thinned out and windows shrunk at random, as in word2vec.
        """
        ratio = max(sample * self.counts.sum(), _NEVER_THINNED) / self.counts
        chance = np.append(ratio**0.5 + ratio, 1)  # the last is that of a line's end
        blocks = np.array_split(self.tokens, len(self.tokens) // _BLOCK + 1)
        for block in random.permutation(len(blocks)):
            tokens = blocks[block][random.random(len(blocks[block])) < chance[blocks[block]]]
            lines, tokens = (
                np.cumsum(tokens == LINE_END)[tokens != LINE_END],
                tokens[tokens != LINE_END],
            )
            # Places in the order of their words, and shuffled among those of one word.
            places = np.argsort(tokens + random.random(len(tokens)))
            first = np.searchsorted(lines, lines)[places]
            last = np.searchsorted(lines, lines, "right")[places] - 1
            reach = random.integers(1, window + 1, len(places))
            first, last = np.maximum(first, places - reach), np.minimum(last, places + reach)
            sizes = last - first
            near = np.arange(sizes.sum()) + np.repeat(first - (sizes.cumsum() - sizes), sizes)
            near += near >= np.repeat(places, sizes)
            pairs = np.bincount(tokens[places], sizes, len(self.words)).astype(np.int64)
            parts = -(-pairs // _RUN)
            centres = np.repeat(np.arange(len(parts)), parts)
            part = np.arange(len(centres)) - (parts.cumsum() - parts)[centres]
            starts = (pairs.cumsum() - pairs)[centres] + part * pairs[centres] // parts[centres]
            contexts = csr_array(
                (np.ones(len(near), np.float32), tokens[near], np.append(starts, len(near))),
                (len(centres), len(self.words)),
            )
            yield centres, contexts, 1 / len(blocks)
