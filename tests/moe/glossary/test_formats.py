import csv
import datetime
import io
import json
import struct
import unicodedata
import zipfile

import openpyxl
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from moe import Layout, MoeError
from moe.glossary import files
from moe.glossary.columns import holding
from moe.glossary.loading import READERS, read_glossary

ROWS = [("маса", "міра інертності, у кг"), ("об'єм", "місткість тіла; її міряють у м³")]
RECORDS = [{"term": term, "definition": text} for term, text in ROWS]


def contents(path, **layout):
    return [(c.term, *c.definitions) for c in read_glossary(path, layout=Layout(**layout)).concepts]


def problems(path, **layout):
    return [(p.kind, p.place) for p in read_glossary(path, layout=Layout(**layout)).problems]


@pytest.mark.parametrize(
    "shape",
    [
        RECORDS,
        [{"Термін": term, "ОЗНАЧЕННЯ": text} for term, text in ROWS],
        dict(ROWS),
        [list(row) for row in ROWS],
        [{term: text} for term, text in ROWS],
        {term: {"def": text} for term, text in ROWS},
        {term: [text] for term, text in ROWS},
        {f"e{i}": own for i, own in enumerate(RECORDS)},
        {"title": "Словник", "anything": RECORDS},
        {"glossary": dict(ROWS)},
        [{"term": term, "senses": [{"definition": text}]} for term, text in ROWS],
        [{"uk": own, "en": {"term": "x"}} for own in RECORDS],
        [{"term": {"uk": term, "en": "x"}, "definition": {"uk": text}} for term, text in ROWS],
        {f"e{i}": {"uk": own} for i, own in enumerate(RECORDS)},
    ],
)
def test_every_shape_of_json_and_yaml_reads_alike(write, shape):
    assert contents(write(json.dumps(shape, indent=1), "g.json")) == ROWS
    assert contents(write(yaml.dump(shape, sort_keys=False), "g.yaml", "utf-16")) == ROWS


@pytest.mark.parametrize("name", ["g.jsonl", "g.json"])
def test_json_lines(write, name):
    path = write("\n\n".join(map(json.dumps, [*RECORDS, {"definition": "сирота"}])), name)
    assert contents(path) == ROWS
    assert problems(path) == [("skipped line", f"{name}:5")]


def test_values_stay_as_typed_and_a_repeated_key_is_not_lost(write):
    text = "no: ні\n1.10: версія\nnull: нуль\ndata: [дані, факти]\nterm: слово\nno: номер\n"
    assert contents(write(text, "g.yml")) == [
        ("no", "ні", "номер"),
        ("1.10", "версія"),
        ("null", "нуль"),
        ("data", "дані", "факти"),
        ("term", "слово"),
    ]
    assert contents(write('{"a": "x", "a": "y"}', "g.json")) == [("a", "x", "y")]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Tермiн ", ("term", None)),
        ("Ви́значення", ("definition", None)),
        ("English", ("term", "en")),
        ("Англійський відповідник", ("term", "en")),
        ("Термін (англ.)", ("term", "en")),
        ("Термін німецькою мовою", ("term", "de")),
        ("definition_uk", ("definition", "uk")),
        ("en-US", ("term", "en")),
        ("Переклад", ("term", "und")),
        ("Синонім 2", ("synonyms", None)),
        ("№ з/п", ("id", None)),
        ("ID", ("id", None)),
        ("Term ID", (None, None)),
        ("term (id)", ("term", "id")),
        ("Примітка", (None, None)),
    ],
)
def test_what_a_title_holds(title, expected):
    assert holding(title) == expected


def test_a_workbook_as_people_make_it(workbook):
    path = workbook(
        Про=[["Уклав відділ"]],
        Терміни=[
            ["Терміни"],
            [],
            [None, "№", "Термін", "Визначення", "English", "Статус", "Дата"],
            [None, 1, *ROWS[0], "mass", "рекомендований", datetime.datetime(2024, 5, 1)],
            [None, 2, None, "товща"],
            [],
            [None, 3, *ROWS[1]],
            [None, 4, None, "сирота"],
            [None, 5, *ROWS[1]],
            [None, 6, 404, "#NAME?"],
        ],
        merged="C4:C5",
    )
    mass, volume, number = read_glossary(path).concepts
    assert (mass.definitions, volume.definitions) == ([ROWS[0][1], "товща"], [ROWS[1][1]])
    assert (mass.equivalents, mass.cell("status")) == ({"en": ["mass"]}, "рекомендований")
    assert (mass.columns["Дата"], number.term) == ("2024-05-01", "404")
    sheet = "book.xlsx[Терміни]"
    assert problems(path) == [
        ("skipped sheet", "book.xlsx[Про]"),
        ("skipped line", f"{sheet}:1"),
        ("repeated term", f"{sheet}:5"),
        ("skipped line", f"{sheet}:8"),
        ("spreadsheet error", f"{sheet}:10"),
        ("duplicate", f"{sheet}:9"),
    ]


def test_every_sheet_is_read_unless_one_is_named(workbook):
    path = workbook(A=[["term", "definition"], ROWS[0]], B=[["опис", "слово"], ROWS[1][::-1]])
    assert (contents(path), contents(path, sheet="b")) == (ROWS, ROWS[1:])
    with pytest.raises(MoeError, match="no sheet is 'C'; it has: A, B"):
        contents(path, sheet="C")


def test_unclear_columns_are_listed_and_can_be_named(workbook):
    path = workbook(A=[["Мій словник"], ["Що", "Чому"], *ROWS])
    with pytest.raises(MoeError, match=r"the columns are: 1 'Що', 2 'Чому'.*--term-column"):
        contents(path)
    with pytest.raises(MoeError, match=r"no column is named 'definition'.* 2 'Чому'"):
        contents(path, term="що")
    assert contents(path, term="що", definition="ЧОМУ") == ROWS
    assert contents(path, term="Що", definition="") == [row[:1] for row in ROWS]
    assert contents(workbook(A=ROWS), term="1", definition="2") == ROWS
    assert problems(workbook(A=ROWS), term="1", definition="2") == [
        ("possible title", "book.xlsx:1")
    ]
    assert contents(workbook(A=[row[:1] for row in ROWS])) == [row[:1] for row in ROWS]


def test_the_headwords_are_in_the_language_that_is_asked_for(write):
    path = write("EN;UA;Визначення (укр.)\nmass;маса;міра\nforce;;\n", "g.csv", "utf-8-sig")
    glossary = read_glossary(path)
    assert (contents(path), glossary.language) == ([("маса", "міра")], "uk")
    assert "--language" in glossary.notes[0]
    assert problems(path) == [("skipped line", "g.csv:3")]
    assert contents(path, language="English") == [("mass",), ("force",)]
    with pytest.raises(MoeError, match=r"no terms in 'de'; it has: en \(2\), uk \(1\)"):
        contents(path, language="de")


def test_the_only_definitions_are_read_whatever_their_language(write):
    assert contents(write("Термін;Визначення (укр.)\nмаса;міра\n", "g.csv")) == [("маса", "міра")]


def test_names_of_languages_among_the_entries_make_no_header(write, workbook):
    text = "маса – міра\nмова – наприклад, англійська, німецька, польська\n"
    assert [row[0] for row in contents(write(text))] == ["маса", "мова"]
    assert contents(workbook(A=[["bit"], ["IT"], ["byte"]])) == [("bit",), ("IT",), ("byte",)]


def test_broken_and_circular_redirects_have_their_rows(workbook):
    path = workbook(
        A=[["term", "definition"], ["a", "= b"], ["b", "= a"], ["c", "= d"], ["e"], ["e"]]
    )
    assert sorted(problems(path)) == [
        ("broken redirect", "book.xlsx:4"),
        ("circular redirect", "book.xlsx:3"),
        ("duplicate", "book.xlsx:6"),
    ]


TBX_2019 = """<?xml version="1.0" encoding="{}"?>
<tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:min="http://www.tbxinfo.net/ns/min"><text><body>
<conceptEntry id="c1"><min:subjectField>механіка</min:subjectField>
 <langSec xml:lang="uk-UA"><descripGrp><descrip type="definition">міра <hi>інертності</hi></descrip>
  <admin type="source">ДСТУ</admin></descripGrp>
  <termSec><term>вага</term>
   <termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></termSec>
  <termSec><term>маса</term><min:partOfSpeech>noun</min:partOfSpeech></termSec></langSec>
 <langSec xml:lang="en"><termSec><term>mass</term></termSec></langSec>
</conceptEntry></body></text></tbx>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1251"])
def test_tbx_keeps_languages_subjects_and_each_terms_status(write, encoding):
    (mass,) = read_glossary(write(TBX_2019.format(encoding), "g.tbx", encoding)).concepts
    assert (mass.names, mass.labels) == (["маса", "вага"], ["механіка"])
    assert mass.definitions == ["міра інертності"]
    assert mass.columns == {
        "source": "ДСТУ",
        "part of speech": "noun",
        "status [вага]": "deprecated",
        "term (en)": "mass",
    }


def test_tbx_cannot_read_another_file(write):
    secret = write("таємниця", "secret.txt")
    text = f'<!DOCTYPE a [<!ENTITY x SYSTEM "{secret.as_uri()}">]><a><termEntry>&x;</termEntry></a>'
    with pytest.raises(MoeError, match="not valid XML"):
        read_glossary(write(text, "g.tbx"))


def test_dsl_and_stardict(write, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    pytest.importorskip("pyglossary")
    cards = "".join(f"{term}\n\t[m1][b]{text}[/b][/m]\n\n" for term, text in ROWS)
    assert contents(write(f'#NAME "Test"\n\n{cards}', "g.dsl", "utf-16")) == ROWS

    index, body = b"", b""
    for term, text in ROWS:
        index += term.encode() + b"\0" + struct.pack(">II", len(body), len(text.encode()))
        body += text.encode()
    (tmp_path / "s.idx").write_bytes(index)
    (tmp_path / "s.dict").write_bytes(body)
    facts = f"version=3.0.0\nbookname=T\nwordcount=2\nidxfilesize={len(index)}\nsametypesequence=m"
    assert contents(write(f"StarDict's dict ifo file\n{facts}\n", "s.ifo")) == ROWS


LAUGHS = "a: &a [x, x]\n" + "".join(
    f"{b}: &{b} [{', '.join(['*' + a] * 9)}]\n"
    for a, b in zip("abcdefghij", "bcdefghijk", strict=True)
)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.json", '[{"term": "a"},\n{"term" "b"}]', "g.json:2: not valid JSON"),
        ("g.json", "[" * 100_000, "nested"),
        ("g.json", '["\\ud800"]', "half of a character"),
        ("g.json", '[{"x": "a", "y": "b"}]', "the columns are: 1 'x', 2 'y'"),
        ("g.yaml", "a: b\nc: d: e\n", "g.yaml:2: not valid YAML"),
        ("g.yaml", "[" * 100_000, "nest"),
        ("g.yaml", LAUGHS, "repeated too much"),
        ("g.yaml", "&a [*a]", "nested"),
        ("g.tbx", "<html/>", "no termEntry"),
        ("g.xlsx", "term,definition", "cannot be read as a workbook"),
        ("g.csv", "term,word,definition\na,b,c\n", "choose one with --term-column"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_cause(write, name, text, message):
    with pytest.raises(MoeError, match=message):
        read_glossary(write(text, name))


def test_a_workbook_counts_at_its_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10_000)
    with zipfile.ZipFile(tmp_path / "g.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 100_000)
    with pytest.raises(MoeError, match="limit"):
        read_glossary(tmp_path / "g.xlsx")


def test_the_real_glossaries(data):
    glosario = data / "glossaries/glosario.yml"
    english, ukrainian = (read_glossary(glosario, layout=Layout(language=c)) for c in (None, "uk"))
    assert (english.counts["entries"], ukrainian.counts["entries"]) == (633, 123)
    path = next(own for own in ukrainian.concepts if own.term == "абсолютний шлях")
    assert path.equivalents["en"] == ["absolute path"]
    assert "у файловій системі незалежно" in path.definitions[0]
    weblate = read_glossary(data / "glossaries/weblate_uk.tbx")
    assert (weblate.counts["entries"], weblate.language) == (104, "uk")


_text = st.text("абвгґдеїєжщь'\",;:<>|\\{}#- \nxyz09", min_size=1, max_size=20).map(
    lambda s: f"ж{s}щ"
)


@settings(max_examples=30)
@given(st.lists(_text, min_size=1, max_size=5), st.sampled_from(",;\t"), st.booleans())
def test_any_text_reads_the_same_from_every_format(tmp_path_factory, texts, separator, decomposed):
    rows = [[f"термін {i}", text] for i, text in enumerate(texts)]
    header = [unicodedata.normalize("NFD" if decomposed else "NFC", "термі́н"), "ОПИС"]
    folder, table, book = tmp_path_factory.getbasetemp(), io.StringIO(), openpyxl.Workbook()
    csv.writer(table, delimiter=separator).writerows([header, *rows])
    for row in [header, *rows]:
        book.active.append(row)
    book.save(folder / "p.xlsx")
    (folder / "p.csv").write_bytes(table.getvalue().encode("utf-16"))
    (folder / "p.json").write_text(json.dumps(dict(rows)))
    (folder / "p.yaml").write_text(yaml.dump(rows))
    expected = [(term, " ".join(text.split())) for term, text in rows]
    for suffix in ("xlsx", "csv", "json", "yaml"):
        assert contents(folder / f"p.{suffix}") == expected


_pieces = ["term", "definition", "en", "маса", *"\n\t,;\"'[]{}:=@&*-– ", "<termEntry>", "\0", "1"]


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(_pieces), max_size=25),
    st.sampled_from(sorted({*READERS} - {".ifo", ".dsl", ".dz"})),
)
def test_any_file_is_read_or_refused_in_words(tmp_path_factory, pieces, suffix):
    (path := tmp_path_factory.getbasetemp() / f"any{suffix}").write_text("".join(pieces), "utf-8")
    try:
        assert all(concept.term for concept in read_glossary(path).concepts)
    except MoeError as error:
        assert path.name in str(error)
