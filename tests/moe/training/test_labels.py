import pytest

from moe import Labelled, MoeError, ReverseDictionary
from moe.cli.main import main
from moe.glossary.concept import Glossary
from moe.mixture.documents import Document
from moe.training.holdout import hold_out
from moe.training.labels import with_descriptions
from router.config import RouterConfig

WORDING = "дідусева штукенція, що віщує негоду"


def first(model, query):
    return model.find(query).results[0].term


def described(concepts):
    return {concept.term: concept.descriptions for concept in concepts if concept.descriptions}


def test_training_learns_a_users_wording(dictionary, write, tmp_path, tiny):
    table = write(f"Запит;Термін\r\n{WORDING};Барометр\r\n", "mine.csv", "cp1251")
    settings = [part for key, value in tiny.items() for part in ("--set", f"{key}={value}")]
    command = ["train", "sample", "--config", "fast", "--out", str(tmp_path / "m"), *settings]
    assert main([*command, "--descriptions", str(table)]) == 0
    model = ReverseDictionary.load(tmp_path / "m")
    assert first(dictionary, "та дідусева штукенція") != "барометр"
    assert first(model, "та дідусева штукенція") == "барометр"
    assert WORDING not in model.find("барометр").results[0].definition


def test_descriptions_follow_their_term_into_a_new_index(dictionary, sample):
    taught = dictionary.index(sample, descriptions=[Labelled("барометр", WORDING)])
    assert first(taught, WORDING) == "барометр"
    again = taught.index(Glossary(sample.concepts[::-1]))
    assert described(again.concepts) == {"барометр": [WORDING]}
    assert not described(sample.concepts)


def test_an_unknown_term_is_reported_and_never_guessed(sample, caplog):
    rows = [
        Labelled("баромерт", "опис", "mine.csv:2"),
        Labelled("маса", "Вага"),
        Labelled("МАСА", "вага"),
    ]
    assert described(with_descriptions(sample, rows).concepts) == {"маса": ["Вага"]}
    assert (
        "mine.csv:2: the glossary has no term 'баромерт' (did you mean 'барометр'?)" in caplog.text
    )
    with pytest.raises(MoeError, match=r"mine\.csv:2.*check the term column"):
        with_descriptions(sample, rows[:1])


def test_the_router_gets_descriptions_that_the_experts_do_not(sample, lexicon):
    rows = [Labelled(concept.term, f"опис {i}") for i, concept in enumerate(sample.concepts[:30])]
    documents = [Document.of(concept) for concept in with_descriptions(sample, rows).concepts]
    holdout = hold_out(documents, lexicon, RouterConfig(), seed=0)
    held = [query.text for query in holdout.queries if query.kind == "labelled"]
    kept = [text for document in holdout.documents for text in document.descriptions]
    assert len(held) == 10
    assert sorted(held + kept) == sorted(row.description for row in rows)
