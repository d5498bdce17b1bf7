"""What `find` returns."""

from dataclasses import asdict, dataclass
from typing import Any

from moe.glossary.concept import Concept


@dataclass(frozen=True)
class Result:
    term: str
    score: float  # the model's probability for this concept, among all that are indexed
    definition: str
    experts: dict[str, float]  # each expert's share of the support for this concept
    synonyms: list[str]
    labels: list[str]
    related: list[str]
    note: str
    status: str
    equivalents: dict[str, list[str]]  # by language
    columns: dict[str, str]  # the glossary's other columns, those two among them
    pair: str  # that it is from, in a model that has several

    @classmethod
    def of(
        cls, concept: Concept, score: float, experts: dict[str, float], pair: str = ""
    ) -> Result:
        senses = [
            f"({sense.scope}) {sense.definition}" if sense.scope else sense.definition
            for sense in concept.senses
            if sense.definition
        ]
        if len(senses := [*dict.fromkeys(senses)]) > 1:
            senses = [f"{number}. {sense}" for number, sense in enumerate(senses, 1)]
        return cls(
            term=concept.term,
            score=score,
            definition=" ".join(senses),
            experts=experts,
            synonyms=concept.names[1:],
            labels=concept.labels,
            related=list(concept.related),
            note=concept.note,
            status=concept.cell("status"),
            equivalents=concept.equivalents,
            columns=concept.columns,
            pair=pair,
        )


@dataclass(frozen=True)
class Answer[Found: Result]:
    query: str
    match: bool  # false when even the nearest concepts are far from the query
    results: list[Found]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
