"""Every name of a glossary judged against its own definition."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from moe.exchange.spreadsheet import Cell, Sheets, check_output, spreadsheet
from moe.judging.criteria import CRITERIA
from moe.judging.judge import Case, Judge
from moe.judging.verdicts import Judgement, Verdict, all_weights
from moe.mixture.documents import Document
from moe.storage.atomic import write_file

_HEADER = ["term", "headword", "rank", "names", "total", *CRITERIA, "weak points", "definition"]
_WEAK, _MOST_WEAK_POINTS = 0.5, 4


@dataclass(frozen=True)
class Audit:
    """For each concept in the glossary's order, its headword and its names ranked."""

    headwords: list[str]
    judgements: list[Judgement]

    @classmethod
    def of(
        cls, judge: Judge, weights: Mapping[str, float] | None, only: Collection[str] | None
    ) -> Audit:
        """A concept's names are judged against the first sentence of its first definition."""
        concepts, used = judge.usage.concepts, all_weights(weights)
        firsts = (Document.of(concept).senses[:1] for concept in concepts)
        cases = [
            Case(concept.names, first[0][0] if first else "", i)
            for i, (concept, first) in enumerate(zip(concepts, firsts, strict=True))
        ]
        judged = judge.verdicts(cases, used, only)
        bar = tqdm(judged, "judging", len(cases), leave=False, delay=3, disable=None)
        judgements = [
            Judgement.of(case.definition, used, own) for case, own in zip(cases, bar, strict=True)
        ]
        return cls([concept.term for concept in concepts], judgements)

    @classmethod
    def joined(cls, audits: Sequence[Audit]) -> Audit:
        headwords = [headword for own in audits for headword in own.headwords]
        return cls(headwords, [judgement for own in audits for judgement in own.judgements])

    def weakest(self, count: int) -> list[Verdict]:
        verdicts = (verdict for own in self.judgements for verdict in own.results)
        return sorted(verdicts, key=lambda verdict: verdict.total)[:count]

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """A table of all names, the weakest first. A workbook also has the synonyms together."""
        check_output(path := Path(path), overwrite)
        rows = [
            (verdict.total, len(judgement.results), _row(headword, judgement, rank))
            for headword, judgement in zip(self.headwords, self.judgements, strict=True)
            for rank, verdict in enumerate(judgement.results)
        ]
        sheets = {
            "Weakest terms": [row for _, _, row in sorted(rows, key=lambda own: own[0])],
            "Synonyms": [row for _, names, row in rows if names > 1],
        }
        titled: Sheets = {name: [_HEADER, *own] for name, own in sheets.items()}
        write_file(path, [spreadsheet(titled, path.suffix)])


def _row(headword: str, judgement: Judgement, rank: int) -> list[Cell]:
    verdict = judgement.results[rank]
    losses = {
        f"{name}: {mark.reason}": (1 - mark.score) * judgement.weights[name]
        for name, mark in verdict.criteria.items()
        if mark.score is not None and mark.score <= _WEAK and judgement.weights[name]
    }
    weak = sorted(losses, key=lambda reason: -losses[reason])[:_MOST_WEAK_POINTS]
    scores = (mark.score for mark in verdict.criteria.values())
    place = [rank + 1, len(judgement.results), verdict.total]
    return [verdict.term, headword, *place, *scores, " | ".join(weak), judgement.definition]
