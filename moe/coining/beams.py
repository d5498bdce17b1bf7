"""Beam search: over words for a term, and over morphemes for a new word."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from moe.coining.generator import Generator
from moe.coining.grammar import MOST_WORDS, Lexeme
from moe.coining.phraser import NEVER, Choices, padded
from moe.coining.shortlist import STOP, Shortlist
from moe.coining.speller import END, MOST_PIECES, UNKNOWN, source_words

_LONGEST_REPEATED = 2  # letters of a piece that a word may have twice


class Phrase(NamedTuple):
    chosen: tuple[int, ...]  # places in a shortlist
    plural: tuple[bool, ...]
    chance: float  # its log


def phrases(generator: Generator, shortlist: Shortlist, beam: int) -> list[Phrase]:
    phraser, choices = generator.phraser, padded([Choices.of(shortlist)])
    encoded = phraser.encode(choices)
    growing, done = [Phrase((), (), 0.0)], []
    for step in range(MOST_WORDS):
        spare = (STOP,) * (MOST_WORDS - 1 - step)
        links = [generator.shortlister.link_features(shortlist, own.chosen) for own in growing]
        logits = phraser(
            choices,
            encoded,
            torch.zeros(len(growing), dtype=torch.long),
            torch.tensor([own.chosen + spare for own in growing]),
            torch.tensor([own.plural + spare for own in growing]),
            torch.from_numpy(np.stack(links)),
        )
        chances = logits.flatten(1).log_softmax(1)
        chances += torch.tensor([own.chance for own in growing])[:, None]
        stopped = chances[:, 2 * STOP].tolist()
        done += [own._replace(chance=c) for own, c in zip(growing, stopped, strict=True) if step]
        chances[:, 2 * STOP] = NEVER
        growing = [
            Phrase((*growing[i].chosen, at // 2), (*growing[i].plural, at % 2 == 1), chance)
            for i, at, chance in _best(chances, beam)
        ]
        if not growing:
            break
    return done + growing


def new_words(
    generator: Generator, shortlist: Shortlist, role: int, beam: int
) -> dict[Lexeme, float]:
    """Words for a role, with the logs of their chances."""
    single, own = generator.pieces.sources(source_words(shortlist))
    texts, sources = [*generator.pieces.known, *own], padded([single])
    once = torch.tensor([len(text) > _LONGEST_REPEATED for text in texts])
    encoded = generator.speller.encode(sources)
    words: dict[Lexeme, float] = {}
    written, so_far = torch.tensor([[END]]), torch.zeros(1)
    for step in range(MOST_PIECES + 1):
        roles = torch.full((len(written),), role)
        chances = generator.speller(sources, encoded, roles, written, last=True)[:, 0]
        chances = chances.log() + so_far[:, None]
        for pieces, chance in zip(written.tolist(), chances[:, END].tolist(), strict=True):
            if step:
                word = Lexeme(role // 2, "".join(texts[piece] for piece in pieces[1:]))
                words[word] = float(np.logaddexp(chance, words.get(word, -np.inf)))
        chances.scatter_add_(1, written, once[written] * NEVER)
        chances[:, [END, UNKNOWN]] = NEVER
        best = _best(chances, beam)
        if not best or (len(words) >= beam and best[0][2] < sorted(words.values())[-beam]):
            break
        rows, added, so_far = map(torch.tensor, zip(*best, strict=True))
        written = torch.cat([written[rows], added[:, None]], 1)
    return dict(sorted(words.items(), key=lambda item: -item[1])[: 2 * beam])


def _best(chances: Tensor, count: int) -> list[tuple[int, int, float]]:
    """The row, column and value of the highest cells that are possible."""
    values, cells = chances.flatten().topk(min(count, chances.numel()))
    found = zip(cells.tolist(), values.tolist(), strict=True)
    return [(*divmod(cell, chances.shape[1]), value) for cell, value in found if value > NEVER / 2]
