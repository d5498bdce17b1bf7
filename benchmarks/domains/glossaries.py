"""Four real domains, each with queries that were worded apart from its definitions."""

import csv
from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks.reporting import DATA, data_folder
from benchmarks.tasks import Task, descriptions
from moe import Labelled, Layout
from moe.glossary.concept import Glossary
from moe.glossary.loading import read_glossary


@cache
def domains() -> dict[str, Task]:
    """Physics is asked the Descriptions test, and the others model-written descriptions."""
    path, wordnet = data_folder() / "glossaries" / "glosario.yml", read_glossary("wordnet")
    english = {
        "glosario": read_glossary(path, layout=Layout(language="en")),
        "food": _part(wordnet, "noun.food"),
        "body": _part(wordnet, "noun.body"),
    }
    with (DATA / "domains.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    found = {"physics": descriptions()}
    for name, glossary in english.items():
        queries = [Labelled(r["term"], r["description"]) for r in rows if r["domain"] == name]
        odd = np.arange(len(queries)) % 2 == 0
        reported = {"all rows": np.ones_like(odd), "even rows": ~odd}
        found[name] = Task(name, name, glossary, glossary, queries, odd, reported, "en")
    return found


def _part(wordnet: Glossary, subject: str) -> Glossary:
    concepts = [
        replace(concept, senses=senses)
        for concept in wordnet.concepts
        if (senses := [sense for sense in concept.senses if subject in sense.labels])
    ]
    return Glossary(concepts, [subject], language="en")
