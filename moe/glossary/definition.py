"""The inside of a definition: cross-references, sentences and the headword's initials."""

import regex

from experts.text.normalisation import normalise, words

_SEE = r"(?:див\.(?:\s*також)?|see\s+also\b)"
_REFERENCES = regex.compile(
    rf"(?i)\(\s*{_SEE}:?(?P<list>(?:[^()]++|\([^()]*\))*+)\)"
    rf"|(?<!\w){_SEE}:?(?P<list>(?:[^.;()]++|\([^()]*\))*+)\.?"
)
_LIST_COMMA = regex.compile(r",(?![^()]*\))(?!\s*\d)")
# A stop after a lone letter ends an initial (`І. Ньютон`, `А. х. є`), unless a word follows
# the last of the headword's lower-case initials.
_SENTENCE_END = regex.compile(
    r"(?<=[.!?])(?<!(?<!\w)\p{Lu}\.)(?<!(?<!\w)(?:напр|англ|лат|грец|ім|e\.g|i\.e)\.)"
    r"\s+(?=[\p{Lu}\p{Lo}])|(?<=[。！？।])\s*"
)
_NUMBERED = regex.compile(r"(?:^|(?<=[;.:])\s+)\d\)\s+")
_INITIALS = regex.compile(r"(?<![\w.])\p{L}\.(?:[ -]{0,2}\p{L}\.)*")


def cross_references(definition: str) -> list[str]:
    """The terms that follow `Див. також` or `See also`."""
    lists = (found["list"] for found in _REFERENCES.finditer(definition))
    return [term.strip() for terms in lists for term in _LIST_COMMA.split(terms) if words(term)]


def without_references(definition: str) -> str:
    return _REFERENCES.sub("", definition).strip(" ,;")


def sentences(definition: str, term: str) -> list[str]:
    """A definition's sentences, without its cross-references or the initials of its term."""
    parts = _NUMBERED.split(without_references(definition))
    found = (sentence for part in parts for sentence in _SENTENCE_END.split(part))
    initials = {word[0] for word in words(term)}

    def drop_initials(match: regex.Match[str]) -> str:
        return "" if set(normalise(match[0])) - set(". -") <= initials else match[0]

    cleaned = (" ".join(_INITIALS.sub(drop_initials, sentence).split()) for sentence in found)
    return [sentence for sentence in cleaned if any(map(str.isalnum, sentence))]
