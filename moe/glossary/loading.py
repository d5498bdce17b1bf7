"""From what a user names on the command line to a glossary."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from experts.segmentation.marks import has_marks, read_splits, strip_marks
from moe.errors import MoeError
from moe.glossary import physics
from moe.glossary.concept import Entry, Glossary, Problem
from moe.glossary.files import read_text
from moe.glossary.linking import link
from moe.glossary.readers import READERS
from moe.glossary.wordnet import wordnet_entries

Source = str | os.PathLike[str]
Sources = Source | Sequence[Source]

SAMPLE = Path(__file__).parent.parent / "sample" / "physics.txt"


def listed(sources: Sources) -> Sequence[Source]:
    return [sources] if isinstance(sources, str | os.PathLike) else sources


def read_glossary(*sources: Source, marks: bool = True) -> Glossary:
    """Read files, `physics`, `wordnet` or `sample` as one glossary. `marks` reads splits too."""
    if not sources:
        raise MoeError("no glossary given; name a file, 'physics', 'wordnet' or 'sample'")
    records: list[Entry | Problem] = []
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
        text = read_text(path)
        if marks and has_marks(text):
            marked["combined"].append(text)
        found = list((reader or READERS[".txt"])(strip_marks(text), path))
        if not any(isinstance(record, Entry) for record in found):
            raise MoeError(f"{path}: no entries found; add lines such as 'term – definition'")
        records += [replace(r, note=note) if isinstance(r, Entry) else r for r in found]

    glossary = link([record for record in records if isinstance(record, Entry)])
    glossary.sources = [Path(source).name for source in sources]
    glossary.problems[:0] = [record for record in records if isinstance(record, Problem)]
    glossary.splits = {level: read_splits(texts) for level, texts in marked.items() if texts}
    return glossary
