"""From what a user names on the command line to a glossary."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from experts.segmentation.marks import read_splits
from moe.errors import MoeError
from moe.glossary import physics
from moe.glossary.columns import Layout
from moe.glossary.concept import Entry, Glossary, Problem
from moe.glossary.files import read_text
from moe.glossary.linking import link
from moe.glossary.readers.dictionaries import read_dictionary
from moe.glossary.readers.entries import Reading, Records
from moe.glossary.readers.structured import read_json, read_yaml
from moe.glossary.readers.tabular import read_workbook
from moe.glossary.readers.tbx import read_tbx
from moe.glossary.readers.text import read_any_text, read_separated
from moe.glossary.wordnet import wordnet_entries
from moe.glossary.workbooks import WORKBOOKS

log = logging.getLogger("moe")

Source = str | os.PathLike[str]
Sources = Source | Sequence[Source]
Glossaries = Sources | Glossary

SAMPLE = Path(__file__).parent.parent / "sample" / "physics.txt"
READERS: dict[str, Callable[[Reading], Records]] = {
    **dict.fromkeys(WORKBOOKS, read_workbook),
    **dict.fromkeys((".csv", ".tsv"), read_separated),
    ".txt": read_any_text,
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), read_json),
    **dict.fromkeys((".yaml", ".yml"), read_yaml),
    **dict.fromkeys((".tbx", ".xml"), read_tbx),
    **dict.fromkeys((".ifo", ".dsl", ".dz"), read_dictionary),
}


def listed(sources: Sources) -> Sequence[Source]:
    return [sources] if isinstance(sources, str | os.PathLike) else sources


def read_glossary(*sources: Source, marks: bool = True, layout: Layout | None = None) -> Glossary:
    """Read files, `physics`, `wordnet` or `sample` as one glossary. `marks` reads splits too."""
    if not sources:
        raise MoeError("no glossary given; name a file, 'physics', 'wordnet' or 'sample'")
    records: list[Entry | Problem] = []
    readings: list[Reading] = []
    marked: dict[str, list[str]] = {"combined": [], "individual": []}
    for source in sources:
        if source == "wordnet":
            records += wordnet_entries()
            continue
        path, note = SAMPLE if source == "sample" else Path(source), ""
        if source == "physics":
            path, note = physics.physics_file(physics.COMBINED), physics.NOTE
            if marks:
                marked["individual"] += [
                    read_text(physics.physics_file(name)) for name in physics.INDIVIDUAL
                ]
        reader = READERS.get(path.suffix.lower() or ".txt")
        if reader is None and path.is_file():
            raise MoeError(f"{path}: cannot read this format; save it as {', '.join(READERS)}")
        readings.append(reading := Reading(path, layout or Layout()))
        found = list((reader or read_any_text)(reading))
        marked["combined"] += ["\n".join(reading.marked)] if marks and reading.marked else []
        if not any(isinstance(record, Entry) for record in found):
            raise MoeError(f"{path}: no entries found; add lines such as 'term – definition'")
        records += [replace(r, note=note) if note and isinstance(r, Entry) else r for r in found]

    glossary = link([record for record in records if isinstance(record, Entry)])
    glossary.sources = [Path(source).name for source in sources]
    glossary.problems[:0] = [record for record in records if isinstance(record, Problem)]
    glossary.splits = {level: read_splits(texts) for level, texts in marked.items() if texts}
    glossary.notes = [note for reading in readings for note in reading.notes]
    if len(languages := {reading.language for reading in readings}) == 1:
        glossary.language = languages.pop()
    return glossary


def sources_of(glossary: Glossaries) -> Sequence[Source]:
    return glossary.sources if isinstance(glossary, Glossary) else listed(glossary)


def as_glossary(
    glossary: Glossaries, layout: Layout | None, marks: bool, warn: bool = True
) -> Glossary:
    """Read it if it is not read yet. `warn` tells of the choices and problems in that."""
    if not isinstance(glossary, Glossary):
        glossary = read_glossary(*sources_of(glossary), marks=marks, layout=layout)
    if not glossary.concepts:
        raise MoeError("the glossary has no concepts")
    for note in glossary.notes if warn else ():
        log.warning("%s", note)
    if warn and (kinds := Counter(problem.kind for problem in glossary.problems)):
        found = ", ".join(f"{kind}: {count}" for kind, count in kinds.items())
        log.warning("Read with problems (%s); 'moe inspect' lists them", found)
    return glossary
