"""What a pretrained model is told of morphemes, beside its own tokens."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import torch
import xxhash
from torch import Tensor, nn

from experts.config import PretrainedConfig
from experts.lexicon import Lexicon
from experts.text.normalisation import WORD

_BUCKETS, _RANK = 1 << 15, 64  # morphemes are hashed, so that any glossary's have a row
_TABLE_RATE, _BIAS_RATE = 3, 30  # times LoRA's learning rate; a row is seldom seen, a bias is large


class Token(NamedTuple):
    morphemes: list[int]  # that it overlaps
    word: int  # its number in the text


NO_WORD = Token([], -1)


class Morphology(nn.Module):
    """Both parts start at zero, so training sets out from the backbone as it is."""

    def __init__(self, config: PretrainedConfig, lexicon: Lexicon, model: Any) -> None:
        super().__init__()
        self.lexicon = lexicon
        self.table = self.outward = self.bias = None
        if config.morpheme_inputs:
            self.table = nn.Parameter(torch.zeros(_BUCKETS, _RANK))
            width = model.get_input_embeddings().embedding_dim
            self.outward = nn.Parameter(torch.randn(_RANK, width) * _RANK**-0.5)
        if config.word_attention:
            self.bias = nn.Parameter(torch.zeros(model.config.num_attention_heads))

    def parameter_groups(self, rate: float) -> list[dict[str, Any]]:
        rates = ((self.table, _TABLE_RATE), (self.outward, 1), (self.bias, _BIAS_RATE))
        return [{"params": [own], "lr": rate * times} for own, times in rates if own is not None]

    def read(
        self, texts: Sequence[str], spans: Sequence[Sequence[tuple[int, int]]]
    ) -> list[list[Token]]:
        """From normalised texts, and where each of their tokens starts and ends."""
        found = [[*WORD.finditer(text)] for text in texts]
        said = [*{word[0]: None for words in found for word in words}]
        splits = dict(zip(said, self.lexicon.nearest("individual").split(said), strict=True))
        rows = []
        for words, own in zip(found, spans, strict=True):
            letters: dict[int, tuple[int, int]] = {}  # place -> morpheme, word
            for number, word in enumerate(words):
                split = splits[word[0]]
                ends = pairwise(accumulate(map(len, split), initial=word.start()))
                for piece, (start, end) in zip(split, ends, strict=True):
                    bucket = xxhash.xxh32_intdigest(piece.encode()) % _BUCKETS
                    letters |= dict.fromkeys(range(start, end), (bucket, number))
            held = ([*{letters[i]: None for i in range(*span) if i in letters}] for span in own)
            rows.append([Token([m for m, _ in h], h[0][1]) if h else NO_WORD for h in held])
        return rows

    def inputs(self, vectors: Tensor, rows: Sequence[Sequence[Token]]) -> Tensor:
        """The tokens' own vectors [texts, tokens, width], plus the mean of their morphemes'."""
        if self.table is None or self.outward is None:
            return vectors
        bags = [token.morphemes for row in _padded(rows, vectors.shape[1]) for token in row]
        flat = torch.tensor([own for bag in bags for own in bag], dtype=torch.long)
        starts = torch.tensor([0, *accumulate(map(len, bags[:-1]))])
        means = nn.functional.embedding_bag(
            flat.to(vectors.device), self.table, starts.to(vectors.device)
        )
        return vectors + (means @ self.outward).view_as(vectors)

    def attention(self, mask: Tensor, rows: Sequence[Sequence[Token]], causal: bool) -> Tensor:
        """What each head adds to its logits, [texts, heads, tokens, tokens], in every layer."""
        if self.bias is None:
            return mask
        numbers = [[token.word for token in row] for row in _padded(rows, mask.shape[1])]
        words = torch.tensor(numbers, device=mask.device)[:, None, None]
        together = (words == words.mT) & (words >= 0)
        seen = mask[:, None, None].expand_as(together)
        bias = self.bias[:, None, None] * together
        return bias.masked_fill(~(seen.tril() if causal else seen), -1e4)  # finite in float16


def _padded(rows: Sequence[Sequence[Token]], width: int) -> list[list[Token]]:
    return [[*row, *[NO_WORD] * (width - len(row))] for row in rows]
