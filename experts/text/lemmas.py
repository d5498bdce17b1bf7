"""Dictionary forms of words: pymorphy3 for Ukrainian, simplemma for some fifty other languages."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any

Analyser = Callable[[str], Sequence[str]]

_LANGUAGE_SAMPLE = 400  # texts


def detect_language(texts: Sequence[str]) -> str:
    """The ISO 639 code of the language that most of the text is in."""
    import py3langid

    step = max(1, len(texts) // _LANGUAGE_SAMPLE)
    return str(py3langid.classify(" ".join(text[:200] for text in texts[::step]))[0])


class Lemmatiser:
    """Remembers the lemmas of a glossary's words, and analyses the others on demand."""

    def __init__(self, language: str, known: Mapping[str, str]) -> None:
        self.language = language
        self.known = dict(known)
        self._lemmas = set(known.values())
        self._guess = lru_cache(maxsize=1 << 16)(self._guess_uncached)

    @classmethod
    def learn(cls, language: str, counts: Mapping[str, int]) -> Lemmatiser:
        """Of an ambiguous word's lemmas, take the one that the glossary's other words support."""
        _, analyse = _analyser(language)
        candidates = {word: analyse(word) for word in counts}
        support: Counter[str] = Counter()
        for lemmas in candidates.values():
            support.update(lemmas)
        return cls(
            language,
            {word: max(found, key=support.__getitem__) for word, found in candidates.items()},
        )

    def __call__(self, word: str) -> str:
        return self.known.get(word) or self._guess(word)

    @property
    def method(self) -> str:
        return self._analyser[0]

    @cached_property
    def _analyser(self) -> tuple[str, Analyser]:
        return _analyser(self.language)

    def _guess_uncached(self, word: str) -> str:
        return max(self._analyser[1](word), key=self._lemmas.__contains__)


@cache
def ukrainian_morphology() -> Any:
    from pymorphy3 import MorphAnalyzer

    return MorphAnalyzer(lang="uk")


def _analyser(language: str) -> tuple[str, Analyser]:
    if language == "uk":
        morphology = ukrainian_morphology()
        # Spelling norms differ on ґ, so ґратка and гратка share a lemma.
        return "pymorphy3", lambda word: [
            lemma.replace("ґ", "г") for lemma in morphology.normal_forms(word) or [word]
        ]
    from simplemma import lemmatize
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if language in SUPPORTED_LANGUAGES:
        return "simplemma", lambda word: [lemmatize(word, language).lower()]
    return "word forms (no lemmatiser for this language)", lambda word: [word]
