"""Terms coined for held-out concepts: python -m benchmarks.terminology.coining [--tuning]"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import regex

from benchmarks.models import trained
from benchmarks.peers.extraction import Extractor
from benchmarks.reporting import print_table, save_results, share
from benchmarks.tasks import Task, unseen, validation
from experts.lexicon import Lexicon
from experts.text.normalisation import words
from moe import Labelled, ReverseDictionary
from moe.evaluation.metrics import summarise

System = Callable[[str], list[str]]

_MISS = 1000
_FEW = 13  # one concept in so many makes a small glossary
_CLAUSES = regex.compile(r"[.,;:()]")
_LONGEST_TERM = 8  # words


def coined(model: ReverseDictionary, definition: str) -> list[str]:
    return [proposal.term for proposal in model.coin(definition).results]


def mentioned(
    terms: Iterable[str], texts: Iterable[str], read: Callable[[str], Sequence[str]]
) -> list[bool]:
    """Whether some text has each term's words side by side, in any order."""
    keys = [tuple(sorted(read(term))) for term in terms]
    wanted, found = set(keys), set[tuple[str, ...]]()
    for said in (read(clause) for text in texts for clause in _CLAUSES.split(text)):
        ends = ((i, i + size) for i in range(len(said)) for size in range(1, _LONGEST_TERM + 1))
        found |= wanted.intersection(tuple(sorted(said[i:j])) for i, j in ends)
    return [key in found for key in keys]


def subsets(task: Task, queries: Sequence[Labelled], lexicon: Lexicon) -> dict[str, list[bool]]:
    terms, texts = [query.term for query in queries], list(task.training.texts())
    lemmas = {lemma for text in texts for lemma in lexicon.lemmas(text)}
    return {
        "all": [True] * len(terms),
        "not mentioned": [not own for own in mentioned(terms, texts, words)],
        "not in any form": [not own for own in mentioned(terms, texts, lexicon.lemmas)],
        "with a new word": [not lemmas >= set(lexicon.lemmas(term)) for term in terms],
    }


def morpheme_f1(proposal: str, term: str, lexicon: Lexicon) -> float:
    split = lexicon.nearest("individual").split
    made, right = (Counter(m for own in split(words(t)) for m in own) for t in (proposal, term))
    return 2 * (made & right).total() / (made.total() + right.total())


def measure(
    system: System, queries: Sequence[Labelled], groups: dict[str, list[bool]], lexicon: Lexicon
) -> dict[str, Any]:
    """A right proposal has the headword's own words. A synonym of it is a miss."""
    ranks, overlaps = [], []
    for query in queries:
        terms = system(query.description) if query.description else []
        right = (sorted(words(term)) == sorted(words(query.term)) for term in terms)
        ranks.append(next(compress(range(1, _MISS), right), _MISS))
        overlaps.append(morpheme_f1(" ".join(terms[:1]), query.term, lexicon))
    figures = {name: summarise(np.array(ranks)[rows]) for name, rows in groups.items()}
    return {
        "first": figures["all"]["acc@1"].value,
        "morpheme F1": float(np.mean(overlaps)),
        "in the first 10": {name: asdict(own["acc@10"]) for name, own in figures.items()},
    }


def compare(task: Task, queries: Sequence[Labelled], systems: dict[str, System]) -> dict[str, Any]:
    lexicon = ReverseDictionary.load(trained(task, "fast")).mixture.lexicon
    groups = subsets(task, queries, lexicon)
    found = {name: measure(system, queries, groups, lexicon) for name, system in systems.items()}
    print_table(
        [task.title, *(f"{n} ({sum(rows)})" for n, rows in groups.items()), "first", "morpheme F1"],
        [
            [
                name,
                *(share(figure["value"]) for figure in own["in the first 10"].values()),
                *map(share, (own["first"], own["morpheme F1"])),
            ]
            for name, own in found.items()
        ],
    )
    return {"queries": {name: sum(rows) for name, rows in groups.items()}, "systems": found}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="the tuning rows; saves nothing")
    tuning = parser.parse_args().tuning
    task, authors = unseen(), validation()
    tuned_on = list(compress(task.queries, task.tuning))

    def systems(own: Task, presets: Sequence[str]) -> dict[str, System]:
        folders = {preset: trained(own, preset) for preset in presets}
        folders["fast, on BPE"] = trained(own, "fast", ["coining.level=bpe"])
        if own is task:
            few = replace(own.training, concepts=own.training.concepts[::_FEW])
            small = replace(own, name="unseen-small", training=few)
            folders[f"fast, on {len(few.concepts)} concepts"] = trained(small, "fast")
        models = {name: ReverseDictionary.load(folder) for name, folder in folders.items()}
        found: dict[str, System] = {name: partial(coined, model) for name, model in models.items()}
        for preset in presets:
            found[f"phrase extraction, over {preset}"] = extractor = Extractor(models[preset])
            extractor.weights = weights[preset]
        return found

    weights = {
        preset: Extractor(ReverseDictionary.load(trained(task, preset))).fit(tuned_on).weights
        for preset in task.presets
    }
    asked = tuned_on if tuning else list(compress(task.queries, ~task.tuning))
    results = {"unseen": compare(task, asked, systems(task, ["base", "fast"]))}
    if not tuning:
        results["validation"] = compare(authors, authors.queries, systems(authors, ["fast"]))
        save_results("coining", results)


if __name__ == "__main__":
    main()
