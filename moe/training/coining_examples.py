"""The generator's examples: each definition as if its own entry were not in the glossary."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from experts.matching.sparse import Floats
from moe.coining.evidence import Ints
from moe.coining.generator import Generator
from moe.coining.grammar import MOST_WORDS, PROPER, Part
from moe.coining.phraser import Choices
from moe.coining.shortlist import STOP, Shortlist
from moe.coining.speller import END, MOST_PIECES, Pieces, Sources, role, source_words
from moe.coining.stock import key_of
from moe.mixture.documents import Document

_SURE = 12  # the most promising words, which every shortlist has
_MOST_NAMES, _RARE = 3, 2  # of a concept that are learned; names that may have a rare word


class Step(NamedTuple):
    """The choice of one word, or of none."""

    chosen: Tensor  # [MOST_WORDS - 1]
    plural: Tensor
    links: Tensor  # [choices, LINK_FEATURES]
    target: int  # twice the choice's place, plus one for the plural


class Phrasing(NamedTuple):
    choices: Choices
    weights: Tensor  # [choices]: the log of how many words each stands for
    steps: list[Step]


class Spelling(NamedTuple):
    sources: Sources
    role: int
    pieces: Tensor  # with END on both sides


def examples(
    generator: Generator, documents: Sequence[Document], most: int, seed: int
) -> tuple[list[Phrasing], list[Spelling]]:
    chance = np.random.default_rng(seed)
    asked = [(i, text) for i, document in enumerate(documents) for text in document.openings]
    phrasings, spellings = [], []
    for row in chance.permutation(len(asked))[:most]:
        entry, text = asked[row]
        analysed = map(generator.grammar.analyse, documents[entry].names[:_MOST_NAMES])
        if not (names := list(dict.fromkeys(filter(None, analysed)))):
            continue
        numbers = (generator.stock.number(part.lexeme) for parts in names for part in parts)
        weights: list[float] = []
        pick = partial(_sample, [n for n in numbers if n is not None], weights, chance)
        shortlist = generator.shortlister(text, pick, without=entry)
        weights[:0] = [0] * (len(shortlist.lexemes) - len(weights))
        if steps := [step for parts in names for step in _steps(generator, shortlist, parts)]:
            phrasings.append(Phrasing(Choices.of(shortlist), torch.tensor(weights), steps))
        if rare := _rare_words(generator, shortlist, names):
            spellings += _spellings(generator.pieces, source_words(shortlist), rare)
    return phrasings, spellings


def _sample(
    right: list[int], weights: list[float], chance: np.random.Generator, promise: Floats
) -> Ints:
    """The right words, and others with a chance that falls with their rank.

    Weighing each by the inverse of that chance, right or not, gives the whole stock's softmax.
    """
    order = np.argsort(-promise)[: int(np.isfinite(promise).sum())]
    odds = np.maximum(1, np.arange(1, len(order) + 1) / _SURE)
    drawn = (chance.random(len(order)) * odds < 1) | np.isin(order, right)
    weights += np.log(odds[drawn]).tolist()
    return order[drawn]


def _steps(generator: Generator, shortlist: Shortlist, parts: Sequence[Part]) -> list[Step]:
    """A word that the shortlist lacks is NEW. At a surname that it lacks, the example ends."""
    places = {lexeme: i for i, lexeme in reversed([*enumerate(shortlist.lexemes)]) if i != STOP}
    found = [places.get(p.lexeme) or places.get(p.lexeme._replace(text="")) for p in parts]
    steps: list[Step] = []
    chosen, plural = [STOP] * MOST_WORDS, [False] * MOST_WORDS
    for step, (place, part) in enumerate(zip([*found, STOP], [*parts, parts[0]], strict=True)):
        if place is None or step == MOST_WORDS or (place != STOP and place in chosen):
            break
        links = generator.shortlister.link_features(shortlist, chosen[:step])
        many = part.plural and place != STOP
        steps.append(
            Step(
                torch.tensor(chosen[:-1]),
                torch.tensor(plural[:-1]),
                torch.from_numpy(links),
                2 * place + many,
            )
        )
        chosen[step], plural[step] = place, many
    return steps


def _rare_words(
    generator: Generator, shortlist: Shortlist, names: Sequence[Sequence[Part]]
) -> dict[str, int]:
    """The words that had to be made up, with their roles: not copied, and in few other names."""
    copied = {lexeme for token in shortlist.tokens for lexeme in token.lexemes}
    return {
        lexeme.text: role(lexeme.kind, i == 0)
        for parts in names
        for i, (lexeme, _) in enumerate(parts)
        if lexeme.kind != PROPER
        and lexeme not in copied
        and shortlist.evidence.named[generator.stock.lexemes.get(key_of([lexeme]), -1)] <= _RARE
    }


def _spellings(pieces: Pieces, words: dict[str, Floats], roles: dict[str, int]) -> list[Spelling]:
    """Those whose pieces are all known, or all in `words`."""
    sources, own = pieces.sources(words)
    offered = set(sources.pieces[:, 2].tolist())
    found = []
    for split, own_role in zip(pieces.split([*roles]), roles.values(), strict=True):
        numbers = [pieces.known.get(piece) or own.get(piece, -1) for piece in split]
        if len(split) <= MOST_PIECES and all(
            0 < n < len(pieces.known) or n in offered for n in numbers
        ):
            found.append(Spelling(sources, own_role, torch.tensor([END, *numbers, END])))
    return found
