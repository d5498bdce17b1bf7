"""The time of coining and judging: python -m benchmarks.terminology.speed"""

import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.models import trained
from benchmarks.peers.extraction import Extractor
from benchmarks.processes import measure_command
from benchmarks.reporting import print_table, save_results
from benchmarks.tasks import descriptions
from moe import Labelled, ReverseDictionary

_QUERIES = 100


def time_calls(call: Callable[[Labelled], object], queries: Sequence[Labelled]) -> dict[str, float]:
    """The first call builds what the others use, and is part of a command's time."""
    seconds = []
    for query in queries:
        started = time.perf_counter()
        call(query)
        seconds.append(1000 * (time.perf_counter() - started))
    figures = np.percentile(seconds[1:], [50, 95]).round(1).tolist()
    return dict(zip(("median ms", "95% ms"), figures, strict=True))


def time_model(folder: Path, queries: Sequence[Labelled]) -> dict[str, dict[str, float]]:
    def command(*arguments: str) -> dict[str, float]:
        moe = sys.executable, "-m", "moe", *arguments, "--model", str(folder), "--quiet"
        return measure_command(*moe)[0]

    model = ReverseDictionary.load(folder)
    rivals = {query: model.coin(query.description, 2).results for query in queries}
    judge, coiner, extractor = (ReverseDictionary.load(folder) for _ in range(3))
    extract, first = Extractor(extractor), queries[0]

    def compare(query: Labelled) -> object:
        return judge.judge([query.term, *(own.term for own in rivals[query])], query.description)

    with TemporaryDirectory() as scratch:
        return {
            "coin": time_calls(lambda own: coiner.coin(own.description), queries)
            | command("coin", first.description),
            "phrase extraction": time_calls(lambda own: extract(own.description), queries),
            "judge, three terms": time_calls(compare, queries)
            | command("judge", first.term, "--definition", first.description),
            "audit": command("judge", "--audit", f"{scratch}/audit.xlsx"),
        }


def main() -> None:
    task = descriptions()
    queries = task.queries[:: len(task.queries) // _QUERIES]
    results = {
        f"{preset}: {name}": figures
        for preset in task.presets
        for name, figures in time_model(trained(task, preset), queries).items()
    }
    columns = ["median ms", "95% ms", "seconds", "peak MB"]
    rows = [[name, *(str(own.get(c, "")) for c in columns)] for name, own in results.items()]
    print_table(["", *columns], rows)
    save_results("terminology-speed", results)


if __name__ == "__main__":
    main()
