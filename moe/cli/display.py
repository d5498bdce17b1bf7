"""Results as text for a terminal."""

import shutil
import textwrap
from itertools import groupby
from typing import TYPE_CHECKING

from experts.text.normalisation import readable

if TYPE_CHECKING:
    from moe.evaluation.evaluation import Evaluation
    from moe.evaluation.memory import MemoryEstimate
    from moe.glossary.inspection import Inspection
    from moe.mixture.answers import Answer, Result

_INDENT = "    "
_DEFINITION_LINES, _SHORT_CELL = 3, 60
_LEAST_SHARE = 0.05


def answer(found: Answer[Result]) -> str:
    lines = []
    if not found.results:
        lines.append("No concept passes the filters.")
    elif not found.match:
        lines.append("No close match. The nearest concepts are:")
    for rank, result in enumerate(found.results, 1):
        lines += [heading(rank, result), *entry(result)]
        shares = sorted(result.experts.items(), key=lambda item: -item[1])
        if finders := [f"{name} {share:.0%}" for name, share in shares if share >= _LEAST_SHARE]:
            lines += wrapped("found by: " + ", ".join(finders))
    return "\n".join([*lines, ""])


def heading(rank: int, result: Result) -> str:
    status = [f"[{result.status}]"] if result.status else []
    score = f"  ({result.score:.2f})" if result.experts else ""  # a listing has no scores
    pair = f"  in {result.pair}" if result.pair and result.pair not in result.labels else ""
    return f"{rank:>2}. {' '.join([result.term, *result.labels, *status])}{score}{pair}"


def entry(result: Result) -> list[str]:
    lines = wrapped(result.definition or "(no definition)", _DEFINITION_LINES)
    if result.synonyms:
        lines += wrapped("also: " + ", ".join(result.synonyms), 1)
    columns = sorted(result.columns.items(), key=lambda item: len(item[1]) > _SHORT_CELL)
    if shown := [f"{title}: {cell}" for title, cell in columns if cell != result.status]:
        lines += wrapped(" | ".join(shown), _DEFINITION_LINES)
    return lines


def evaluation(measured: Evaluation) -> str:
    lines = [f"{len(measured.ranks):,} queries; 95% bootstrap intervals in brackets"]
    for name, figure in measured.metrics.items():
        form = "g" if name == "median rank" else ".3f"
        lines.append(
            f"{name:<12} {figure.value:{form}}  [{figure.low:{form}}, {figure.high:{form}}]"
        )
    if measured.missing:
        lines.append(
            f"Not in the glossary, counted as misses: {readable('; '.join(measured.missing))}"
        )
    return "\n".join(lines)


def inspection(account: Inspection) -> str:
    lines = []
    for counts in (account.entries, account.contents):
        for i, (name, count) in enumerate(counts.items()):
            lines.append(f"{count:>9,}  {'  ' if i else ''}{name}")
    if account.labels:
        labels = ", ".join(f"{label} {count}" for label, count in account.labels.items())
        lines += ["", "Labels:", *wrapped(labels)]
    by_kind = sorted(account.problems, key=lambda problem: problem.kind)
    for kind, group in groupby(by_kind, key=lambda problem: problem.kind):
        listed = [f"{_INDENT}{problem.place}: {problem.detail}" for problem in group]
        lines += ["", f"{kind.capitalize()} ({len(listed)}):", *listed]
    if not account.problems:
        lines += ["", "No problems found."]
    return "\n".join([*lines, *(f"\n{note}" for note in account.notes)])


def estimate(needs: MemoryEstimate) -> str:
    header = ["level", "weights", *(f"{tokens:,}" for tokens in needs.tokens)]
    rows = [header + ["tokens that fit"] * (needs.memory is not None)]
    for name, own in needs.levels.items():
        rows.append([name, *(f"{size / 1e9:.2f}" for size in (own.weights, *own.totals))])
        if own.longest is not None:
            rows[-1].append(f"{own.longest:,}" if own.longest else "none")
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    cache = f"A {needs.cache} KV cache takes {needs.cache_bytes_a_token:,} bytes a token. "
    notes = [
        f"{readable(needs.backbone)}: {needs.parameters / 1e6:,.0f} million weights.",
        "GB for the weights alone, and in all to read a text of so many tokens:",
        "",
        *("  ".join(map(str.rjust, row, widths, strict=True)) for row in rows),
        "",
        (cache if needs.cache else "") + f"The model is made for {needs.longest:,} tokens.",
        f"Python and its libraries take {needs.idle / 1e9:.1f} GB more"
        + (
            "."
            if needs.memory is None
            else f", which is counted in what fits in {needs.memory:g} GB."
        ),
    ]
    return "\n".join(notes)


def wrapped(text: str, most: int | None = None, hanging: int = 0) -> list[str]:
    width = max(40, min(shutil.get_terminal_size((100, 24)).columns, 120))
    return textwrap.wrap(
        text,
        width,
        initial_indent=_INDENT,
        subsequent_indent=_INDENT + " " * hanging,
        max_lines=most,
        placeholder=" …",
    )
