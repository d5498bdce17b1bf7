"""How many first proposals are well formed: python -m benchmarks.terminology.wellformed

The labels in data/well-formed.tsv are model-written. A proposal that has none is listed, and counts
as ill formed until it gets one.
"""

import csv
import random
from itertools import compress

from benchmarks.models import trained
from benchmarks.reporting import DATA, save_results
from benchmarks.tasks import unseen
from moe import ReverseDictionary

_SAMPLES = 100


def main() -> None:
    task = unseen()
    tested = [query.description for query in compress(task.queries, ~task.tuning)]
    model = ReverseDictionary.load(trained(task, "base"))
    answers = model.coin_all(random.Random(0).sample(tested, _SAMPLES), 1)
    firsts = [proposal for answer in answers for proposal in answer.results]
    with (DATA / "well-formed.tsv").open(encoding="utf-8") as file:
        faults = {row["proposal"]: row["fault"] for row in csv.DictReader(file, delimiter="\t")}
    for proposal in firsts:
        if fault := faults.get(proposal.term, "no label"):
            print(f"{proposal.term}\t{fault}")
    good = [proposal for proposal in firsts if not faults.get(proposal.term, "no label")]
    results = {
        "samples": _SAMPLES,
        "well formed": len(good),
        "new": sum(proposal.new for proposal in firsts),
        "new and well formed": sum(proposal.new for proposal in good),
    }
    print(results)
    save_results("well-formed", results)


if __name__ == "__main__":
    main()
