"""Finished runs as one HTML file, which loads nothing from elsewhere."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from moe.errors import MoeError
from moe.evaluation.queries import Descriptions, gather_labelled
from moe.exchange.spreadsheet import check_output
from moe.glossary.loading import Source, Sources, listed
from moe.storage.atomic import write_file


def write_report(
    runs: Sources, out: Source, *, queries: Descriptions = (), overwrite: bool = False
) -> None:
    """`runs` are model folders, or folders of them.

    The answers are to labelled `queries`, or else to the descriptions that training held out.
    """
    check_output(out := Path(out), overwrite, (".html", ".htm"))
    labelled = gather_labelled(queries)
    from jinja2 import Environment, StrictUndefined

    from moe.reporting import charts
    from moe.reporting.runs import read_runs, run_folders

    if not (found := [*read_runs(run_folders([*map(Path, listed(runs))]), labelled)]):
        raise MoeError("name one model folder or more")
    if labelled and not any(run.asked for run in found):
        raise MoeError("none of the queries' terms is in these models' glossaries")
    stages: dict[str, dict[int, Any]] = defaultdict(dict)
    for place, run in enumerate(found):
        for stage, own in run.record.get("curves", {}).items():
            stages[stage][place] = own
    source = Path(__file__).with_name("report.html").read_text("utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(source)
    backbones = {name: own for run in found for name, own in run.memory.items()}
    page = template.render(
        runs=found, stages=stages, backbones=backbones, labelled=bool(labelled), charts=charts
    )
    write_file(out, [page.encode()])
