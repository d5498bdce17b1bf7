"""Proposals and verdicts as text for a terminal."""

from typing import TYPE_CHECKING

from experts.text.normalisation import readable
from moe.cli.display import entry, heading, wrapped

if TYPE_CHECKING:
    from moe.coining.proposals import Proposal
    from moe.judging.audit import Audit
    from moe.judging.verdicts import Judgement
    from moe.mixture.answers import Answer

_WEAKEST = 10


def proposals(found: Answer[Proposal]) -> str:
    lines = []
    if not found.results:
        lines.append("No term could be made from this definition.")
    for rank, own in enumerate(found.results, 1):
        lines.append(f"{heading(rank, own)}  {_standing(own.new)}")
        lines += wrapped("morphemes: " + " ".join(map("·".join, own.morphemes)))
        if own.modelled_on:
            lines += wrapped("modelled on: " + ", ".join(own.modelled_on))
        lines += [] if own.new else entry(own)
    return "\n".join([*lines, ""])


def judgement(judged: Judgement) -> str:
    lines = []
    for rank, verdict in enumerate(judged.results, 1):
        term = " = ".join(dict.fromkeys(map(readable, (verdict.term, verdict.read_as))))
        lines.append(f"{rank:>2}. {term}  ({verdict.total:.2f})  {_standing(verdict.new)}")
        lines += wrapped(header := f"{'criterion':<16}score  value  ")
        for name, mark in verdict.criteria.items():
            weighed = name + f" ×{judged.weights[name]:g}" * (judged.weights[name] != 1)
            score = "-" if mark.score is None else f"{mark.score:.2f}"
            value = "-" if mark.value is None else f"{round(mark.value, 2):g}"
            row = f"{weighed:<16} {score:>4} {value:>6}  {readable(mark.reason)}"
            lines += wrapped(row, hanging=len(header))
        lines.append("")
    return "\n".join(lines)


def audit(audited: Audit) -> str:
    names = sum(len(judged.results) for judged in audited.judgements)
    pairs = zip(audited.headwords, audited.judgements, strict=True)
    outdone = [own.results[0].term != head for head, own in pairs if len(own.results) > 1]
    lines = [f"Judged {names:,} names of {len(audited.headwords):,} concepts."]
    if outdone:
        lines.append(
            f"A synonym outranks the headword in {sum(outdone):,} of the {len(outdone):,} "
            "concepts that have one."
        )
    lines.append("The weakest:")
    for verdict in audited.weakest(_WEAKEST):
        lines += wrapped(f"{verdict.total:.2f}  {verdict.term}", 1)
    return "\n".join(lines)


def _standing(new: bool) -> str:
    return "new" if new else "in use"
