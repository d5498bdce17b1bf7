"""Typed terms and "no match": python -m benchmarks.queries"""

import random
from collections.abc import Sequence

import numpy as np
import pymorphy3

from benchmarks.models import PRESETS, trained
from benchmarks.reporting import print_table, save_results, share
from benchmarks.tasks import Task, descriptions, descriptions_folder
from experts.text.normalisation import normalise
from moe import Labelled, ReverseDictionary
from moe.evaluation.queries import read_queries

_TERMS = 500
_LETTERS = "абвгдеєжзиіїйклмнопрстуфхцчшщьюя"


def mistype(term: str, generator: random.Random) -> str:
    """One character dropped, added, changed, or swapped with the next."""
    at, letter = generator.randrange(len(term) - 1), generator.choice(_LETTERS)
    first, second = term[at], term[at + 1]
    slips = [second, letter + first + second, letter + second, second + first]
    return term[:at] + generator.choice([s for s in slips if s != first + second]) + term[at + 2 :]


def typed_terms(task: Task) -> dict[str, list[Labelled]]:
    generator, analyser = random.Random(0), pymorphy3.MorphAnalyzer(lang="uk")
    terms = generator.sample([c.term for c in task.indexed.concepts if c.definitions], _TERMS)

    def inflect(term: str) -> str:
        case = generator.choice(["gent", "datv", "ablt", "loct"])
        forms = []
        for word in normalise(term).split():
            parse = next((p for p in analyser.parse(word) if "nomn" in p.tag), None)
            inflected = parse.inflect({case}) if parse else None
            forms.append(inflected.word if inflected else word)
        return " ".join(forms)

    inflected = [Labelled(term, inflect(term)) for term in terms]
    return {
        "as written": [Labelled(term, term) for term in terms],
        "in reverse word order": [Labelled(t, " ".join(reversed(t.split()))) for t in terms],
        "with one typo": [Labelled(term, mistype(term, generator)) for term in terms],
        "in another case": [q for q in inflected if q.description != normalise(q.term)],
    }


def flagged(model: ReverseDictionary, queries: Sequence[str]) -> float:
    return float(np.mean([not answer.match for answer in model.find_all(queries, top=1)]))


def measure(model: ReverseDictionary, task: Task) -> dict[str, float]:
    figures = {
        f"Term {form}: first": model.evaluate(queries).metrics["acc@1"].value
        for form, queries in typed_terms(task).items()
    }
    described = [query.description for query in task.queries]
    foreign = read_queries(descriptions_folder() / "no-match.txt")
    right = np.array(model.evaluate(task.queries).ranks) == 1
    scores = [answer.results[0].score for answer in model.find_all(described, top=1)]
    return figures | {
        "Descriptions: flagged as no match": flagged(model, described),
        "Outside physics: flagged": flagged(model, foreign),
        "Outside physics, even rows: flagged": flagged(model, foreign[1::2]),
        "Descriptions: mean score of the first answer": float(np.mean(scores)),
        "Descriptions: first answer is right": float(right.mean()),
    }


def main() -> None:
    task = descriptions()
    results = {p: measure(ReverseDictionary.load(trained(task, p)), task) for p in PRESETS}
    save_results("queries", results)
    rows = [[name, *(share(results[p][name]) for p in PRESETS)] for name in results[PRESETS[0]]]
    print_table(["Queries", *PRESETS], rows)


if __name__ == "__main__":
    main()
