"""How often the criteria prefer a headword: python -m benchmarks.terminology.judging"""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

import numpy as np

from benchmarks.models import trained
from benchmarks.reporting import print_table, save_results, share
from benchmarks.tasks import descriptions, entries_of, unseen
from moe import ReverseDictionary
from moe.glossary.concept import Entry
from moe.glossary.definition import sentences
from moe.glossary.physics import COMBINED
from moe.judging.criteria import CRITERIA

Contest = tuple[str, str, str]  # a definition, its headword and a rival


def preferences(model: ReverseDictionary, contests: Iterable[Contest]) -> dict[str, float]:
    """The share of contests that the headword wins, by each score. A tie is half a win."""
    wins = defaultdict(list)
    for definition, *terms in contests:
        verdicts = {own.term: own for own in model.judge(terms, definition).results}
        first, second = (
            {"total": own.total} | {name: mark.score for name, mark in own.criteria.items()}
            for own in map(verdicts.__getitem__, terms)
        )
        for name, score in first.items():
            if score is not None and (rival := second[name]) is not None:
                wins[name].append((1 + np.sign(score - rival)) / 2)
    return {name: fmean(own) for name, own in wins.items()} | {"contests": len(wins["total"])}


def contests(entries: Sequence[Entry]) -> dict[str, list[Contest]]:
    """A random term is another of these entries' headwords, so it is as new as the right one."""
    chance, terms = random.Random(0), [entry.names[0] for entry in entries]
    defined = [
        (first, entry.names)
        for entry in entries
        for first in sentences(entry.sense.definition, entry.names[0])[:1]
    ]
    rivals = {
        "synonym": [(text, names[0], other) for text, names in defined for other in names[1:]],
        "random": [(text, names[0], chance.choice(terms)) for text, names in defined],
    }
    return {kind: [c for c in own if c[1] != c[2]] for kind, own in rivals.items()}


def main() -> None:
    entries = [entry for entry in entries_of(COMBINED) if entry.sense.definition]
    held_out = unseen()
    hidden = {query.term for query in held_out.queries}
    settings = {
        "in use": (descriptions(), entries),
        "held out": (held_out, [entry for entry in entries if entry.names[0] in hidden]),
    }
    results = {}
    for name, (task, own) in settings.items():
        model = ReverseDictionary.load(trained(task, "base"))
        for kind, pairs in contests(own).items():
            results[f"{name}, {kind}"] = preferences(model, pairs)
    rows = [
        [name, *(share(own[name]) for own in results.values())] for name in ("total", *CRITERIA)
    ]
    print_table(["", *(f"{name} ({own['contests']:,})" for name, own in results.items())], rows)
    save_results("judging", results)


if __name__ == "__main__":
    main()
