"""From a definition to the generator's terms, with new words put in their places."""

from itertools import islice, product
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import logsumexp

from moe.coining.beams import new_words, phrases
from moe.coining.evidence import highest
from moe.coining.generator import Generator
from moe.coining.grammar import Lexeme, Part
from moe.coining.shortlist import FIRST_WORD, Shortlist
from moe.coining.speller import role

_SHORTLISTED, _PHRASES, _SPELLINGS, _KEPT_SPELLINGS = 500, 64, 64, 8
# Beam search favours short words, and knows nothing of the language beyond the glossary.
_PER_LETTER, _PER_STRANGE_NGRAM, _REAL_WORD = 0.3, -0.7, 2.0
_NEW_WORD = -3.0  # the log of how often the word that a term needs is among those that are kept


class Draft(NamedTuple):
    term: str
    parts: tuple[Part, ...]
    chance: float  # its log
    copied: bool  # whether the definition has all of its words


@torch.inference_mode()
def drafts(generator: Generator, definition: str, count: int) -> list[Draft]:
    """The likeliest first. Of terms that differ only in number or order, the likeliest stays."""
    shortlist = generator.shortlister(definition, lambda promise: highest(promise, _SHORTLISTED))
    spelt: dict[int, list[tuple[Lexeme, float]]] = {}

    def fillers(place: int, head: bool) -> list[tuple[Lexeme, float]]:
        lexeme = shortlist.lexemes[place]
        if place >= FIRST_WORD:
            return [(lexeme, 0.0)]
        if (wanted := role(lexeme.kind, head)) not in spelt:
            spelt[wanted] = _new_words(generator, shortlist, wanted)
        return spelt[wanted]

    found = []
    for chosen, plural, chance in phrases(generator, shortlist, max(_PHRASES, count)):
        for filled in product(*(fillers(place, i == 0) for i, place in enumerate(chosen))):
            lexemes, chances = zip(*filled, strict=True)
            found.append((chance + sum(chances), tuple(map(Part, lexemes, plural, strict=True))))
    said = {lexeme for token in shortlist.tokens for lexeme in token.lexemes}
    best: dict[tuple[str, ...], Draft] = {}
    for chance, parts in sorted(found, reverse=True):
        key = tuple(sorted(part.lexeme.text for part in parts))
        if key in best:
            best[key] = best[key]._replace(chance=float(np.logaddexp(best[key].chance, chance)))
        elif len(best) < count and (term := generator.grammar.realise(parts)):
            best[key] = Draft(term, parts, chance, said.issuperset(part.lexeme for part in parts))
    return sorted(best.values(), key=lambda draft: -draft.chance)


def _new_words(generator: Generator, shortlist: Shortlist, role: int) -> list[tuple[Lexeme, float]]:
    """Words that neither the stock nor the definition has, and that look like the language's."""
    grammar, strangeness = generator.grammar, generator.shortlister.witness.strangeness
    scores = {
        word: chance
        + _PER_LETTER * len(word.text)
        + _PER_STRANGE_NGRAM * strangeness(word.text)
        + _REAL_WORD * grammar.is_word(word)
        for word, chance in new_words(generator, shortlist, role, _SPELLINGS).items()
        if generator.stock.number(word) is None and word not in shortlist.lexemes
    }
    ranked = sorted(scores, key=lambda word: -scores[word])
    kept = [*islice(filter(grammar.can_be_word, ranked), _KEPT_SPELLINGS)]
    total = logsumexp([scores[word] for word in kept]) if kept else 0
    return [(word, float(scores[word] - total + _NEW_WORD)) for word in kept]
