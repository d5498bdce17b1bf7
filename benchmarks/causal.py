"""A causal pair before and after LoRA on a quantized base: python -m benchmarks.causal"""

import random
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.accuracy import lead, peer_ranks
from benchmarks.hill import hill
from benchmarks.models import trained
from benchmarks.reporting import print_table, save_results, share
from benchmarks.tasks import Task
from moe import ReverseDictionary
from moe.evaluation.metrics import summarise
from moe.glossary.concept import Concept, Glossary

_CONCEPTS, _SENSES = 2000, 2
_NO_LORA = {"experts.subword.training.epochs": 0}
_FLOAT = {"experts.subword.quantization": None, "experts.word.quantization": None}
STAGES: dict[str, dict[str, Any]] = {
    "Q5 base, after LoRA": {},
    "Q5 base, before LoRA": _NO_LORA,
    "float32 base, before LoRA": _NO_LORA | _FLOAT,
}


def wordnet_part() -> Task:
    """Hill's descriptions against their words and random others, each with its first senses."""
    data = hill()
    defined = {concept.term: concept for concept in data.candidates.concepts if concept.senses}
    tuning = data.development_descriptions
    queries = tuning + [query for query in data.descriptions if query.term in defined]
    asked = {query.term for query in queries}
    others = random.Random(0).sample(sorted(defined.keys() - asked), _CONCEPTS - len(asked))
    concepts: list[Concept] = [
        replace(defined[term], senses=defined[term].senses[:_SENSES], related=[])
        for term in sorted([*asked, *others])
    ]
    glossary = Glossary(concepts, ["a part of WordNet"])
    tuned = np.arange(len(queries)) < len(tuning)
    title = "Hill's descriptions over a part of WordNet"
    return Task("wordnet-part", title, glossary, glossary, queries, tuned, {"test": ~tuned}, "en")


def main() -> None:
    task = wordnet_part()
    test = task.reported["test"]
    queries = [query for query, use in zip(task.queries, test, strict=True) if use]
    found = {}
    for stage, overrides in STAGES.items():
        model = ReverseDictionary.load(trained(task, "causal", overrides))
        for name, only in {"pair": None, "word": ["word"], "subword": ["subword"]}.items():
            found[f"{stage}: {name}"] = np.array(model.evaluate(queries, only).ranks)
    found |= {name: ranks[test] for name, ranks in peer_ranks(task).items()}
    figures = {name: summarise(ranks) for name, ranks in found.items()}
    after, before = (found[f"{stage}: pair"] for stage in list(STAGES)[:2])
    gains = {f"acc@{rank}": vars(lead(after, before, rank)) for rank in (1, 10)}
    systems = {name: {m: vars(f) for m, f in own.items()} for name, own in figures.items()}
    results = {"queries": len(queries), "candidates": _CONCEPTS}
    save_results("causal", results | {"gain from LoRA": gains, "systems": systems})
    metrics = ("acc@1", "acc@10", "mrr")
    rows = [[name, *(share(own[m].value) for m in metrics)] for name, own in figures.items()]
    print_table(["System", "At 1", "At 10", "MRR"], rows)
    print("Gain of the pair from LoRA:", gains)


if __name__ == "__main__":
    main()
