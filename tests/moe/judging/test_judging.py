import csv
import json

import openpyxl
import pytest

from moe import MoeError
from moe.glossary.concept import Concept, Glossary, Sense
from moe.judging.criteria import CRITERIA

AMMETER = "прилад для вимірювання сили струму"


def test_the_right_term_is_more_exact_and_essential_than_another(dictionary):
    judged = {
        own.term: own for own in dictionary.judge(["анігіляція", "амперметр"], AMMETER).results
    }
    assert list(judged) == ["амперметр", "анігіляція"]
    right, wrong = (own.criteria for own in judged.values())
    assert list(right) == list(CRITERIA)
    assert right["exactness"].value > wrong["exactness"].value
    assert right["essentiality"].score > 0.5 > wrong["essentiality"].score
    assert all(0 <= mark.score <= 1 and mark.reason for mark in (*right.values(), *wrong.values()))


@pytest.mark.parametrize(
    ("term", "definition"),
    [
        ("strumomir", AMMETER),
        ("Струмомі́р", AMMETER.upper()),
        ("струмомiр", AMMETER),
        ("Strumomir", "prylad dlja vymirjuvannja syly strumu"),
    ],
)
def test_latin_letters_case_and_stress_change_no_score(dictionary, term, definition):
    plain, other = (
        dictionary.judge(*own).results[0] for own in (("струмомір", AMMETER), (term, definition))
    )
    assert [m.score for m in other.criteria.values()] == [m.score for m in plain.criteria.values()]


def test_the_reasons_can_be_in_ukrainian(dictionary):
    english, ukrainian = (
        dictionary.judge("вимірювання", AMMETER, language=own).results[0] for own in ("en", "uk")
    )
    assert english.total == ukrainian.total
    assert "закінчується на -ння" in ukrainian.criteria["derivativity"].reason
    assert not any(set(mark.reason) & set("aeiou") for mark in ukrainian.criteria.values())


def test_weights_change_the_winner(dictionary):
    def winner(criterion):
        weights = dict.fromkeys(CRITERIA, 0) | {criterion: 1}
        return dictionary.judge(["ом", "вимірювач струму"], AMMETER, weights).results[0].term

    assert (winner("brevity"), winner("plainness")) == ("ом", "вимірювач струму")


@pytest.mark.parametrize(
    ("terms", "weights", "message"),
    [
        ([], {}, "from 1 to 1,000 terms"),
        (["ом"] * 1001, {}, "from 1 to 1,000 terms"),
        (["ом", "?!"], {}, "term 2 has no letters"),
        (["о" * 201], {}, "over 200 characters"),
        (["ом"], {"beauty": 1}, "choose from: exactness"),
        (["ом"], {"brevity": -1}, "0 or more"),
        (["ом"], {"brevity": float("nan")}, "0 or more"),
        (["ом"], dict.fromkeys(CRITERIA, 0), "every weight is 0"),
    ],
)
def test_bad_input_is_refused(dictionary, terms, weights, message):
    with pytest.raises(MoeError, match=message):
        dictionary.judge(terms, AMMETER, weights)


def test_the_command_shows_values_scores_and_reasons(moe, model_folder):
    asked = "judge", "вимірювання", "strumomir", "--definition", AMMETER, "--model", model_folder
    code, shown, _ = moe(*asked, "--weight", "brevity=0,5")
    assert code == 0
    assert all(part in shown for part in ("ends in -ння", "strumomir = струмомір", "brevity ×0.5"))
    first = json.loads(moe(*asked, "--json")[1])["results"][0]
    assert first["criteria"]["brevity"].keys() == {"value", "score", "reason"}
    assert "expected CRITERION=NUMBER" in moe(*asked, "--weight", "brevity")[2]


def test_an_audit_lists_every_name_with_the_weakest_first(moe, model_folder, dictionary, tmp_path):
    code, shown, _ = moe("judge", "--audit", "audit.xlsx", "--model", model_folder)
    weakest, synonyms = (list(own.values)[1:] for own in openpyxl.load_workbook("audit.xlsx"))
    assert code == 0
    assert sorted(row[0] for row in weakest) == sorted(
        n for c in dictionary.concepts for n in c.names
    )
    assert [row[4] for row in weakest] == sorted(row[4] for row in weakest)
    assert weakest[0][0] in shown
    concept = next(own for own in dictionary.concepts if len(own.names) > 1)
    ranked = [row for row in synonyms if row[1] == concept.term]
    assert [row[2] for row in ranked] == list(range(1, len(concept.names) + 1))
    assert ranked[0][4] >= ranked[1][4]

    before = (tmp_path / "audit.xlsx").read_bytes()
    assert "already exists" in moe("judge", "--audit", "audit.xlsx", "--model", model_folder)[2]
    assert (tmp_path / "audit.xlsx").read_bytes() == before
    assert "must end in" in moe("judge", "--audit", "audit.pdf", "--model", model_folder)[2]


def test_no_cell_of_an_audit_is_a_formula(dictionary, tmp_path):
    names = ["=HYPERLINK(A1)", "+маса", "@сила", "http://маса"]
    audit = dictionary.index(
        Glossary([Concept(names, [Sense("=1+1 маса")]), Concept(["ом"])])
    ).audit()
    audit.save(tmp_path / "a.xlsx")
    audit.save(tmp_path / "a.csv")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert {cell.value for cell in cells} >= set(names)
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell.startswith((*"=+@",))]
