"""Cloze pairs: a phrase is cut out of a definition, and the words around it must find it.

Many words that will be asked about are in no headword, but are used in other entries.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import cycle, islice

from experts.lexicon import Lexicon
from experts.text.normalisation import words
from moe.mixture.documents import Document
from moe.training.pairs import Pair

_WINDOW = 8  # words on each side
_SHORTEST_WORD, _SHORTEST_SENTENCE = 4, 6
_COMMON = 0.1  # a word that is in a greater share of the entries is no part of a term

Use = tuple[int, tuple[str, ...], int]  # concept, sentence, first word


def cloze_pairs(
    documents: Sequence[Document], lexicon: Lexicon, count: int, seed: int
) -> list[Pair]:
    """`count` pairs, or none if no phrase qualifies. Rare phrases get more than their share."""
    uses = _phrases(documents, lexicon) if count else {}
    generator = random.Random(seed)
    drawn = [phrase for phrase, found in uses.items() for _ in range(round(len(found) ** 0.5))]
    generator.shuffle(drawn)
    pairs = []
    for phrase in islice(cycle(drawn), count):
        concept, said, start = generator.choice(uses[phrase])
        end = start + len(phrase)
        around = said[max(0, start - _WINDOW) : start] + said[end : end + _WINDOW]
        query = f"{documents[concept].names[0]} – {' '.join(around)}"
        pairs.append(Pair(query, " ".join(phrase), concept))
    return pairs


def _phrases(documents: Sequence[Document], lexicon: Lexicon) -> dict[tuple[str, ...], list[Use]]:
    """Content words and pairs of them that recur, in their dictionary form."""
    entries = Counter(lemma for d in documents for lemma in set(lexicon.lemmas(d.text)))
    content = {
        lemma
        for lemma, count in entries.items()
        if len(lemma) >= _SHORTEST_WORD and lemma.isalpha() and count <= _COMMON * len(documents)
    }
    uses: dict[tuple[str, ...], list[Use]] = defaultdict(list)
    for concept, document in enumerate(documents):
        for sentence in (sentence for sense in document.senses for sentence in sense):
            said, lemmas = words(sentence), lexicon.lemmas(sentence)
            for start in range(len(said) if len(said) >= _SHORTEST_SENTENCE else 0):
                for end in range(start + 1, min(start + 2, len(said)) + 1):
                    if content.issuperset(lemmas[start:end]):
                        uses[tuple(lemmas[start:end])].append((concept, said, start))
    return {phrase: found for phrase, found in uses.items() if len(found) > 1}
