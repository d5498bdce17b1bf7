"""Terms and descriptions as people really type them: python -m benchmarks.queries"""

import random

import pymorphy3
import uklatn

from benchmarks.models import searching
from benchmarks.reporting import print_table, save_results, share
from benchmarks.tasks import Task, descriptions, written
from experts.text.normalisation import normalise
from moe import Labelled, ReverseDictionary

_TERMS = 500
_LETTERS = "абвгдеєжзиіїйклмнопрстуфхцчшщьюя"
_SCHEMES = {"DSTU 9112 B": uklatn.DSTU_9112_B, "KMU 55": uklatn.KMU_55}


def mistype(term: str, generator: random.Random) -> str:
    """One character dropped, added, changed, or swapped with the next."""
    at, letter = generator.randrange(len(term) - 1), generator.choice(_LETTERS)
    first, second = term[at], term[at + 1]
    slips = [second, letter + first + second, letter + second, second + first]
    return term[:at] + generator.choice([s for s in slips if s != first + second]) + term[at + 2 :]


def inflect(rows: list[Labelled], generator: random.Random) -> list[Labelled]:
    """Each word in the nominative goes into one other case, singular or plural."""
    analyser, changed = pymorphy3.MorphAnalyzer(lang="uk"), []
    for row in rows:
        wanted = {
            generator.choice(["gent", "datv", "ablt", "loct"]),
            *generator.choice([[], ["plur"]]),
        }
        forms = []
        for word in normalise(row.description).split():
            parse = next((p for p in analyser.parse(word) if "nomn" in p.tag), None)
            inflected = parse.inflect(wanted) if parse else None
            forms.append(inflected.word if inflected else word)
        if " ".join(forms) != normalise(row.description):
            changed.append(Labelled(row.term, " ".join(forms)))
    return changed


def query_sets(task: Task) -> dict[str, list[Labelled]]:
    generator = random.Random(0)
    terms = generator.sample([c.term for c in task.indexed.concepts if c.definitions], _TERMS)
    typed = [Labelled(term, term) for term in terms]
    sets = {
        "Term as written": typed,
        "Term in reverse word order": [Labelled(t, " ".join(reversed(t.split()))) for t in terms],
        "Term with one typo": [Labelled(term, mistype(term, generator)) for term in terms],
        "Term, inflected": inflect(typed, generator),
        "Description, inflected": inflect(task.queries, generator),
    }
    for kind, rows in (("Term", typed), ("Description", task.queries)):
        for name, scheme in _SCHEMES.items():
            sets[f"{kind} in Latin letters, {name}"] = [
                Labelled(row.term, uklatn.encode(row.description, scheme)) for row in rows
            ]
    sets["Term in English"] = written("english term")
    sets["Description in English"] = written("english description")
    return sets


def measure(model: ReverseDictionary, rows: list[Labelled]) -> dict[str, float]:
    metrics = model.evaluate(rows).metrics
    answers = list(model.find_all([row.description for row in rows], top=1))
    flagged = sum(not answer.match for answer in answers) / len(answers)
    return {name: metrics[name].value for name in ("acc@1", "acc@10")} | {"flagged": flagged}


def main() -> None:
    task = descriptions()
    sets = query_sets(task)
    results = {}
    for preset in task.presets:
        model = searching(task, preset)
        results[preset] = {name: measure(model, rows) for name, rows in sets.items()}
    save_results("queries", results)
    print_table(
        ["Queries", "Count", *(f"{preset}: at 1 / at 10 / flagged" for preset in results)],
        [
            [name, str(len(rows))]
            + [" / ".join(map(share, own[name].values())) for own in results.values()]
            for name, rows in sets.items()
        ],
    )


if __name__ == "__main__":
    main()
