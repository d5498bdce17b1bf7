"""A dictionary header: `нефелометр 2, -а [каламутномір] опт. (у метеорології)`."""

import regex
from rapidfuzz.fuzz import ratio

from experts.text.normalisation import normalise, words
from moe.glossary.concept import Sense

_SYNONYMS = regex.compile(r"(?<!\p{Latin})\[([^\[\]]*)\]")
_BRACED = regex.compile(r"\{([^{}]*)\}")
_BRACKETS = r"(?P<group>\((?P<inside>(?:[^()]++|(?&group))*+)\))"
# Brackets that stand apart from the word before them, and do not add a second author.
_ASIDE = regex.compile(r"(?<=\s)(?!\(\s*[–—-])" + _BRACKETS + r"(?![\w-])")
_OPTIONAL = regex.compile(r"\((\s*[–—-][^()]*|[\p{Ll}\s'’ʼ-]+)\)")
_COMMA = regex.compile(r",(?![^()]*\))(?!\d)")
_GRAMMAR = regex.compile(
    r"(?i)(?<!\S)(?:(?:род|ор)\.\s*[\w'’ʼ-]+|мн\.|одн\.|невідм\.)|(?:(?<=,)|(?<=,\s))-[\w'’ʼ]+"
)
# An abbreviation with a full stop is a label by its form; the rest are known by name.
_LABEL = regex.compile(
    r"(?i)(?<=[\s,])(?:(?:яд|стат|мол)\. ?фіз\.?|тв\. ?т\.|фіз\. ?хім\.?|обч\. ?\w+\."
    r"|\p{Cyrillic}{2,9}\.|ктп|фтт|тлв|метео|фото|авто)(?=[\s,]*$)"
)
_SENSE = regex.compile(r"(?:(?<=\p{Cyrillic}{3})(\d)(?: (\d))?|(?<=\S) (\d(?:-\d|(?:, \d)+)?))\s*$")
_MOST_OPTIONAL_PARTS = 3


def is_annotated(header: str) -> bool:
    """Whether a header has synonyms, grammar notes or a label, as only a dictionary's would."""
    label = _LABEL.search(header)
    return " [" in header or bool(_GRAMMAR.search(header) or (label and "." in label[0]))


def parse_header(header: str) -> tuple[tuple[str, ...], Sense]:
    """The names that a header gives, headword first, and its notes."""
    synonyms = [part for found in _SYNONYMS.findall(header) for part in _COMMA.split(found)]
    scopes = _BRACED.findall(header)
    rest = _BRACED.sub(" ", _SYNONYMS.sub(" ¦ ", header))
    rest, asides = _take_asides(rest)
    grammar = _GRAMMAR.findall(rest)
    rest = _GRAMMAR.sub(" ", rest.replace("¦", " "))
    labels: list[str] = []
    while found := _LABEL.search(rest):
        labels.insert(0, found[0])
        rest = rest[: found.start()]

    term, *notes = (" ".join(part.split()) for part in _COMMA.split(rest))
    symbols, number = [], ""
    for note in filter(None, notes):
        if note.isdigit():
            number = note
        elif _is_symbol(note):
            symbols.append(note)
        elif grammar:  # `інжектор, -а частинок`: the term ends at its grammar note
            scopes.append(note)
        else:
            term += ", " + note
    term, own_number = split_sense(term)

    names = spellings(term)
    for aside in asides:
        if _is_variant(aside, term):
            names += spellings(split_sense(aside)[0])
        else:
            scopes.append(aside)
    for synonym in synonyms:
        if synonym.strip() and not synonym.strip().startswith("-"):
            names += parse_header(synonym.strip())[0]
    # A one-letter symbol would capture queries that merely hold that letter.
    names += [symbol for symbol in symbols if len(symbol) > 1]
    sense = Sense(
        number=own_number or number,
        scope="; ".join(scopes),
        labels=tuple(labels),
        grammar=tuple(grammar),
        symbols=tuple(symbols),
    )
    return tuple(dict.fromkeys(filter(None, names))), sense


def split_sense(term: str) -> tuple[str, str]:
    """`зсув 2` and `аналіз дисперсійний1` as a term and a sense number."""
    found = _SENSE.search(term)
    if not found:
        return term.strip(), ""
    return term[: found.start()].strip(), ".".join(filter(None, found.groups()))


def spellings(term: str) -> list[str]:
    """A term with its optional parts, then without them: `зір(ок)` is `зірок` and `зір`."""
    found = _OPTIONAL.search(term)
    if not found or term.count("(") > _MOST_OPTIONAL_PARTS:
        return [" ".join(term.split())]
    before, after = term[: found.start()], term[found.end() :]
    return spellings(before + found[1] + after) + spellings(before + after)


def _take_asides(header: str) -> tuple[str, list[str]]:
    """Cut out the brackets that follow the term. Those inside it are optional words."""
    asides: list[str] = []
    for found in reversed(list(_ASIDE.finditer(header))):
        before, after = header[: found.start()], header[found.end() :]
        follows = regex.split("[,¦]", after)[0]
        if (
            regex.search("[,¦]", before)
            or not words(follows)
            or _LABEL.match(" " + follows.strip(), 1)
        ):
            asides.insert(0, found["inside"].strip())
            header = before + after
    return header, asides


def _is_symbol(note: str) -> bool:
    """Whether what follows a comma is a symbol (`Гц`, `КНВ`) and not more of the term."""
    return " " not in note and (len(note) <= 4 or not note.isalpha() or note.isupper())


def _is_variant(aside: str, term: str) -> bool:
    """Whether brackets respell the term (`газ йонізований`) and do not narrow its scope."""
    same_length = len(words(split_sense(aside)[0])) == len(words(term))
    return same_length and ratio(normalise(aside), normalise(term)) >= 65
