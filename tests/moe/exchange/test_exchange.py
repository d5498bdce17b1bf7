import csv

import openpyxl
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from moe import Labelled
from moe.evaluation.queries import read_labelled
from moe.exchange.export import EXPORTS, exported
from moe.exchange.feedback import Feedback
from moe.glossary.concept import Concept, Sense
from moe.glossary.loading import read_glossary

AMMETER = "прилад для вимірювання сили струму"

_text = st.text("абвїє'\",<>=+@-xyz1 ", max_size=12).map(lambda own: " ".join(f"{own}ж".split()))


@settings(max_examples=25)
@given(_text, _text, _text, _text, st.sampled_from(EXPORTS))
def test_an_export_reads_back_the_same(tmp_path_factory, name, synonym, text, note, suffix):
    columns = {"term (en)": "mass", "status": "deprecated", "source": note, "Примітка: моя": note}
    senses = [Sense(text + ".!", labels=("мех.", "опт."), columns=columns), Sense("друге")]
    concepts = [Concept([name, f"{synonym} 2"], senses, ["сила"]), Concept(["сила"])]
    (path := tmp_path_factory.getbasetemp() / f"out{suffix}").write_bytes(
        exported([(concepts, "uk")], suffix)
    )
    assert read_glossary(path).concepts == concepts


def test_tbx_has_the_standards_own_categories():
    columns = {
        "English": "mass; weight",
        "Статус": "Застарілий",
        "pos": "ім.",
        "status [weight]": "admitted",
    }
    root = etree.fromstring(
        exported([([Concept(["маса"], [Sense("міра", columns=columns)])], "uk")], ".tbx")
    )
    assert root.xpath("//langSet[@xml:lang='en']/tig/term/text()") == ["mass", "weight"]
    assert root.xpath("//tig[term='маса']/termNote/text()") == ["supersededTerm-admn-sts", "noun"]
    assert root.xpath("//tig[term='weight']/termNote/text()") == ["admittedTerm-admn-sts"]


def test_the_command_exports_the_whole_glossary(moe, model_folder, dictionary):
    assert moe("export", "all.tbx", "--model", model_folder)[0] == 0
    read = read_glossary("all.tbx").concepts
    assert [(c.names, c.definitions) for c in read] == [
        (c.names, c.definitions) for c in dictionary.concepts
    ]
    assert "already exists" in moe("export", "all.tbx", "--model", model_folder)[2]


def test_a_workbook_comes_back_with_answers_and_all_that_it_had(moe, model_folder, workbook):
    rows = [
        ["Запити"],
        ["№", "Опис", "Нотатка"],
        [1, AMMETER, "=A1"],
        [],
        [2, None, "x"],
        [3, "=маса"],
    ]
    path = workbook(Перший=rows, Другий=[["інше"]])
    book = openpyxl.load_workbook(path)
    book["Перший"]["C5"] = "=A5+1"
    book["Перший"]["B3"].font = openpyxl.styles.Font(italic=True)
    book.save(path)
    assert moe("find", "--queries", path, "--out", "a.xlsx", "--model", model_folder)[0] == 0
    sheet, other = openpyxl.load_workbook("a.xlsx")
    assert [cell.value for cell in sheet["D"]] == [
        None,
        "found term",
        "амперметр",
        None,
        None,
        "маса",
    ]
    assert (sheet["A3"].value, sheet["B3"].font.i, other["A1"].value) == (1, True, "інше")
    assert [cell.coordinate for row in sheet for cell in row if cell.data_type == "f"] == ["C5"]


def test_a_csv_file_keeps_its_separator_and_gets_no_formula(moe, model_folder, write):
    path = write(f"Що;Число\n{AMMETER};-5\n=1+1 маса;@x\n", "q.csv", "cp1251")
    asked = "--queries", path, "--model", model_folder, "--out"
    assert "1 'Що', 2 'Число'" in moe("find", *asked, "a.csv")[2]
    assert "another name" in moe("find", *asked, path, "--overwrite")[2]
    assert moe("coin", *asked, "a.csv", "--query-column", "що")[0] == 0
    with path.with_name("a.csv").open(encoding="utf-8-sig") as file:
        header, first, second = csv.reader(file, delimiter=";")
    assert (header[:3], first[:2], second[:2]) == (
        ["Що", "Число", "found term"],
        [AMMETER, "-5"],
        ["'=1+1 маса", "'@x"],
    )
    assert first[4] in ("new", "in use")


def test_a_later_mark_replaces_an_earlier_one_and_the_users_columns_stay(write):
    path = write("хто;опис;термін\nя;міра;маса\nвін;дія;сила\n", "marks.csv", "utf-8-sig")
    feedback = Feedback(path)
    feedback.mark("Дія", "робота")
    feedback.mark("=стан; газу", "тиск")
    feedback.mark("зайве", "ом")
    feedback.mark("зайве", None)
    expected = [("маса", "міра"), ("робота", "Дія"), ("тиск", "=стан; газу")]
    assert read_labelled(path) == [Labelled(*own) for own in expected]
    assert "я;міра;маса" in path.read_text("utf-8")
    assert '"=' not in path.read_text("utf-8")
