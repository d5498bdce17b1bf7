"""An account of how a glossary was read."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

from moe.glossary.concept import Glossary, Problem


@dataclass(frozen=True)
class Inspection:
    entries: dict[str, int]  # the total, then the parts that add up to it
    contents: dict[str, int]
    labels: dict[str, int]
    problems: list[Problem]
    notes: list[str]

    @classmethod
    def of(cls, glossary: Glossary) -> Inspection:
        concepts = glossary.concepts
        contents = {
            "concepts": len(concepts),
            "with a definition": sum(bool(concept.definitions) for concept in concepts),
            "names": sum(len(concept.names) for concept in concepts),
            "equivalents": sum(len(own) for c in concepts for own in c.equivalents.values()),
            "cross-references": sum(len(concept.related) for concept in concepts),
            **{f"marked words, {level}": len(own) for level, own in glossary.splits.items()},
        }
        labels = Counter(label for concept in concepts for label in concept.labels)
        notes = [*glossary.notes, *dict.fromkeys(own.note for own in concepts if own.note)]
        return cls(glossary.counts, contents, dict(labels.most_common()), glossary.problems, notes)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
