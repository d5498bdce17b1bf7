"""Writing TBX-Basic (ISO 30042:2008), which translation tools import most widely."""

from collections.abc import Sequence
from typing import Any

from experts.text.normalisation import normalise
from moe.exchange.spreadsheet import xml_text
from moe.glossary.columns import UNNAMED, holding, items
from moe.glossary.concept import Concept, Sense
from moe.glossary.parts_of_speech import PART_NAMES
from moe.glossary.readers.tbx import LANGUAGE, MAKER

_DOCTYPE = '<!DOCTYPE martif SYSTEM "TBXBasiccoreStructV02.dtd">'
_STATUSES = {
    "preferred": "preferred, рекомендований, рекомендовано, основний, бажаний",
    "admitted": "admitted, допустимий, допустимо, дозволений",
    "deprecated": "deprecated, нерекомендований, не рекомендовано, недопустимий, небажаний",
    "superseded": "superseded, obsolete, застарілий, застаріле",
}
# For each role, its data category and the standard's value for each word.
_PICKED = {
    "status": (
        "administrativeStatus",
        {
            word: f"{own}Term-admn-sts"
            for own, said in _STATUSES.items()
            for word in said.split(", ")
        },
    ),
    "pos": ("partOfSpeech", PART_NAMES),
}


def tbx(senses: Sequence[tuple[Concept, Sense, str]], language: str) -> bytes:
    """Each sense comes with the language of its headword. `language` is the file's own."""
    from lxml import etree

    root = etree.Element("martif", {"type": "TBX-Basic", LANGUAGE: language})
    _add(_add(_add(_add(root, "martifHeader"), "fileDesc"), "sourceDesc"), "p", MAKER)
    body = _add(_add(root, "text"), "body")
    ids = {concept.term: f"c{i}" for i, (concept, *_) in reversed([*enumerate(senses, 1)])}
    for i, (concept, sense, own) in enumerate(senses, 1):
        entry = _add(body, "termEntry", id=f"c{i}")
        for label in sense.labels:
            _add(entry, "descrip", label, type="subjectField")
        for term in filter(ids.__contains__, concept.related):
            _add(entry, "ref", term, type="crossReference", target=ids[term])
        _languages(entry, concept, sense, own)
    return etree.tostring(
        root, encoding="UTF-8", xml_declaration=True, doctype=_DOCTYPE, pretty_print=True
    )


def _languages(entry: Any, concept: Concept, sense: Sense, own: str) -> None:
    """A column that the standard has no place for is a note, which begins with its title."""
    terms, definitions = {own: list(concept.names)}, {own: sense.definition}
    rest = {}
    for title, cell in sense.columns.items():
        role, language = holding(title)
        if role in ("term", "synonyms") and language and language not in (UNNAMED, own):
            terms.setdefault(language, []).extend(items(cell))
        else:
            rest[title] = cell
    picked: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for title, cell in rest.items():
        plain, _, name = title.removesuffix("]").partition(" [")
        role, language = holding(plain)
        code = next((code for code, names in terms.items() if name in names), language or own)
        kind, values = _PICKED.get(role or "", ("", {}))
        name = name or terms.get(code, [""])[0]
        if (value := values.get(normalise(cell).rstrip("."))) and name in terms.get(code, ()):
            picked.setdefault((code, name), []).append((kind, value))
        elif role == "definition" and code in terms and code not in definitions:
            definitions[code] = cell
        elif (role, language) == ("source", None) and plain == title:
            _add(entry, "admin", cell, type="source")
        else:
            _add(entry, "note", f"{title}:\t{cell}")
    for code, names in terms.items():
        section = _add(entry, "langSet", **{LANGUAGE: code})
        if definitions.get(code):
            _add(section, "descrip", definitions[code], type="definition")
        for name in names:
            _add(group := _add(section, "tig"), "term", name)
            for kind, value in picked.get((code, name), ()):
                _add(group, "termNote", value, type=kind)


def _add(parent: Any, tag: str, text: str | None = None, /, **attributes: str) -> Any:
    parent.append(child := parent.makeelement(tag, attributes))
    child.text = text and xml_text(text)
    return child
