import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moe import MoeError
from moe.glossary import files
from moe.glossary.loading import read_glossary

ROWS = [
    ("маса", "міра інертності тіла, яку вимірюють у кілограмах"),
    ("закон Бойля – Маріотта", "тиск газу – величина, обернена до його об'єму"),
    ("їдкість", "здатність речовини роз'їдати ґрунт; її мають кислоти"),
]


def contents(path):
    return [(c.term, *c.definitions) for c in read_glossary(path).concepts]


def table(separator, header=("term", "definition"), rows=ROWS):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([header, *rows])
    return text.getvalue()


def lines(form):
    return "".join(form.format(*row) for row in ROWS)


FORMS = {
    "articles.txt": lines("{} @\n– {}\n\n"),
    "crlf.txt": lines("{} @\r\n- {}\r\n\r\n\r\n"),
    "no-dash.txt": lines("{} @\n{}\n"),
    "one-line.txt": lines("{} @ − {}\n"),
    "dashes.txt": lines("{} – {}\n"),
    "hyphens.txt": lines("{} - {}\n\n"),
    "tabs.txt": lines("{}\t{}\n"),
    "table.txt": table("\t"),
    "commas.csv": table(","),
    "semicolons.CSV": table(";", ("ТЕРМІН", " Визначення ")),
    "titled.csv": "Словник;\n;\n" + table(";") + ";\n",
    "tabs.tsv": table("\t"),
    "headless.tsv": lines("{}\t{}\n"),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
@pytest.mark.parametrize("name", FORMS)
def test_every_form_and_encoding_reads_alike(write, name, encoding):
    text = FORMS[name].replace("−", "-") if encoding == "cp1251" else FORMS[name]
    assert contents(write(text, name, encoding)) == ROWS


def test_a_list_of_terms_keeps_its_dashes(write):
    terms = ["закон Бойля – Маріотта", "маса", "ефект Джоуля – Томсона"]
    assert contents(write("\n".join(terms))) == [(term,) for term in terms]


def test_signs_tell_terms_apart(write):
    text = "C – a language\nC++ – its heir\nC# – a cousin\nR&D – research and development\n"
    assert [row[0] for row in contents(write(text))] == ["C", "C++", "C#", "R&D"]


def test_a_plain_line_is_taken_to_the_letter_unless_it_has_dictionary_notes(write):
    text = "Python 2 – old\nPython 3 – new\nцифрове фото – знімок\nлупа, -и [скло] опт. – лінза\n"
    names = [concept.names for concept in read_glossary(write(text)).concepts]
    assert names == [["Python 2"], ["Python 3"], ["цифрове фото"], ["лупа", "скло"]]


def test_lines_may_differ_in_separator_or_have_none(write):
    text = "маса – міра інертності\nсила – дія\nтиск: сила на одиницю площі\nзакон Біо – Савара\n"
    assert contents(write(text))[2:] == [("тиск", "сила на одиницю площі"), ("закон Біо – Савара",)]


def test_a_title_line_is_pointed_out(write):
    glossary = read_glossary(write("Словник\nТермін – Визначення\n" + FORMS["dashes.txt"]))
    assert [problem.kind for problem in glossary.problems] == ["possible title", "skipped line"]


@pytest.mark.parametrize("body", ["=SUM(A1:A9)", "Те саме, що маса, але для обертання."])
def test_a_definition_that_only_resembles_a_redirect_stays(write, body):
    assert contents(write(table(",", rows=[("x", body)]), "g.csv")) == [("x", body)]


def test_other_columns_are_kept(write):
    text = "term,definition,synonyms,subject,en\nлупа,лінза,скло; оптика,опт.,loupe\n"
    (concept,) = read_glossary(write(text, "g.csv")).concepts
    assert (concept.names, concept.labels) == (["лупа", "скло", "оптика"], ["опт."])
    assert concept.senses[0].columns == {"en": "loupe"}


def test_senses_redirects_and_references_meet_in_one_concept(write):
    text = (
        "зсув 1 @\n– рух шарів. Див. також сферична аберація, нісенітниця.\n\n"
        "зсув 2 @\n– зміна частоти.\n\nаберація сферична @\n– вада лінзи.\n\n"
        "зрушення @\n= зміщення.\n\nзміщення @\n= Зсув 2.\n\nвада @\n= сферичні аберації.\n"
    )
    glossary = read_glossary(write(text))
    shift, aberration = glossary.concepts
    assert set(shift.names) == {"зсув", "зрушення", "зміщення"}
    assert shift.definitions[1] == "зміна частоти."
    assert shift.related == ["аберація сферична"]
    assert aberration.names == ["аберація сферична", "вада"]
    assert {(p.kind, p.place) for p in glossary.problems} == {
        ("inexact redirect", "glossary.txt:16"),
        ("broken cross-reference", "glossary.txt:1"),
    }


def test_broken_and_circular_redirects_are_reported_and_keep_their_names(write):
    glossary = read_glossary(write("альфа @\n= бета.\n\nбета @\n= альфа.\n\nгама @\n= омега.\n"))
    assert [set(c.names) for c in glossary.concepts] == [{"альфа", "бета"}, {"гама", "омега"}]
    assert [p.kind for p in glossary.problems] == ["circular redirect", "broken redirect"]
    assert glossary.counts["redirects unresolved"] == 3


def test_no_row_is_dropped_silently(write):
    text = "Title\nterm,definition\nmass,inertia\n,an orphan\nMass,inertia\n"
    problems = read_glossary(write(text, "g.csv")).problems
    assert [(p.kind, p.place) for p in problems] == [
        ("skipped line", "g.csv:1"),
        ("skipped line", "g.csv:4"),
        ("duplicate", "g.csv:5"),
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.txt", " \n\n", "empty"),
        ("g.csv", "term,definition\n", "no entries"),
        ("g.csv", "a,b\nmass,inertia\n", "no column is named 'term'"),
        ("g.csv", "term,notes\nmass,inertia\n", "no column is named 'definition'"),
        ("g.csv", "term,definition\nmass,inertia, or weight\n", "g.csv:2: more cells"),
        ("g.csv", 'term,definition\nmass,"inertia\nforce,push\n', "g.csv:2: .*quotes"),
        ("g.txt", "маса @\n– інертність.\n\nсила\n– дія.\n", "g.txt:4: .* no '@'"),
        ("g.txt", "маса – " + "дуже " * 5000, "g.txt:1: past the limit"),
        ("g.pdf", "%PDF", "cannot read this format"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(write, name, text, message):
    with pytest.raises(MoeError, match=message):
        read_glossary(write(text, name))


def test_an_oversized_file_is_refused(write, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10)
    with pytest.raises(MoeError, match="limit"):
        read_glossary(write("mass – a measure of inertia"))


PHRASES = st.text("абвгaz[](),.12=–- ", min_size=1, max_size=20).map(lambda text: "ф" + text)


@given(st.lists(st.tuples(PHRASES, st.sampled_from("–="), PHRASES), min_size=1, max_size=6))
def test_every_entry_is_accounted_for(tmp_path_factory, entries):
    path = tmp_path_factory.getbasetemp() / "random.txt"
    path.write_text("".join("{} @\n{} {}\n\n".format(*entry) for entry in entries), "utf-8-sig")
    total, *parts = read_glossary(path).counts.values()
    assert total == sum(parts) == len(entries)


def test_the_sample_is_clean(sample):
    assert 280 <= len(sample.concepts) <= 320
    assert sample.problems == []
    assert len(sample.splits["combined"]) > 2000
