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
    language: str = "en"  # of the reasons

    def say(self, english: str, ukrainian: str) -> str:
        return ukrainian if self.language == "uk" else english


def _left_out(own: Candidate, english: str, ukrainian: str) -> Mark:
    return Mark(None, None, own.say(english, ukrainian))


def _count(number: float, thing: str) -> str:
    return f"{number:g} {thing}{'s' * (number != 1)}"


def _lacking(own: Candidate) -> Mark:
    if own.defining is None:
        return _left_out(own, "needs a definition", "потрібне означення")
    return _left_out(own, "needs an expert that has vectors", "потрібен експерт із векторами")


def exactness(own: Candidate) -> Mark:
    if own.cosine is None:
        return _lacking(own)
    reason = own.say("its cosine with the definition is", "косинус з означенням:")
    return Mark(own.cosine, min(1, max(0, own.cosine)), f"{reason} {own.cosine:.2f}")


def essentiality(own: Candidate) -> Mark:
    """A wide lead is a merit only if it is this definition's."""
    if own.cosine is None:
        return _lacking(own)
    if not own.rivals:
        return _left_out(own, "needs other definitions in the glossary", "потрібні інші означення")
    degrees = [max(_LEAST_COSINE, c) for c in (own.cosine, *(c for c, _ in own.rivals))]
    first, second = sorted(degrees, reverse=True)[:2]
    rival = f"«{own.rivals[0][1]}»"
    if degrees[0] == first:
        reason = own.say("suits it best; next comes", "найкраще пасує до цього означення; далі –")
        return Mark(first / second, 1 - second / first / 2, f"{reason} {rival}")
    reason = own.say(f"suits the definition of {rival} better", f"краще пасує до поняття {rival}")
    return Mark(first / second, degrees[0] / first / 2, reason)


def plainness(own: Candidate) -> Mark:
    if own.defining is None:
        return _lacking(own)
    morphemes = [morpheme for split in own.morphemes for morpheme in split]
    shared = [morpheme for morpheme in morphemes if morpheme in own.defining]
    share = len(shared) / max(1, len(morphemes))
    reason = own.say(
        f"the definition has {len(shared)} of its {_count(len(morphemes), 'morpheme')}",
        f"спільних з означенням морфем – {len(shared)} із {len(morphemes)}",
    )
    return Mark(share, share, reason + f": {', '.join(shared)}" * bool(shared))


def derivativity(own: Candidate) -> Mark:
    """Two conditions for each word: no closed ending, and a stem that takes more morphemes."""
    met, against, derived = [], [], []
    for word in filter(_CYRILLIC_WORD.fullmatch, words(own.term)):
        if word in _CONJUNCTIONS:
            continue
        lemma = own.usage.lexicon.lemmatiser(word)
        closed = next((form for form in (word, lemma) if form.endswith(_CLOSED_ENDINGS)), None)
        derivative = own.usage.derivative(lemma, _INFLECTION.sub("", lemma))
        met.append((not closed) + bool(derivative))
        if closed:
            against.append(f"{closed} {own.say('ends in', 'закінчується на')} -{closed[-3:]}")
        if derivative:
            derived.append(derivative)
        else:
            lacks = own.say("no word is known to add to the stem of", "не знайдено похідних від")
            against.append(f"{lacks} {lemma}")
    value, takes = fmean(met or [0]), own.say("takes more, as in", "є похідні:")
    return Mark(value, value / 2, "; ".join(against) or f"{takes} {', '.join(derived)}")


def good_sound(own: Candidate) -> Mark:
    cyrillic = filter(_CYRILLIC_WORD.fullmatch, words(own.term))
    found = [own.say(*fault) for word in cyrillic for fault in faults(word)]
    reason = own.say("has ", "") + "; ".join(dict.fromkeys(found))
    sound = own.say("breaks no rule of sound", "не порушує правил милозвучності")
    return Mark(len(found), 1 / (1 + len(found)), reason if found else sound)


def systemness(own: Candidate) -> Mark:
    count = len(family := own.usage.family(own.term, own.own))
    reason = own.say(
        f"shares its form with {_count(count, 'other term')}", f"споріднених термінів – {count}"
    )
    reason += f": {', '.join(family[:_SHOWN])}" * bool(family) + ", …" * (count > _SHOWN)
    return Mark(count, count / (count + _HALF_SCORE_AT), reason)


def organicity(own: Candidate) -> Mark:
    count = max(1, sum(map(len, own.combined)))
    reason = own.say(_count(count, "longest subword"), f"найдовших складників – {count}")
    return Mark(1 / count, 1 / count, f"{reason}: {' '.join(map('·'.join, own.combined))}")


def compatibility(own: Candidate) -> Mark:
    usage, term = own.usage, own.term
    valence: float = usage.valence(term)
    reason = own.say(
        f"combines with {_count(valence, 'word')} in the glossary's terms",
        f"слів, з якими сполучається у глосарії, – {valence}",
    )
    if not (valence or usage.owners(term)) and (analogues := usage.analogues(term)):
        valence, listed = round(fmean(map(usage.valence, analogues)), 1), ", ".join(analogues)
        reason = own.say(
            f"new; its analogues ({listed}) combine with {_count(valence, 'word')}",
            f"новий; слів, з якими сполучаються аналоги ({listed}), – {valence:g}",
        )
    return Mark(valence, valence / (valence + _HALF_SCORE_AT), reason)


def unambiguity(own: Candidate) -> Mark:
    owners = (own.usage.concepts[i] for i in own.usage.owners(own.term))
    if not (count := sum(max(1, len(concept.definitions)) for concept in owners)):
        return Mark(1, 1, own.say("has no other meaning", "інших значень немає"))
    reason = own.say(
        f"has {_count(count, 'meaning')} in the glossary", f"значень у глосарії – {count}"
    )
    return Mark(1 / count, 1 / count, reason)


def nominativity(own: Candidate) -> Mark:
    said = words(own.term)
    found = [f"{own.say('the conjunction', 'сполучник')} {w}" for w in said if w in _CONJUNCTIONS]
    found += [f"{own.say('the verb', 'дієслово')} {word}" for word in said if _is_infinitive(word)]
    value, none = (
        1 / (1 + len(found)),
        own.say("no conjunction or verb", "без сполучників і дієслів"),
    )
    return Mark(value, value, own.say("has ", "") + (", ".join(found) or none))


def brevity(own: Candidate) -> Mark:
    count = len(normalise(own.term))
    reason = own.say(_count(count, "symbol"), f"знаків – {count}")
    return Mark(1 / count, min(1, _BRIEF / count), reason)


def _is_infinitive(word: str) -> bool:
    """Кванти and дефекти end as verbs do, and are nouns."""
    if not word.endswith(_VERB_ENDINGS):
        return False
    parses = ukrainian_morphology().parse(word)
    return any(parse.tag.POS == "VERB" for parse in (parses if parses[0].is_known else parses[:1]))


def _ukrainian_only(criterion: Callable[[Candidate], Mark]) -> Callable[[Candidate], Mark]:
    reason = "applies to Ukrainian only", "лише для української мови"
    return lambda own: criterion(own) if own.ukrainian else _left_out(own, *reason)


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
