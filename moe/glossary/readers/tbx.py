"""Glossaries in TBX, of 2008 or 2019, with data categories as attributes or as elements."""

from collections.abc import Iterator
from typing import Any

from moe.errors import MoeError
from moe.glossary.files import read_bytes
from moe.glossary.readers.entries import Reading, Records
from moe.glossary.readers.records import Record, read_records

LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
MAKER = "Morphemoe"  # whose headwords come first, and whose notes begin with their column's title
CATEGORIES = {
    "definition": "definition",
    "subjectField": "subject",
    "crossReference": "related",
    "administrativeStatus": "status",
    "partOfSpeech": "part of speech",
    "source": "source",
}

_TITLES = CATEGORIES | {"normativeAuthorization": "status", "usageStatus": "status"}
_TITLES |= {"descrip": "definition"}  # with no type, as Weblate writes it
_TERMS, _LANGUAGES = ("{*}tig", "{*}ntig", "{*}termSec"), ("{*}langSet", "{*}langSec")


def read_tbx(reading: Reading) -> Records:
    from lxml import etree

    parser = etree.XMLParser(resolve_entities="internal", remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(read_bytes(reading.path).lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise MoeError(f"{reading.path}:{error.lineno}: not valid XML ({error.msg})") from error
    titled = root.findtext(".//{*}sourceDesc/{*}p") == MAKER
    entries = list(root.iter("{*}termEntry", "{*}conceptEntry"))
    if not entries:
        raise MoeError(f"{reading.path}: has no termEntry or conceptEntry; export it as TBX")
    records = []
    for entry in entries:
        fields: dict[str, list[str]] = {}
        for title, text in _fields(entry, titled):
            fields.setdefault(title, []).append(text)
        records.append(Record(f"{reading.path.name}:{entry.sourceline}", fields))
    return read_records(records, reading, sure=True)


def _fields(entry: Any, titled: bool) -> Iterator[tuple[str, str]]:
    """A language's preferred term, or else its first that is not deprecated, is its headword."""
    yield from _notes(entry, titled)
    for section in entry.iter(*_LANGUAGES):
        language = section.get(LANGUAGE, "")
        language = f" ({language.replace('_', '-').split('-')[0].lower()})" * bool(language)
        yield from ((title + language, text) for title, text in _notes(section, titled))
        terms = [[*_notes(own, titled)] for own in section.iter(*_TERMS)]
        if not titled:
            terms.sort(key=_standing)
        for i, notes in enumerate(own for own in terms if "term" in dict(own)):
            for title, text in notes:
                if i == 0 or title in ("definition", "subject"):
                    yield title + language, text
                elif title == "term":
                    yield "synonyms" + language, text
                else:
                    yield f"{title} [{dict(notes)['term']}]", text


def _standing(notes: list[tuple[str, str]]) -> int:
    status = dict(notes).get("status", "")
    return (status in ("deprecated", "superseded", "obsolete")) - (status == "preferred")


def _notes(element: Any, titled: bool) -> Iterator[tuple[str, str]]:
    """What an element says itself, without its languages' and terms' own sections."""
    for child in element.iterchildren("{*}*"):
        name = child.tag.rpartition("}")[2]
        if name.endswith("Grp"):
            yield from _notes(child, titled)
        elif f"{{*}}{name}" not in (*_TERMS, *_LANGUAGES):
            text = "".join(child.itertext()).strip() or child.get("target", "")
            kind = name if name == "term" else child.get("type", name)
            title = _TITLES.get(kind, kind)
            if title == "status":
                text = text.removesuffix("-admn-sts").removesuffix("Term")
            if titled and name == "note" and ":\t" in text:
                title, text = text.split(":\t", 1)
            if text:
                yield title, text
