import base64
import re
import shutil

import pytest
from lxml import html

from moe import Labelled, MoeError, ReverseDictionary, write_report


def rows(page, after):
    table = html.fromstring(page.read_text("utf-8")).xpath(f"{after}/following-sibling::table")[0]
    return [[cell.text_content().strip() for cell in row] for row in table][1:]


def test_a_folder_of_runs_becomes_one_page_that_loads_nothing(
    moe, tmp_path, model_folder, tiny, backbone
):
    shutil.copytree(model_folder, tmp_path / "runs" / "small")
    deep = {
        "experts.lm": {"kind": "pretrained", "backbone": str(backbone), "training": {"epochs": 1}}
    }
    deep = ReverseDictionary.train("sample", tmp_path / "runs" / "deep", "fast", tiny | deep)
    assert moe("report", "runs")[0] == 0

    page = tmp_path / "report.html"
    summary, record = rows(page, "//h1"), deep.mixture.report
    assert [row[0] for row in summary] == ["deep", "small"]
    # The held-out queries are made again, and are those that training measured.
    assert summary[0][-3] == str(record["held-out descriptions"])
    assert float(summary[0][-1]) == pytest.approx(record["held_out/mixture/acc@10"], abs=1e-3)
    ranks = [int(row[0]) for row in rows(page, "//h2[@id='worst']")]
    assert ranks == sorted(ranks, reverse=True) and ranks[-1] > 1

    tree = html.fromstring(page.read_text("utf-8"))
    assert all(re.match("data:|#", link) for _, _, link, _ in tree.iterlinks())
    charts = {
        own.get("alt"): base64.b64decode(own.get("src").split(",")[1]) for own in tree.iter("img")
    }
    assert b"pairs a second" in charts["Training curves of lm"]
    assert b"morpheme" in charts["Each expert's share of the gate"]
    assert b"q5" in charts["Memory against tokens at each level"]
    code, _, message = moe("report", "runs")
    assert code == 1 and "--overwrite" in message


def test_labelled_queries_stay_text_and_each_pair_is_a_run(tmp_path, routed_folder):
    query = "<script>alert(1)</script> a bird that hunts mice at night"
    write_report(routed_folder, tmp_path / "a.html", queries=[Labelled("swan", query)])
    assert [row[0] for row in rows(tmp_path / "a.html", "//h1")][1:] == [
        "model: birds",
        "model: toys",
    ]
    assert rows(tmp_path / "a.html", "//h2[@id='worst']")[0][1:] == [query, "swan", "owl"]
    assert "<script" not in (tmp_path / "a.html").read_text("utf-8")


def test_what_cannot_be_reported_is_refused(tmp_path, model_folder):
    with pytest.raises(MoeError, match="not a model folder"):
        write_report(tmp_path, tmp_path / "a.html")
    with pytest.raises(MoeError, match=r"must end in one of: \.html"):
        write_report(model_folder, tmp_path / "a.pdf")
    with pytest.raises(MoeError, match="none of the queries' terms"):
        write_report(model_folder, tmp_path / "a.html", queries=[Labelled("zzzz", "a thing")])
    assert not any(tmp_path.iterdir())
