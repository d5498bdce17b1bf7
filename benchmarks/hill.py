"""Hill's English tests over WordNet, and the development sets that stand in for them."""

import json
import random
from dataclasses import dataclass, replace
from functools import cache

from benchmarks.reporting import DATA, data_folder
from experts.text.normalisation import words
from moe.evaluation.queries import Labelled, read_labelled
from moe.glossary.concept import Concept, Glossary
from moe.glossary.loading import read_glossary
from moe.glossary.names import spelled

_DEVELOPMENT_WORDS = 500
_SPARED_ROWS = 120  # of the written descriptions, so that more rows do not move the split


@dataclass(frozen=True)
class Hill:
    training: Glossary  # all of WordNet but the unseen words and their glosses
    candidates: Glossary  # the benchmark's words, with whatever glosses `training` has for them
    descriptions: list[Labelled]
    unseen: list[Labelled]
    development_descriptions: list[Labelled]
    development_unseen: list[Labelled]


@cache
def hill() -> Hill:
    folder = data_folder() / "english" / "hill"
    descriptions, unseen, seen = (
        [Labelled(r["word"], r["definitions"]) for r in json.loads((folder / name).read_bytes())]
        for name in (
            "data_desc_c.json",
            "data_test_500_rand1_unseen.json",
            "data_test_500_rand1_seen.json",
        )
    )
    candidates = (folder / "candidates.txt").read_text("utf-8").split()
    tested = {query.term for query in descriptions + unseen + seen}
    free = set(candidates) - tested
    rows = read_labelled(DATA / "english-development.tsv")

    wordnet = read_glossary("wordnet")
    # Hiding a word hides its synonyms' glosses too, so these words share none with a query's.
    spared = {q.term for q in descriptions} | ({q.term for q in rows[:_SPARED_ROWS]} & free)
    pool = [c for c in wordnet.concepts if c.term in free and not spared & {c.term, *c.related}]
    generator = random.Random(0)
    development = [
        Labelled(concept.term, generator.choice(concept.definitions))
        for concept in generator.sample(pool, _DEVELOPMENT_WORDS)
    ]
    training = without(wordnet, unseen + development)
    known = {spelled(concept.term): concept for concept in training.concepts}
    listed = [known.get(spelled(word)) or Concept([word]) for word in candidates]
    written = [query for query in rows if query.term in free and query.term in known]
    return Hill(training, Glossary(listed), descriptions, unseen, written, development)


def without(glossary: Glossary, queries: list[Labelled]) -> Glossary:
    """No trace of the queries' words: their glosses also go from the synonyms that share them."""
    hidden = {spelled(query.term) for query in queries}
    glosses = {words(query.description) for query in queries} | {
        words(definition)
        for concept in glossary.concepts
        if spelled(concept.term) in hidden
        for definition in concept.definitions
    }
    kept = [
        replace(
            concept,
            senses=[sense for sense in concept.senses if words(sense.definition) not in glosses],
            related=[term for term in concept.related if spelled(term) not in hidden],
        )
        for concept in glossary.concepts
        if spelled(concept.term) not in hidden
    ]
    return Glossary([concept for concept in kept if concept.senses], glossary.sources)
