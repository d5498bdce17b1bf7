"""Parts of speech: as a glossary states them, or as a Ukrainian name shows them."""

from functools import lru_cache

from experts.text.lemmas import ukrainian_morphology
from experts.text.normalisation import words
from moe.glossary.columns import items
from moe.glossary.concept import Concept

PARTS = {
    "noun": "noun n іменник ім імен",
    "adjective": "adjective adj прикметник прикм",
    "verb": "verb v дієслово дієсл",
    "adverb": "adverb adv прислівник присл",
}
PART_NAMES = {name: part for part, names in PARTS.items() for name in names.split()}

_TAGS = {"NOUN": "noun", "ADJF": "adjective", "VERB": "verb", "ADVB": "adverb"}


def part_named(name: str) -> str | None:
    return PART_NAMES.get("".join(words(name)[:1]))


def stated_parts(concept: Concept) -> set[str]:
    notes = [*items(concept.cell("pos")), *(own for s in concept.senses for own in s.grammar)]
    return {*filter(None, map(part_named, notes))}


def ukrainian_parts(name: str) -> set[str]:
    """A phrase is a verb if it starts with one, and otherwise a noun."""
    first, *others = words(name) or [""]
    found = {*_of_word(first)}
    return found if not others or found == {"verb"} else {"noun"}


@lru_cache(1 << 16)
def _of_word(word: str) -> tuple[str, ...]:
    """An unknown term is a noun, unless it ends as an adjective or a verb does."""
    cited = [p for p in ukrainian_morphology().parse(word) if p.is_known and p.normal_form == word]
    if cited:
        return tuple(_TAGS.get(parse.tag.POS, "") for parse in cited)
    return ("adjective" if word.endswith("ий") else "verb" if word.endswith("вати") else "noun",)
