import json
import shutil

import pytest
from fastapi.testclient import TestClient

from moe import Edit, Filters, Labelled, MoeError, ReverseDictionary
from moe.glossary.loading import read_glossary
from moe.web.server import create_app

ASKED = {
    "sample": ("чим міряють вологість повітря", "гігрометр"),
    "birds": ("a bird that hunts at night", "owl"),
    "toys": ("glass ball for a game", "marble"),
}


@pytest.fixture(scope="module")
def routed(routed_folder):
    return ReverseDictionary.load(routed_folder)


@pytest.fixture
def editable(routed_folder, tmp_path):
    return ReverseDictionary.load(shutil.copytree(routed_folder, tmp_path / "copy"))


def first(answer):
    return answer.results[0].pair, answer.results[0].term


def test_each_query_finds_its_term_in_its_own_pair(routed):
    assert routed.pairs == [*ASKED]
    answers = [*routed.find_all(query for query, _ in ASKED.values())]
    assert [*map(first, answers)] == [(pair, term) for pair, (_, term) in ASKED.items()]
    assert [own.match for own in answers] == [True] * 3
    assert (
        routed.evaluate([Labelled(term, query) for query, term in ASKED.values()]).ranks == [1] * 3
    )
    everything = routed.find("a toy bird on a string", top=1000).results
    assert sum(own.score for own in everything) == pytest.approx(1, abs=1e-3)
    assert {own.pair for own in everything} == {"birds", "toys"}


def test_pairs_differ_in_architecture_size_and_level(routed):
    birds, toys = (routed.pair(name).mixture.config.experts for name in ("Birds", "toys"))
    assert "morpheme" in birds and "morpheme" not in toys
    assert [(own["word"].dimension, own["word"].quantization) for own in (birds, toys)] == [
        (48, None),
        (16, "q8"),
    ]
    assert first(routed.find("a toy that spins", experts=["morpheme"]))[0] != "toys"
    with pytest.raises(MoeError, match="choose experts from: word, morpheme"):
        routed.find("a toy", experts=["none"])


def test_only_the_picked_pairs_run(routed_folder, monkeypatch):
    model, ran = ReverseDictionary.route(routed_folder, overrides={"switch.top_k": 1}), []
    for name, pair in model._model.pairs.items():
        score = pair.search.scorer.score
        spy = lambda queries, *rest, n=name, s=score: ran.append((n, queries)) or s(queries, *rest)  # noqa: E731
        monkeypatch.setattr(pair.search.scorer, "score", spy)
    queries = ["a toy bird that children spin", ASKED["sample"][0]]
    assert [first(own)[0] for own in model.find_all(queries)] == ["toys", "sample"]
    assert ran == [("toys", queries[:1]), ("sample", queries[1:])]
    assert model.evaluate([Labelled("owl", queries[0])]).metrics["acc@100"].value == 0


def test_adding_pairs_leaves_the_old_one_as_it_was(routed_folder, model_folder, routed, dictionary):
    old, new = (
        json.loads((f / "manifest.json").read_text())["files"]
        for f in (model_folder, routed_folder)
    )
    for name, checksum in old.items():
        moved = (
            name.replace("index/", "index/0/") if name.startswith("index") else f"pairs/0/{name}"
        )
        assert new[moved] == checksum
    query = ASKED["sample"][0]
    assert routed.pair("sample").find(query) == dictionary.find(query)
    assert (routed_folder / "switch" / "routing.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("ostrich", ("birds", "ostrich")),
        ("ostrish", ("birds", "ostrich")),
        ("chym miriaiut volohist povitria", ("sample", "гігрометр")),
    ],
)
def test_names_typos_and_latin_letters_reach_their_pair(routed, query, found):
    assert first(routed.find(query)) == found


def test_a_headword_of_two_pairs_is_shown_from_both(routed):
    assert {(r.pair, r.term) for r in routed.find("kite", 2).results} == {
        ("birds", "kite"),
        ("toys", "kite"),
    }


def test_a_filter_steers_a_query_to_the_pairs_that_can_pass_it(routed):
    assert first(routed.find(ASKED["birds"][0], filters=Filters(pattern="гігро*")))[0] == "sample"
    assert not routed.find("a bird", filters=Filters(pattern="zzz")).results
    assert first(routed.find(filters=Filters(pattern="pen*"))) == ("birds", "penguin")


def test_coining_and_judging_use_the_pair_of_the_definition(routed, dictionary):
    definition = "прилад для вимірювання сили звуку"
    ours, alone = routed.coin(definition).results, dictionary.coin(definition).results
    assert [(own.term, own.pair) for own in ours] == [(own.term, "sample") for own in alone]
    judged = routed.judge(["owl", "doll"], ASKED["birds"][0])
    assert {own.term: own.new for own in judged.results} == {"owl": False, "doll": True}
    assert len(routed.audit().headwords) == len(routed.concepts)


def test_edits_go_to_the_right_pair_and_are_routed_to_at_once(editable):
    editable.add(Edit("heron", "a grey bird that wades in marshes spearing frogs"))
    editable.add(Edit("slinky", "coiled spring walking downstairs"), pair="toys")
    with pytest.raises(MoeError, match="choose --pair from: birds, toys"):
        editable.remove("kite")
    editable.remove("kite", pair="toys")
    again = ReverseDictionary.load(editable.folder)
    assert again.entry("heron", pair="birds") and again.entry("slinky", pair="toys")
    assert [first(again.find(q))[0] for q in ("marshes frogs", "coiled spring")] == [
        "birds",
        "toys",
    ]
    assert "prey" in again.entry("kite").definitions[0]
    again.save(editable.folder, overwrite=True)
    (kept,) = editable.folder.parent.glob("copy.edited-*.csv")
    assert {"heron", "slinky", "гігрометр"} <= {own.term for own in read_glossary(kept).concepts}


def test_an_export_gives_each_pair_its_language(routed, tmp_path):
    from lxml import etree

    routed.export(tmp_path / "all.tbx")
    tree = etree.parse(tmp_path / "all.tbx")
    said = [tree.xpath("//langSet[tig/term=$t]/@xml:lang", t=t) for t in ("owl", "гігрометр")]
    assert said == [["en"], ["uk"]]


def test_indexing_divides_a_glossary_among_the_pairs(routed, write):
    path = write("owl – a night bird\nlark – a bird that sings\nball – a toy that children kick\n")
    indexed = routed.index(path)
    assert {n: [c.term for c in indexed.pair(n).concepts] for n in indexed.pairs} == {
        "birds": ["owl", "lark"],
        "toys": ["ball"],
    }


def test_the_server_names_pairs_and_edits_within_one(editable, tmp_path):
    client = TestClient(create_app(editable, tmp_path / "marks.csv"), "http://127.0.0.1")
    assert client.get("/api/glossary").json()["pairs"] == [*ASKED]
    found = client.get("/api/find", params={"q": "kite", "top": 2}).json()["results"]
    assert {own["pair"] for own in found} == {"birds", "toys"}
    assert client.get("/api/entries", params={"term": "kite"}).status_code == 400
    asked = {"term": "kite", "pair": "toys"}
    client.patch(
        "/api/entries", params=asked, json={"definition": "a flown toy"}
    ).raise_for_status()
    client.put("/api/feedback", json=asked | {"description": "it flies"}).raise_for_status()
    assert editable.entry("kite", pair="toys").definitions == ["a flown toy"]


def test_the_commands_join_show_and_take_out_pairs(moe, routed_folder, model_folder):
    assert moe("route", routed_folder, "--pair", "birds", "--out", "one")[0] == 0
    assert moe("route", "one", model_folder, "one", "--out", "three")[0] == 0
    assert ReverseDictionary.load("three").pairs == ["birds", "sample", "birds-2"]
    assert "in sample" in moe("find", ASKED["sample"][0], "--model", "three")[1]
    assert "owl" not in moe("find", "owl", "--model", routed_folder, "--pair", "toys")[1]
    for arguments, message in [
        (("find", "owl", "--model", routed_folder, "--pair", "cats"), "no pair 'cats'; choose"),
        (("route", "one", "--out", "x"), "give two models or more"),
        (("route", "three", "--set", "router.top_k=1", "--out", "x"), "set only switch"),
        (("segment", "--model", "three"), "moe route MODEL --pair"),
        (("merge", "three", "one", "--method", "linear", "--out", "x"), "has several pairs"),
    ]:
        code, _, said = moe(*arguments)
        assert code == 1 and message in said


def test_a_tiny_pair_wins_its_own_queries_and_no_others(model_folder, dictionary, write, tmp_path):
    two = write("сова – птах, що полює вночі\nдятел – птах, що довбає дерево", "birds.txt")
    own = {"coining.enabled": False}
    model = ReverseDictionary.train(
        two, tmp_path / "m", overrides=own, parent=model_folder, route_by="glossary"
    )
    assert first(model.find("птах, який полює на світло")) == ("birds", "сова")
    typos = [c.term[:3] + c.term[4:] for c in dictionary.concepts[:60] if len(c.term) > 7]
    others = [*typos, ASKED["sample"][0], "прилад, що вимірює тиск"]
    assert {first(answer)[0] for answer in model.find_all(others)} == {"sample"}
