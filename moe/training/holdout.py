"""Queries for the router, made from the glossary and kept from the experts.

Experts memorise their training pairs, so a router fitted on those would overrate them.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from experts.lexicon import Lexicon
from experts.text.normalisation import words
from moe.mixture.documents import Document
from router.config import RouterConfig

_SHORTEST, _LONGEST = 3, 16  # words in a description
_FEWEST_CONCEPTS = 20  # a smaller glossary cannot spare a sentence
KEPT = (0.2, 0.8)


@dataclass(frozen=True)
class Query:
    text: str
    concept: int
    typed: bool = False  # a garbled name, and not a description


@dataclass(frozen=True)
class Holdout:
    queries: list[Query]
    training: list[Document]  # for the experts: without the held-out sentences
    searched: list[Document]  # for the router: with only part of their wording


def hold_out(
    documents: Sequence[Document], lexicon: Lexicon, config: RouterConfig, seed: int
) -> Holdout:
    """Take the first sentence of some concepts as their description.

    A real description shares some words with the definition, but not all. So the entry that the
    router searches keeps a random part of that sentence's words, and loses the others throughout.
    """
    generator = random.Random(seed)
    training, searched, queries = list(documents), list(documents), []
    usable = [
        i for i, d in enumerate(documents) if d.senses and len(words(d.senses[0][0])) >= _SHORTEST
    ]
    count = min(config.most_held_out, round(config.held_out * len(documents)))
    for i in generator.sample(
        usable, min(count, len(usable) // 2) if len(usable) >= _FEWEST_CONCEPTS else 0
    ):
        document = documents[i]
        (first, *rest), *others = document.senses
        description = _opening(first)
        share = generator.uniform(*KEPT)
        lost = {w for w in dict.fromkeys(lexicon.lemmas(description)) if generator.random() > share}
        reworded = [[_without(s, lost, lexicon) for s in sense] for sense in document.senses]
        training[i] = replace(document, senses=[sense for sense in (rest, *others) if sense])
        searched[i] = replace(document, senses=reworded)
        queries.append(Query(description, i))
    for i in generator.sample(range(len(documents)), count // 2):
        queries.append(Query(_garble(generator.choice(documents[i].names), generator), i, True))
    return Holdout(queries, training, searched)


def _opening(sentence: str) -> str:
    return " ".join(sentence.split()[:_LONGEST])


def _without(sentence: str, lost: set[str], lexicon: Lexicon) -> str:
    kept = (word for word in words(sentence) if lexicon.lemmatiser(word) not in lost)
    return " ".join(kept)


def _garble(name: str, generator: random.Random) -> str:
    """A name as it might be half remembered: reordered, with slips and clipped endings."""
    parts = list(words(name)) or [name]
    generator.shuffle(parts)
    for i, part in enumerate(parts):
        if len(part) > 4 and generator.random() < 0.7:
            at = generator.randrange(1, len(part))
            slips = (
                part[:at] + generator.choice(part) + part[at + 1 :],
                part[:at] + part[at + 1 :],
            )
            parts[i] = generator.choice([*slips, part[:-2]])
    return " ".join(parts)
