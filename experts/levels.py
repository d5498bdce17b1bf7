"""Levels: the pieces that an expert sees in a lemma."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from experts.lexicon import Lexicon

Pieces = list[list[str]]


def ngrams(lemma: str, longest: int = 5) -> list[str]:
    """Character n-grams from three letters up, with the word's ends marked."""
    marked = f"<{lemma}>"
    found = (marked[i : i + n] for n in range(3, longest + 1) for i in range(len(marked) - n + 1))
    return list(dict.fromkeys(found))


def _words(lemmas: Sequence[str], lexicon: Lexicon) -> Pieces:
    return [[f"[{lemma}]"] for lemma in lemmas]


def _characters(lemmas: Sequence[str], lexicon: Lexicon) -> Pieces:
    return [ngrams(lemma) for lemma in lemmas]


def _morphemes(lemmas: Sequence[str], lexicon: Lexicon) -> Pieces:
    """The morphemes of each level of segmentation, and adjacent ones joined.

    A prefix and a root together often mean what neither does alone.
    """
    pieces: list[dict[str, None]] = [{} for _ in lemmas]
    for segmenter in lexicon.segmenters.values():
        for own, split in zip(pieces, segmenter.split(lemmas), strict=True):
            own.update(dict.fromkeys([*split, *map("".join, pairwise(split))]))
    return [list(own) for own in pieces]


LEVELS: dict[str, Callable[[Sequence[str], Lexicon], Pieces]] = {
    "word": _words,
    "morpheme": _morphemes,
    "character": _characters,
}
