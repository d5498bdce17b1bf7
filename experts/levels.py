"""Levels: the pieces that an expert sees in a lemma."""

from collections.abc import Callable, Sequence

from experts.config import LevelConfig
from experts.errors import ExpertError
from experts.lexicon import Lexicon
from experts.segmentation.segmenters import morphemes, serving

Pieces = list[list[str]]


def ngrams(lemma: str, longest: int = 5) -> list[str]:
    """Character n-grams from three letters up, with the word's ends marked."""
    marked = f"<{lemma}>"
    found = (marked[i : i + n] for n in range(3, longest + 1) for i in range(len(marked) - n + 1))
    return list(dict.fromkeys(found))


def _words(lemmas: Sequence[str], lexicon: Lexicon, config: LevelConfig) -> Pieces:
    return [[f"[{lemma}]"] for lemma in lemmas]


def _characters(lemmas: Sequence[str], lexicon: Lexicon, config: LevelConfig) -> Pieces:
    return [ngrams(lemma) for lemma in lemmas]


def _morphemes(lemmas: Sequence[str], lexicon: Lexicon, config: LevelConfig) -> Pieces:
    return morphemes(lemmas, lexicon.segmenters)


def _one_level(lemmas: Sequence[str], lexicon: Lexicon, config: LevelConfig) -> Pieces:
    if (level := serving(config.level, lexicon.segmenters)) is None:
        raise ExpertError(f"there are no {config.level} morphemes here; use the level 'morpheme'")
    return morphemes(lemmas, {level: lexicon.segmenters[level]})


def _subwords(lemmas: Sequence[str], lexicon: Lexicon, config: LevelConfig) -> Pieces:
    """A token that begins a word is another piece than the same letters inside one."""
    splits = lexicon.vocabulary(config).split(lemmas)
    return [list(dict.fromkeys([f"<{first}", *rest])) for first, *rest in splits]


LEVELS: dict[str, Callable[[Sequence[str], Lexicon, LevelConfig], Pieces]] = {
    "word": _words,
    "morpheme": _morphemes,
    "individual": _one_level,
    "combined": _one_level,
    "character": _characters,
    "bpe": _subwords,
    "wordpiece": _subwords,
    "unigram": _subwords,
}


def pieces_of(lemmas: Sequence[str], lexicon: Lexicon, config: LevelConfig) -> Pieces:
    return LEVELS[config.level](lemmas, lexicon, config)
