"""Other segmenters: each learns from marked words or from counts, and splits a list of words."""

import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import morfessor
import pycrfsuite

from experts.segmentation.splitter import Split, cut
from experts.vocabularies.subwords import SUBWORDS, as_segmenter

Splitting = Callable[[Sequence[str]], list[Split]]

_REACH = 5


def crf(splits: Mapping[str, Split], path: Path) -> Splitting:
    """BMES tags from the substrings on each side of a letter (Ruokolainen et al., 2013)."""
    if not path.exists():
        trainer = pycrfsuite.Trainer(verbose=False)
        trainer.set_params({"c1": 0.05, "c2": 0.1, "max_iterations": 100})
        for word, split in splits.items():
            tags = ("S" if len(piece) == 1 else f"B{'M' * (len(piece) - 2)}E" for piece in split)
            trainer.append(_features(word), list("".join(tags)))
        path.parent.mkdir(parents=True, exist_ok=True)
        trainer.train(str(path))
    tagger = pycrfsuite.Tagger()
    tagger.open(str(path))

    def split_word(word: str) -> Split:
        return cut(
            word, [i for i, tag in enumerate(tagger.tag(_features(word))) if i and tag in "BS"]
        )

    return lambda words: [split_word(word) for word in words]


def morfessor_baseline(words: Sequence[str]) -> Splitting:
    morfessor.utils.show_progress_bar = False
    random.seed(0)
    model = morfessor.BaselineModel()
    model.load_data([(1, word) for word in words])
    model.train_batch(max_epochs=5)
    return lambda words: [tuple(model.viterbi_segment(word)[0]) for word in words]


def bpe(words: Sequence[str], size: int) -> Splitting:
    return as_segmenter(SUBWORDS["bpe"](Counter(words), size)).split


def _features(word: str) -> list[list[str]]:
    padded = f"<{word}>"
    return [
        [
            "bias",
            *(f"l{padded[i - n : i]}" for n in range(1, min(_REACH, i) + 1)),
            *(f"r{padded[i : i + n]}" for n in range(1, min(_REACH, len(padded) - i) + 1)),
        ]
        for i in range(1, len(word) + 1)
    ]
