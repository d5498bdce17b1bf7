import numpy as np

from benchmarks.hill import without
from benchmarks.peers.fields import tuned_sum
from benchmarks.peers.lexical import bm25
from benchmarks.tasks import bucket, unseen
from experts.text.normalisation import words
from moe import Labelled
from moe.evaluation.metrics import ranks
from moe.glossary.concept import Concept, Glossary, Sense


def test_held_out_concepts_give_training_nothing(sample):
    task = unseen(sample)
    held_out = [concept for concept in sample.concepts if bucket(concept.term) < 2]
    names = {name for concept in held_out for name in concept.names}
    assert {query.term for query in task.queries} == {concept.term for concept in held_out}
    for concept in task.training.concepts:
        assert not names & {*concept.names, *concept.related}
        assert not any("Див." in definition for definition in concept.definitions)
    seen = {word for text in task.training.texts() for word in words(text)}
    assert set(task.training.splits["combined"]) <= seen
    assert all(len(c.names) == 1 and not c.senses for c in task.indexed.concepts)
    assert len(task.indexed.concepts) == len(sample.concepts)


def test_peers_are_tuned_on_the_tuning_rows_alone(sample):
    task = unseen(sample)
    answers = task.answers()
    (lexical,) = bm25(task)
    leak = np.random.default_rng(0).normal(size=lexical.shape).astype(np.float32)
    good = leak[::-1].copy()
    for row, (right, tuning) in enumerate(zip(answers, task.tuning, strict=True)):
        (good if tuning else leak)[row, right] += 5
        leak[row, right] -= 20 * tuning
    found = ranks(tuned_sum([good, leak], task), answers)
    assert np.median(found[task.tuning]) == 1
    assert np.median(found[~task.tuning]) > 10


def test_an_unseen_word_takes_its_glosses_from_its_synonyms_too():
    shared, other, own = Sense("a large stone"), Sense("a round sweet"), Sense("to sway")
    concepts = [
        Concept(["Boulder"], [shared, other], ["rock"]),
        Concept(["rock"], [shared, own], ["Boulder"]),
        Concept(["gobstopper"], [other]),
    ]
    kept = without(Glossary(concepts), [Labelled("boulder", "a large stone")])
    assert kept.concepts == [Concept(["rock"], [own])]
