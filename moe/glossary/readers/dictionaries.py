"""StarDict and DSL dictionaries, through PyGlossary."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import regex

from experts.text.normalisation import readable
from moe.errors import MoeError
from moe.glossary.concept import Sense
from moe.glossary.files import read_bytes
from moe.glossary.readers.entries import Reading, Records, entry

_BREAK = regex.compile(r"(?i)<(?=/?(?:br|p|div|li|tr)\b)")


def read_dictionary(reading: Reading) -> Records:
    path = reading.path
    read_bytes(path)  # for its messages on a missing or oversized file
    for number, (names, body) in enumerate(_articles(reading), 1):
        yield entry(tuple(map(readable, names)), Sense(), readable(body), f"{path.name}#{number}")


def _articles(reading: Reading) -> Iterator[tuple[list[str], str]]:
    from lxml import html

    try:
        source = _library()()
    except ImportError as error:
        raise MoeError(
            f"{reading.path}: this format needs: pip install 'morphemoe[dictionaries]'"
        ) from error
    try:
        form = "Stardict" if reading.path.suffix.lower() == ".ifo" else "ABBYYLingvoDSL"
        source.directRead(str(reading.path), formatName=form)
        for own in source:
            if own and not own.isData():
                body = own.defi
                if own.defiFormat != "m" or form != "Stardict":  # DSL comes as HTML, unmarked
                    spaced = _BREAK.sub(" <", body)
                    body = html.fragment_fromstring(spaced, create_parent=True).text_content()
                yield own.l_term, body
    except Exception as error:  # each of its readers raises kinds of its own
        raise MoeError(f"{reading.path}: cannot be read as a dictionary ({error})") from error
    finally:
        source.cleanup()


@cache
def _library() -> Any:
    from pyglossary.glossary_v2 import Glossary

    Glossary.init()
    return Glossary
