"""VOLT (Xu et al., 2021): the BPE vocabulary of highest marginal utility, with no trial runs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from tokenizers import Tokenizer

from experts.segmentation.splitter import LONGEST_WORD
from experts.vocabularies.hugging_face import WORD_START
from experts.vocabularies.subwords import Merges, bpe_of, learn_merges

_CANDIDATES, _STEP, _LEAST_STEPS = 30_000, 1000, 10
_LEAST_RECEIVED = 0.001  # of the letters that a token asks for


@dataclass(frozen=True)
class Step:
    limit: int  # on the number of tokens
    size: int  # of those that the transport kept
    entropy: float  # in nats a letter
    utility: float | None  # the fall in entropy since the step before, for each token added


@dataclass(frozen=True)
class Search:
    steps: list[Step]
    best: Step
    tokenizer: Tokenizer


def volt(counts: Mapping[str, int]) -> Search:
    """The limits rise by 1,000 tokens, or by less where the text has too few candidates."""
    counts = {WORD_START + word: n for word, n in counts.items() if len(word) <= LONGEST_WORD}
    letters, merges = learn_merges({word[1:]: n for word, n in counts.items()}, _CANDIDATES)
    supply = _usage(bpe_of(letters, []), counts)
    demand = _usage(bpe_of(letters, merges), counts)
    for left, right in reversed(merges):  # a candidate is also used inside the longer ones
        demand[left] += demand[left + right]
        demand[right] += demand[left + right]

    most = len(letters) + len(merges)
    stride = max(1, min(_STEP, most // _LEAST_STEPS))
    steps: list[Step] = []
    kept: dict[Step, Merges] = {}
    for limit in [n for n in range(stride, most + 1, stride) if n >= len(letters)] or [most]:
        own = _transported(letters, merges[: limit - len(letters)], supply, demand)
        tokens = {*letters, *map("".join, own)}
        value = entropy(_usage(bpe_of(letters, own), counts), tokens)
        utility = (steps[-1].entropy - value) / stride if steps else None
        steps.append(Step(limit, len(tokens), value, utility))
        kept[steps[-1]] = own
    best = max(steps[1:] or steps, key=lambda step: step.utility or 0)
    return Search(steps, best, bpe_of(letters, kept[best]))


def entropy(usage: Mapping[str, int], tokens: set[str]) -> float:
    """That of the text's tokens, over the mean length of the vocabulary's."""
    shares = np.array([n for n in usage.values() if n]) / sum(usage.values())
    return float(-(shares * np.log(shares)).sum() * len(tokens) / max(1, sum(map(len, tokens))))


def _usage(tokenizer: Tokenizer, counts: Mapping[str, int]) -> Counter[str]:
    usage: Counter[str] = Counter()
    tokenize = tokenizer.model.tokenize
    for word, count in counts.items():
        for token in tokenize(word):
            usage[token.value] += count
    return usage


def _transported(
    letters: Sequence[str], merges: Merges, supply: Mapping[str, int], demand: Mapping[str, int]
) -> Merges:
    """Send each letter's frequency to the tokens that hold it, and drop those that get too little.

    The letters' side is exact and the tokens' side relaxed. The cost is -log P(letter | token).
    """
    from ot.unbalanced import sinkhorn_unbalanced

    if not merges:
        return []
    rows = {letter: row for row, letter in enumerate(letters)}
    tokens = [*letters, *map("".join, merges)]
    lengths = np.array([len(token) for token in tokens])
    cost = np.full((len(letters), len(tokens)), np.inf)
    places = (
        [rows[letter] for letter in "".join(tokens)],
        np.repeat(np.arange(len(tokens)), lengths),
    )
    cost[places] = np.log(lengths)[places[1]]
    given = np.array([supply[letter] for letter in letters], float)
    asked = np.array([max(1, demand[token]) for token in tokens], float) * lengths
    given, asked = given / given.sum(), asked / asked.sum()
    plan = sinkhorn_unbalanced(given, asked, cost, 1.0, (np.inf, 10.0), stopThr=1e-4)
    enough = (plan.sum(0) >= _LEAST_RECEIVED * asked)[len(letters) :]
    reached, kept = set(letters), []
    for (left, right), served in zip(merges, enough, strict=True):
        if served and left in reached and right in reached:
            reached.add(left + right)
            kept.append((left, right))
    return kept
