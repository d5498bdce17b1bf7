"""Princeton WordNet 3.0, with a concept for each word and a sense for each of its synsets."""

import os
import re
import tarfile
from collections.abc import Iterator
from pathlib import Path

from moe.errors import MoeError
from moe.glossary.concept import Entry, Sense
from moe.glossary.downloads import download

NOTE = "WordNet 3.0 Copyright 2006 by Princeton University. All rights reserved."
SOURCE = "https://wordnetcode.princeton.edu/3.0/WordNet-3.0.tar.gz"
SHA256 = "640db279c949a88f61f851dd54ebbb22d003f8b90b85267042ef85a3781d3a52"
INSTALLED = Path("/usr/share/wordnet")

_PARTS = {"noun": "noun", "verb": "verb", "adj": "adjective", "adv": "adverb"}
# The lexicographers' files, which serve as subjects, in the order of lexnames(5WN).
_SUBJECTS = [
    f"{part}.{field}"
    for part, fields in (
        ("adj", "all pert"),
        ("adv", "all"),
        ("noun", "Tops act animal artifact attribute body cognition communication event feeling"),
        ("noun", "food group location motive object person phenomenon plant possession process"),
        ("noun", "quantity relation shape state substance time"),
        ("verb", "body change cognition communication competition consumption contact creation"),
        ("verb", "emotion motion perception possession social stative weather"),
        ("adj", "ppl"),
    )
    for field in fields.split()
]
_FILES = [f"{kind}.{part}" for kind in ("data", "index") for part in _PARTS]
_POSITION = re.compile(r"\((?:a|p|ip)\)$")  # where an adjective may stand
_EXAMPLES = re.compile(r'(?:[;:]|, e\.g\.,?)\s*".*|,\s*"[^"]*"\s*$|\s+"[^"]*"\s*;\s*".*')


def wordnet_entries() -> list[Entry]:
    """An entry for each word of each synset. Usage examples are left out of the glosses."""
    files = _files()
    try:
        ranked = [found for part in _PARTS for found in _entries(part, files)]
    except (ValueError, IndexError, KeyError) as error:
        raise MoeError("WordNet's files are damaged; install them again") from error
    # A word's first entry gives its spelling, so `bush` has to come before `Bush`.
    ranked.sort(key=lambda found: (not found[1].names[0].islower(), found[0]))
    return [entry for _, entry in ranked]


def wordnet_glosses() -> str:
    """Plain English text: each synset's gloss and examples on a line."""
    files = _files()
    lines = (line for part in _PARTS for _, line in _lines(files[f"data.{part}"]))
    return "\n".join(line.partition(" | ")[2] for line in lines)


def _entries(part: str, files: dict[str, str]) -> Iterator[tuple[int, Entry]]:
    """Each entry, after its rank among the senses of its word. The format is wndb(5WN)."""
    index = (line.split() for _, line in _lines(files[f"index.{part}"]))
    synsets = {cells[0]: cells[-int(cells[2]) :] for cells in index}
    for number, line in _lines(files[f"data.{part}"]):
        head, _, gloss = line.partition(" | ")
        offset, subject, _, count, *cells = head.split()
        keys = [_POSITION.sub("", word) for word in cells[: 2 * int(count, 16) : 2]]
        # `ddC` and `DDC` in one synset are one word.
        names = {key.lower(): key.replace("_", " ") for key in reversed(keys)}
        definition = _EXAMPLES.sub("", gloss).strip(" ;")
        sense = Sense(definition, labels=(_SUBJECTS[int(subject)],), grammar=(_PARTS[part],))
        for key, name in names.items():
            others = tuple(other for other in reversed(names.values()) if other != name)
            entry = Entry((name,), sense, f"data.{part}:{number}", note=NOTE, related=others)
            yield synsets[key].index(offset), entry


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """The licence at the top of each file is indented."""
    return ((i, line) for i, line in enumerate(text.splitlines(), 1) if line[:1].strip())


def _files() -> dict[str, str]:
    """From `$WNSEARCHDIR`, WordNet's own variable, or the system's copy, else downloaded once."""
    named = os.environ.get("WNSEARCHDIR")
    folder = Path(named or INSTALLED)
    if not (missing := [name for name in _FILES if not (folder / name).is_file()]):
        return {name: (folder / name).read_text("latin-1") for name in _FILES}
    if named:
        raise MoeError(f"{folder / missing[0]}: no such file; correct WNSEARCHDIR, or unset it")
    remedy = "set WNSEARCHDIR to the folder that holds WordNet's data.noun"
    with tarfile.open(download(SOURCE, SHA256, "WordNet-3.0.tar.gz", remedy)) as archive:
        members = {name: archive.extractfile(f"WordNet-3.0/dict/{name}") for name in _FILES}
        return {name: file.read().decode("latin-1") for name, file in members.items() if file}
