"""The eleven criteria of an apt term (Vakulenko and Slyusar 2024, section 2).

docs/terminology.md gives the reading of each, and how its raw value becomes a score.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from statistics import fmean

import regex

from experts.segmentation.splitter import Split
from experts.text.lemmas import ukrainian_morphology
from experts.text.normalisation import normalise, words
from moe.judging.sounds import faults
from moe.judging.usage import Usage

_CONJUNCTIONS = set(
    "і й та а але або чи що щоб як ніж бо коли якщо якби хоч хоча проте однак ні ані ніби наче "  # noqa: SIM905
    "немов мов тобто оскільки доки поки аби адже зате".split()
)
_VERB_ENDINGS, _CLOSED_ENDINGS = ("ти", "тися", "тись"), ("ння", "ття")
_INFLECTION = regex.compile("(?:ий|ій|[аяоеєиіїь])$")
_CYRILLIC_WORD = regex.compile(r"[\p{Cyrillic}']+")
_HALF_SCORE_AT = 2  # related terms, or words that a term combines with
_BRIEF = 5  # symbols; a term this short has the full score
_LEAST_COSINE = 0.01
_SHOWN = 3


@dataclass(frozen=True)
class Mark:
    """A criterion that does not apply has no value or score, and its reason says why."""

    value: float | None
    score: float | None
    reason: str


@dataclass(frozen=True)
class Candidate:
    """A term, and what is known of it beside one definition."""

    term: str
    ukrainian: bool
    morphemes: list[Split]  # of each word
    combined: list[Split]  # its longest subwords
    defining: Collection[str] | None  # the definition's morphemes; None if there is no definition
    cosine: float | None  # with the definition
    rivals: list[tuple[float, str]]  # with other concepts' definitions, the highest first
    own: Collection[int]  # the glossary's concepts that the definition is of
    usage: Usage


def _left_out(reason: str) -> Mark:
    return Mark(None, None, reason)


def _count(number: float, thing: str) -> str:
    return f"{number:g} {thing}{'s' * (number != 1)}"


def _no_cosine(candidate: Candidate) -> Mark:
    lacking = "a definition" if candidate.defining is None else "an expert that has vectors"
    return _left_out(f"needs {lacking}")


def exactness(candidate: Candidate) -> Mark:
    if (cosine := candidate.cosine) is None:
        return _no_cosine(candidate)
    return Mark(cosine, min(1, max(0, cosine)), f"its cosine with the definition is {cosine:.2f}")


def essentiality(candidate: Candidate) -> Mark:
    """A wide lead is a merit only if it is this definition's."""
    if candidate.cosine is None:
        return _no_cosine(candidate)
    if not candidate.rivals:
        return _left_out("needs other definitions in the glossary")
    degrees = [max(_LEAST_COSINE, c) for c in (candidate.cosine, *(c for c, _ in candidate.rivals))]
    first, second = sorted(degrees, reverse=True)[:2]
    own, rival = degrees[0], candidate.rivals[0][1]
    if own == first:
        return Mark(own / second, 1 - second / own / 2, f"suits it best; next comes «{rival}»")
    return Mark(first / second, own / first / 2, f"suits the definition of «{rival}» better")


def plainness(candidate: Candidate) -> Mark:
    if candidate.defining is None:
        return _left_out("needs a definition")
    morphemes = [morpheme for split in candidate.morphemes for morpheme in split]
    shared = [morpheme for morpheme in morphemes if morpheme in candidate.defining]
    share = len(shared) / max(1, len(morphemes))
    reason = f"the definition has {len(shared)} of its {_count(len(morphemes), 'morpheme')}"
    return Mark(share, share, reason + f": {', '.join(shared)}" * bool(shared))


def derivativity(candidate: Candidate) -> Mark:
    """Two conditions for each word: no closed ending, and a stem that takes more morphemes."""
    usage, met, against, derived = candidate.usage, [], [], []
    for word in filter(_CYRILLIC_WORD.fullmatch, words(candidate.term)):
        if word in _CONJUNCTIONS:
            continue
        lemma = usage.lexicon.lemmatiser(word)
        closed = next((own for own in (word, lemma) if own.endswith(_CLOSED_ENDINGS)), None)
        derivative = usage.derivative(lemma, _INFLECTION.sub("", lemma))
        met.append((not closed) + bool(derivative))
        against += [f"{closed} ends in -{closed[-3:]}"] if closed else []
        against += [] if derivative else [f"no word is known to add to the stem of {lemma}"]
        derived += [derivative] if derivative else []
    value = fmean(met or [0])
    return Mark(value, value / 2, "; ".join(against) or f"takes more, as in {', '.join(derived)}")


def good_sound(candidate: Candidate) -> Mark:
    cyrillic = filter(_CYRILLIC_WORD.fullmatch, words(candidate.term))
    found = [fault for word in cyrillic for fault in faults(word)]
    reason = f"has {'; '.join(dict.fromkeys(found))}" if found else "breaks no rule of sound"
    return Mark(len(found), 1 / (1 + len(found)), reason)


def systemness(candidate: Candidate) -> Mark:
    family = candidate.usage.family(candidate.term, candidate.own)
    reason = f"shares its form with {_count(len(family), 'other term')}"
    reason += f": {', '.join(family[:_SHOWN])}" * bool(family) + ", …" * (len(family) > _SHOWN)
    return Mark(len(family), len(family) / (len(family) + _HALF_SCORE_AT), reason)


def organicity(candidate: Candidate) -> Mark:
    count = max(1, sum(map(len, candidate.combined)))
    shown = " ".join(map("·".join, candidate.combined))
    return Mark(1 / count, 1 / count, f"{_count(count, 'longest subword')}: {shown}")


def compatibility(candidate: Candidate) -> Mark:
    usage, term = candidate.usage, candidate.term
    valence: float = usage.valence(term)
    reason = f"combines with {_count(valence, 'word')} in the glossary's terms"
    if not (valence or usage.owners(term)) and (analogues := usage.analogues(term)):
        valence = round(fmean(map(usage.valence, analogues)), 1)
        reason = (
            f"new; its analogues ({', '.join(analogues)}) combine with {_count(valence, 'word')}"
        )
    return Mark(valence, valence / (valence + _HALF_SCORE_AT), reason)


def unambiguity(candidate: Candidate) -> Mark:
    usage = candidate.usage
    owners = usage.owners(candidate.term)
    count = sum(max(1, len(usage.concepts[i].definitions)) for i in owners)
    reason = f"has {_count(count, 'meaning')} in the glossary" if count else "has no other meaning"
    return Mark(1 / max(1, count), 1 / max(1, count), reason)


def nominativity(candidate: Candidate) -> Mark:
    said = words(candidate.term)
    found = [f"the conjunction {word}" for word in said if word in _CONJUNCTIONS]
    found += [f"the verb {word}" for word in said if _is_infinitive(word)]
    value = 1 / (1 + len(found))
    return Mark(value, value, f"has {', '.join(found) or 'no conjunction or verb'}")


def brevity(candidate: Candidate) -> Mark:
    count = len(normalise(candidate.term))
    return Mark(1 / count, min(1, _BRIEF / count), _count(count, "symbol"))


def _is_infinitive(word: str) -> bool:
    """Кванти and дефекти end as verbs do, and are nouns."""
    if not word.endswith(_VERB_ENDINGS):
        return False
    parses = ukrainian_morphology().parse(word)
    return any(parse.tag.POS == "VERB" for parse in (parses if parses[0].is_known else parses[:1]))


def _ukrainian_only(criterion: Callable[[Candidate], Mark]) -> Callable[[Candidate], Mark]:
    return lambda own: criterion(own) if own.ukrainian else _left_out("applies to Ukrainian only")


CRITERIA: dict[str, Callable[[Candidate], Mark]] = {
    "exactness": exactness,
    "essentiality": essentiality,
    "plainness": plainness,
    "derivativity": _ukrainian_only(derivativity),
    "good_sound": _ukrainian_only(good_sound),
    "systemness": systemness,
    "organicity": organicity,
    "compatibility": compatibility,
    "unambiguity": unambiguity,
    "nominativity": _ukrainian_only(nominativity),
    "brevity": brevity,
}
