"""Queries for the router, made from the glossary and kept from the experts.

Experts memorise their training pairs, so a router fitted on those would overrate them.
"""

import hashlib
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from experts.lexicon import Lexicon
from experts.text.normalisation import words
from moe.mixture.documents import Document
from router.config import RouterConfig

_NEW_WORDS = (4, 10)  # fewest and most held-out words in a description
_OLD_WORDS = (1, 4)  # and of the first sentence; this is about as hard as users' queries are
_FEWEST = 40  # descriptions that are made up, unless that takes over a third of the concepts
_LABELLED_SHARE = 1 / 3


@dataclass(frozen=True)
class Query:
    text: str
    concept: int
    # Held-out text of the glossary, a garbled name, or a user's own description.
    kind: Literal["made", "typed", "labelled"] = "made"
    echoed: bool = False  # a synonym has the same definition, so the text is still indexed


class Asked(NamedTuple):
    text: str
    right: list[int]


@dataclass(frozen=True)
class Holdout:
    queries: list[Query]
    documents: list[Document]  # without the held-out text

    @property
    def descriptions(self) -> list[Asked]:
        return [Asked(own.text, [own.concept]) for own in self.queries if own.kind != "typed"]


def hold_out(
    documents: Sequence[Document], lexicon: Lexicon, config: RouterConfig, seed: int
) -> Holdout:
    """Take some text out of some concepts, and make descriptions of it.

    A real description avoids the term, shares a few words with the definition and says the rest
    anew. So each query is a short run of the first sentence, followed by held-out words.
    """
    generator = random.Random(seed)
    remaining, queries = list(documents), []
    splits = {
        i: split for i, d in enumerate(documents) if d.senses and (split := _split(d.senses[0]))
    }
    fewest = min(_FEWEST, len(splits) // 3)
    count = min(config.most_held_out, max(fewest, round(config.held_out * len(splits))))
    # Half a first sentence is a worse query and a greater loss than a whole later one.
    order = sorted(splits, key=lambda i: (not splits[i][2], _lot(documents[i].names[0], seed)))
    uses = Counter(tuple(sense) for document in documents for sense in document.senses)
    for i in order[:count]:
        document, (kept, taken, _) = documents[i], splits[i]
        remaining[i] = replace(document, senses=[kept, *document.senses[1:]])
        own = set(lexicon.lemmas(document.names[0]))
        old, new = (
            [word for word in words(text) if lexicon.lemmatiser(word) not in own]
            for text in (kept[0], taken)
        )
        said = _run(old, generator.randint(*_OLD_WORDS), generator)
        said += _run(new, _NEW_WORDS[1], generator)
        if said:
            queries.append(Query(" ".join(said), i, echoed=uses[tuple(document.senses[0])] > 1))
    for i in generator.sample(range(len(documents)), count // 2):
        queries.append(Query(garble(generator.choice(documents[i].names), generator), i, "typed"))

    # A wording that names two concepts is held out from both or from neither.
    labelled = {text: None for document in documents for text in document.descriptions}
    count = min(config.most_held_out, int(_LABELLED_SHARE * len(labelled)))
    held = set(sorted(labelled, key=lambda text: _lot(text, seed))[:count])
    for i, document in enumerate(documents):
        if found := [text for text in document.descriptions if text in held]:
            queries += [Query(text, i, "labelled") for text in found]
            left = tuple(text for text in document.descriptions if text not in held)
            remaining[i] = replace(remaining[i], descriptions=left)
    return Holdout(queries, remaining)


def _lot(text: str, seed: int) -> bytes:
    """A draw that other entries do not change, so an edited glossary holds out the same text."""
    return hashlib.sha256(f"{seed} {text}".encode()).digest()


def _split(sense: list[str]) -> tuple[list[str], str, bool] | None:
    """What stays, what is held out, and whether that is a sentence or only the end of one."""
    if len(sense) > 1 and len(words(sense[1])) >= _NEW_WORDS[0]:
        return [sense[0], *sense[2:]], sense[1], True
    first = words(sense[0])
    if len(first) < 2 * _NEW_WORDS[0]:
        return None
    cut = max(len(first) // 2, len(first) - _NEW_WORDS[1])
    return [" ".join(first[:cut]), *sense[1:]], " ".join(first[cut:]), False


def _run(said: list[str], length: int, generator: random.Random) -> list[str]:
    start = generator.randint(0, max(0, len(said) - length))
    return said[start : start + length]


def garble(name: str, generator: random.Random) -> str:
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
