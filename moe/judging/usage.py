"""How a glossary's names use words: which terms contain, combine with or resemble another."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from itertools import combinations, takewhile

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Prefix

from experts.lexicon import Lexicon
from experts.segmentation.splitter import cuts_of
from moe.glossary.concept import Concept
from moe.glossary.names import spelled, unordered

_SHORTEST_ROOT, _SHORTEST_AFFIX = 4, 3  # letters that two words must share
_MOST_WORDS = 6  # of a term whose parts are looked for
_CACHED = 1 << 14


class Usage:
    """Names are known by their places in `names`, and compared by their lemmas."""

    def __init__(self, concepts: Sequence[Concept], lexicon: Lexicon) -> None:
        self.concepts, self.lexicon = concepts, lexicon
        self.names = [name for concept in concepts for name in concept.names]
        self._owners = [i for i, concept in enumerate(concepts) for _ in concept.names]
        self._lemmas = [frozenset(lexicon.lemmas(name)) for name in self.names]
        self._made_of: dict[frozenset[str], list[int]] = defaultdict(list)
        self._with: dict[str, set[int]] = defaultdict(set)
        for place, lemmas in enumerate(self._lemmas):
            self._made_of[lemmas].append(place)
            for lemma in lemmas:
                self._with[lemma].add(place)
        self._beginnings = sorted(self._with)
        self._ends = sorted(lemma[::-1] for lemma in self._with)
        self._cuts = lru_cache(_CACHED)(self._find_cuts)

    def owners(self, term: str) -> list[int]:
        """The concepts that have it as a name, in any order of words."""
        return list(dict.fromkeys(self._owners[place] for place in self._places(term)))

    def as_written(self, term: str) -> str:
        """A term in use, as the glossary spells it."""
        return self.names[self._places(term)[0]]

    def family(self, term: str, own: Collection[int]) -> list[str]:
        """A name of each other concept that contains the term, or is contained in it.

        So does a word that ends in another: ультрамікроскоп and мікроскоп.
        """
        lemmas = frozenset(self.lexicon.lemmas(term))
        places = set(self._containing(lemmas))
        for size in range(1, len(lemmas) if len(lemmas) <= _MOST_WORDS else 0):
            for part in combinations(lemmas, size):
                places.update(self._made_of.get(frozenset(part), ()))
        for lemma in lemmas if len(lemmas) == 1 else ():
            for word in (*self._tails(lemma), *self._compounds(lemma)):
                places.update(self._made_of.get(frozenset([word]), ()))
        same = {*own, *self.owners(term)}
        named = {self._owners[place]: self.names[place] for place in sorted(places, reverse=True)}
        return sorted((name for owner, name in named.items() if owner not in same), key=len)

    def valence(self, term: str) -> int:
        """How many different words the glossary's names put beside it."""
        lemmas = frozenset(self.lexicon.lemmas(term))
        return len(lemmas.union(*(self._lemmas[p] for p in self._containing(lemmas))) - lemmas)

    def analogues(self, term: str) -> list[str]:
        """For each word, the nearest other name that has it, or else that ends or begins alike."""
        lemmas, found = self.lexicon.lemmas(term), dict[str, None]()
        same, key = set(self._places(term)), unordered(spelled(term))
        for lemma in lemmas[:_MOST_WORDS]:
            pools = [self._with.get(lemma, set()) - same]
            if not pools[0]:
                ends = (word[::-1] for word in _most_alike(self._ends, lemma[::-1]))
                groups = ends, _most_alike(self._beginnings, lemma)
                pools = [set[int]().union(*map(self._with.__getitem__, own)) for own in groups]
            for pool in map(sorted, filter(None, pools)):
                as_long = [place for place in pool if len(self._lemmas[place]) == len(lemmas)]
                names = [self.names[place] for place in as_long or pool]
                found[process.extract(key, names, scorer=fuzz.token_sort_ratio)[0][0]] = None
        return list(found)

    def derivative(self, lemma: str, stem: str) -> str | None:
        """A word of the glossary that adds to the stem, or to a part of it that could be a word."""
        for start in (0, *self._cuts(lemma)):
            if len(base := stem[start:]) >= (_SHORTEST_ROOT if start else _SHORTEST_AFFIX):
                for word in _beginning_with(self._vocabulary, base):
                    if len(word) > len(base) + 2 and word != lemma[start:]:
                        return word
        return None

    @cached_property
    def _vocabulary(self) -> list[str]:
        return sorted({*self.lexicon.lemmatiser.known.values(), *self._with})

    def _places(self, term: str) -> list[int]:
        key, lemmas = unordered(spelled(term)), frozenset(self.lexicon.lemmas(term))
        places = self._made_of.get(lemmas, ())
        return [place for place in places if unordered(spelled(self.names[place])) == key]

    def _containing(self, lemmas: frozenset[str]) -> set[int]:
        having = sorted((self._with.get(lemma, set()) for lemma in lemmas), key=len)
        return set.intersection(*having) if having else set()

    def _find_cuts(self, word: str) -> list[int]:
        return cuts_of(self.lexicon.nearest("individual").split([word])[0])

    def _tails(self, word: str) -> list[str]:
        return [word[cut:] for cut in self._cuts(word) if len(word) - cut >= _SHORTEST_ROOT]

    def _compounds(self, word: str) -> list[str]:
        longer = [other[::-1] for other in _beginning_with(self._ends, word[::-1])]
        longer = longer if len(word) >= _SHORTEST_ROOT else []
        splits = zip(longer, self.lexicon.nearest("individual").split(longer), strict=True)
        return [other for other, split in splits if len(other) - len(word) in cuts_of(split)]


def _beginning_with(words: list[str], start: str) -> list[str]:
    after = (words[i] for i in range(bisect_left(words, start), len(words)))
    return list(takewhile(lambda word: word.startswith(start), after))


def _most_alike(words: list[str], word: str) -> list[str]:
    """Of sorted words, the others that share the longest beginning with it."""
    at = bisect_left(words, word)
    near = (other for other in words[max(0, at - 1) : at + 2] if other != word)
    shared = word[: max((Prefix.similarity(word, other) for other in near), default=0)]
    found = _beginning_with(words, shared) if len(shared) >= _SHORTEST_AFFIX else []
    return [other for other in found if other != word]
