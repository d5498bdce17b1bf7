import io

import openpyxl
import pytest
from fastapi.testclient import TestClient

from moe import Edit, ReverseDictionary
from moe.web.server import create_app

AMMETER = "прилад для вимірювання сили струму"
OWN = "http://127.0.0.1:8765"
BYTES = {"Content-Type": "application/octet-stream"}


@pytest.fixture
def client(editable_folder, tmp_path):
    return TestClient(create_app(ReverseDictionary.load(editable_folder), tmp_path / "m.csv"), OWN)


@pytest.fixture(scope="module")
def reader(dictionary):
    return TestClient(create_app(dictionary), OWN)


def test_it_answers_as_python_does(reader, dictionary):
    found = reader.get("/api/find", params={"q": AMMETER, "top": 3}).json()
    morphemes = [own.pop("morphemes") for own in found["results"]]
    assert morphemes[0] == [["ампер", "метр"]]
    assert found == dictionary.find(AMMETER, 3).to_dict()
    assert (
        reader.get("/api/coin", params={"q": AMMETER}).json() == dictionary.coin(AMMETER).to_dict()
    )
    judged = reader.post("/api/judge", json={"terms": ["ом"], "definition": AMMETER}).json()
    assert judged == dictionary.judge("ом", AMMETER).to_dict()


def test_the_description_covers_every_route_and_its_answer(reader):
    described = reader.get("/openapi.json").json()
    verbs = {"glossary", "find", "coin", "judge", "entries", "feedback", "export", "batch"}
    assert {path.removeprefix("/api/") for path in described["paths"]} == verbs
    assert "morphemes" in described["components"]["schemas"]["Hit"]["properties"]
    assert reader.get("/docs").status_code == 404


def test_entries_are_added_changed_and_removed(client, editable_folder):
    entry = {"term": "глей", "definition": "липка глина"}
    assert client.post("/api/entries", json=entry).status_code == 201
    changed = client.patch("/api/entries", params={"term": "глей"}, json={"synonyms": ["мул"]})
    assert changed.json()["names"] == ReverseDictionary.load(editable_folder).entry("глей").names
    assert client.delete("/api/entries", params={"term": "глей"}).status_code == 200
    assert client.get("/api/entries", params={"term": "глей"}).status_code == 400


def test_it_sees_an_edit_that_another_program_made(client, editable_folder):
    ReverseDictionary.load(editable_folder).add(Edit("глей", "липка глина"))
    assert client.get("/api/find", params={"q": "глей"}).json()["results"][0]["term"] == "глей"


def test_a_marked_answer_can_be_learned_from(client, tmp_path, dictionary, sample):
    marking = {"description": "що віщує негоду", "term": "барометр"}
    assert client.put("/api/feedback", json=marking).status_code == 204
    assert client.put("/api/feedback", json=marking | {"term": "нема"}).status_code == 400
    taught = dictionary.index(sample, descriptions=tmp_path / "m.csv")
    assert taught.entry("барометр").descriptions == ["що віщує негоду"]


def test_files_come_and_go(reader, workbook):
    assert b"<term>\xd0\xbc\xd0\xb0\xd1\x81\xd0\xb0</term>" in reader.get("/api/export").content
    content = workbook(A=[["опис"], [AMMETER]]).read_bytes()
    answered = reader.post("/api/batch?format=xlsx", content=content, headers=BYTES).content
    assert openpyxl.load_workbook(io.BytesIO(answered)).active["B2"].value == "амперметр"


@pytest.mark.parametrize(
    ("method", "path", "more", "code", "message"),
    [
        ("GET", "find", {}, 400, "empty"),
        ("GET", "find?q=" + "a" * 2001, {}, 422, "at most 2000"),
        ("GET", "find?q=a&top=101", {}, 422, "top: "),
        ("GET", "find?q=a&lenght=5", {}, 422, "lenght: "),
        ("GET", "find?q=a&length=x", {}, 400, "a range"),
        ("POST", "judge", {"json": {"terms": ["a"] * 21, "definition": "b"}}, 422, "at most 20"),
        ("POST", "judge", {"json": {"definition": "a" * 200_000}}, 413, "oo"),
        ("POST", "batch?format=csv", {"content": b"a" * 3_000_000, "headers": BYTES}, 413, "oo"),
        ("POST", "batch?format=txt", {"content": b"a\n" * 99_000, "headers": BYTES}, 400, "rows"),
        ("POST", "batch?format=/../x", {"content": b"a", "headers": BYTES}, 400, "choose from"),
        ("POST", "entries", {"json": {"term": "a"}}, 403, "read-only"),
        ("PUT", "feedback", {"json": {"term": "маса", "description": "a"}}, 403, "read-only"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_refusals_name_their_cause(reader, method, path, more, code, message):
    response = reader.request(method, f"/api/{path}", **more)
    assert response.status_code == code
    assert message in response.text


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:9999"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "rebound.example:8765", "Origin": "http://rebound.example:8765"},
    ],
)
def test_another_website_can_neither_read_nor_write(client, tmp_path, headers):
    marking = {"description": "міра", "term": "маса"}
    assert client.get("/api/export", headers=headers).status_code == 403
    assert client.put("/api/feedback", json=marking, headers=headers).status_code == 403
    assert not (tmp_path / "m.csv").exists()
    assert client.put("/api/feedback", json=marking, headers={"Origin": OWN}).status_code == 204


def test_a_link_from_elsewhere_opens_the_page_but_no_frame_can(reader):
    page = reader.get("/?q=a", headers={"Sec-Fetch-Site": "cross-site"})
    assert page.status_code == 200
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
