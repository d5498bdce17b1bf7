"""BPE, WordPiece and Unigram vocabularies, learned by `tokenizers` from the counts of words."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from tokenizers import Tokenizer, models, trainers

from experts.segmentation.segmenter import Segmenter
from experts.segmentation.splitter import LONGEST_WORD, Alternatives, Split, Weights, cut
from experts.vocabularies.hugging_face import BYTES, SPECIAL, UNKNOWN, word_tokenizer

Merges = list[tuple[str, str]]

_RESERVED = [*SPECIAL.values()]
_REPEATS_A_LINE = 10_000


def learn_merges(counts: Mapping[str, int], size: int) -> tuple[list[str], Merges]:
    """BPE's letters and its merges in order, until there are `size` tokens or no pair repeats."""
    trainer = trainers.BpeTrainer(vocab_size=size, min_frequency=2, show_progress=False)
    learned = _trained(models.BPE(), trainer, counts)
    letters = [token for token in learned["vocab"] if len(token) == 1]
    return letters, [(left, right) for left, right in learned["merges"]]


def bpe_of(letters: Sequence[str], merges: Merges) -> Tokenizer:
    numbers = _numbered([*_RESERVED, *BYTES, *letters, *map("".join, merges)])
    return word_tokenizer(models.BPE(numbers, merges, unk_token=UNKNOWN, byte_fallback=True))


def unigram_of(scores: Mapping[str, float], *inside: Any) -> Tokenizer:
    rows = [(token, -100.0) for token in (*_RESERVED, *BYTES)]
    rows += sorted(scores.items(), key=lambda row: (-row[1], row[0]))
    return word_tokenizer(models.Unigram(rows, _RESERVED.index(UNKNOWN), True), *inside)


def _bpe(counts: Mapping[str, int], size: int) -> Tokenizer:
    return bpe_of(*learn_merges(counts, size))


def _wordpiece(counts: Mapping[str, int], size: int) -> Tokenizer:
    # Left to itself the trainer numbers these at random, and then breaks ties by their numbers.
    continuing = sorted({f"##{letter}" for word in counts for letter in word[1:]})
    trainer = trainers.WordPieceTrainer(
        vocab_size=size, min_frequency=2, special_tokens=continuing, show_progress=False
    )
    numbers = _numbered([*_RESERVED, *_trained(models.WordPiece(), trainer, counts)["vocab"]])
    return word_tokenizer(models.WordPiece(numbers, unk_token=UNKNOWN))


def _unigram(counts: Mapping[str, int], size: int) -> Tokenizer:
    least = len({letter for word in counts for letter in word}) + 2  # it refuses to drop letters
    trainer = trainers.UnigramTrainer(vocab_size=max(size, least), show_progress=False)
    # The last digits of the scores differ from run to run.
    learned = _trained(models.Unigram(), trainer, counts)["vocab"]
    return unigram_of({token: round(score, 1) for token, score in learned})


SUBWORDS: dict[str, Callable[[Mapping[str, int], int], Tokenizer]] = {
    "bpe": _bpe,
    "wordpiece": _wordpiece,
    "unigram": _unigram,
}


def learned_size(tokenizer: Tokenizer) -> int:
    return len(tokenizer.get_vocab().keys() - {*_RESERVED, *BYTES})


def as_segmenter(tokenizer: Tokenizer) -> Segmenter:
    stored = np.frombuffer(tokenizer.to_str().encode(), np.uint8)
    return Segmenter("tokenizer", "text", weights={"tokenizer": stored})


class TokenizerSplitter:
    """It knows one split of each word."""

    def __init__(self, weights: Weights, known: Mapping[str, str]) -> None:
        self.tokenizer = Tokenizer.from_buffer(weights["tokenizer"].tobytes())

    def split(self, words: Sequence[str]) -> list[Split]:
        encoded = self.tokenizer.encode_batch(list(words))
        starts = (sorted({start for start, _ in own.offsets} - {0}) for own in encoded)
        return list(map(cut, words, starts, strict=True))

    def alternatives(self, words: Sequence[str], top: int) -> list[Alternatives]:
        return [[(split, 1.0)] for split in self.split(words)]


def _trained(model: models.Model, trainer: trainers.Trainer, counts: Mapping[str, int]) -> Any:
    def lines() -> Iterator[str]:
        for word, count in counts.items():
            for start in range(0, count * (len(word) <= LONGEST_WORD), _REPEATS_A_LINE):
                yield " ".join([word] * min(count - start, _REPEATS_A_LINE))

    tokenizer = word_tokenizer(model)
    # The words are normalised and apart already, so the first step of splitting is enough.
    tokenizer.normalizer, tokenizer.pre_tokenizer = None, tokenizer.pre_tokenizer[0]
    tokenizer.train_from_iterator(lines(), trainer)
    return json.loads(tokenizer.to_str())["model"]


def _numbered(tokens: Sequence[str]) -> dict[str, int]:
    return {token: number for number, token in enumerate(dict.fromkeys(tokens))}
