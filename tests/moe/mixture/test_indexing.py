from dataclasses import replace
from unittest import mock

import numpy as np
import pytest

from experts.lexicon import Lexicon
from experts.text.lemmas import Lemmatiser
from moe import ReverseDictionary
from moe.glossary.concept import Concept, Glossary, Sense
from moe.mixture.documents import Document
from moe.mixture.indexing import build_index
from moe.mixture.mentions import Mentions
from moe.training import thresholds


def mentions(entries):
    documents = [Document([term], [[text]] if text else []) for term, text in entries.items()]
    found = Mentions.of(documents, Lexicon(Lemmatiser("en", {}), {}, {}))
    counts = np.expm1(found.popularity).round().tolist()
    return dict(zip(entries, zip(counts, found.contexts, strict=True), strict=True))


def test_a_mention_lends_its_words_to_the_longest_name():
    found = mentions({"field": "", "field magnetic": "", "compass": "it follows magnetic fields"})
    assert found["field magnetic"] == (1, "it follows compass")
    assert found["field"] == (1, "")


def test_a_concept_does_not_mention_itself_or_its_other_inflections():
    found = mentions({"melt": "to melt", "melting": "", "thaw": "ice melts"})
    assert found["melt"] == (1, "ice thaw")
    assert found["melting"] == (0, "")


def test_what_other_entries_say_speaks_for_a_term(dictionary, sample):
    def score(remark):
        entries = {"квазар": "далеке світило", "маяк": f"квазар {remark}"}
        added = [Concept([term], [Sense(text)]) for term, text in entries.items()]
        model = dictionary.index(Glossary(sample.concepts[:30] + added))
        found = model.find("блимає щосекунди", top=32, experts=["character"]).results
        return next(result.score for result in found if result.term == "квазар")

    assert score("блимає щосекунди") > 1.5 * score("стоїть на місці")


def test_an_earlier_index_spares_encoding_and_changes_nothing(dictionary, sample, monkeypatch):
    documents = [Document.of(concept) for concept in sample.concepts[::-1]]
    documents.append(Document(["борщ"], []))
    fresh = build_index(dictionary.mixture, documents)
    expert, encoded = dictionary.mixture.experts["word"], []
    embed = expert.embed
    monkeypatch.setattr(expert, "embed", lambda texts: encoded.extend(texts) or embed(texts))
    reused = build_index(dictionary.mixture, documents, dictionary._model.first.index)
    assert "борщ" in encoded and documents[0].leads[0] not in encoded
    for field in ("name", "lead", "text", "context"):
        one, two = (
            expert.vectors.cosines(own[field], own)(expert.embed(["маса тіла"]))
            for own in (reused.experts["word"], fresh.experts["word"])
        )
        assert one == pytest.approx(two, abs=0.01)


def test_each_index_derives_its_own_threshold(dictionary, sample):
    before = dictionary.mixture.thresholds
    assert dictionary.index(sample).mixture.thresholds.native == pytest.approx(
        before.native, abs=1e-3
    )
    assert dictionary.index(Glossary(sample.concepts[:100])).mixture.thresholds != before
    assert dictionary.mixture.thresholds == before


def test_a_query_that_shares_no_spelling_with_a_small_glossary_is_no_match(sample, tiny, tmp_path):
    model = ReverseDictionary.train(Glossary(sample.concepts[:30]), tmp_path, "fast", tiny)
    model.mixture.thresholds = replace(model.mixture.thresholds, native=-1.0)
    assert not model.find("ґедзь, хрущ, щур").match
    assert all(model.find(concept.definitions[0]).match for concept in model.concepts)


def test_a_bare_term_competes_with_defined_ones(dictionary, sample):
    concepts = [Concept(c.names) if c.term == "барометр" else c for c in sample.concepts]
    answer = dictionary.index(Glossary(concepts)).find("прилад для вимірювання атмосферного тиску")
    assert "барометр" in [result.term for result in answer.results]


def test_a_very_large_glossary_is_indexed_whole_only_once(dictionary, sample, monkeypatch):
    monkeypatch.setattr(thresholds, "_MOST_CONCEPTS", len(sample.concepts) // 2 + 1)
    with mock.patch.object(thresholds, "build_index", wraps=build_index) as built:
        model = dictionary.index(sample)
    whole, part = (len(call.args[1]) for call in built.call_args_list)
    assert whole == len(sample.concepts) and part == -(-whole // 2)
    last = sample.concepts[-1]
    answer = model.find(last.definitions[0])
    assert answer.match and answer.results[0].term == last.term
    assert not model.find("qqq zzz xxx").match
