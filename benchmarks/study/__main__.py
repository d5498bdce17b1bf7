"""The paper's claims, measured: python -m benchmarks.study [PART ...]

Every trained model and result is kept, so the same command resumes it.
"""

from collections.abc import Callable

from benchmarks.reporting import RESULTS, asked_parts, print_table, save_results
from benchmarks.study import cosines, experts, mixtures, routers
from benchmarks.study.comparison import Comparison

PARTS: dict[str, Callable[[], Comparison]] = {
    "levels": experts.levels,
    "alone": mixtures.alone,
    "without": mixtures.without,
    "routers": routers.routers,
    "remedies": routers.remedies,
    "fusions": mixtures.fusions,
    "joint": experts.joint,
    "proposals": experts.proposals,
}


def main() -> None:
    (folder := RESULTS / "study").mkdir(parents=True, exist_ok=True)
    for name in asked_parts(__doc__, [*PARTS, "cosines"]):
        if name == "cosines":
            results, tables = cosines.measure(folder)
        else:
            comparison = PARTS[name]()
            comparison.plot(folder / f"{name}.png")
            comparison.save_ranks(folder / f"{name}.csv")
            results, tables = comparison.results(), [comparison.table()]
        save_results(f"study/{name}", results)
        for header, *rows in tables:
            print_table(header, rows)


if __name__ == "__main__":
    main()
