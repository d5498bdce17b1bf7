import json
import re
import shlex
from pathlib import Path

import pytest
from pydantic import BaseModel

from experts import config as expert_config
from moe import config as moe_config
from moe.cli.parser import build_parser

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def commands(page):
    """The arguments of each example, but not of a pattern of options."""
    text = (DOCS / page).read_text("utf-8")
    lines = re.findall(r"^(?:accelerate .*-m |echo .*\| )?moe (.*)", text, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines if not re.search(r"\.\.\.|\[", line)]


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("reference.md", "гігрометр"),
        ("subwords.md", "&Тиск&"),
        ("domains.md", "birds сова"),
        ("research.md", "boundaries_loss"),
    ],
)
def test_the_python_example_runs(tmp_path, monkeypatch, capsys, page, printed):
    monkeypatch.chdir(tmp_path)
    (example,) = blocks(page, "python")
    exec(example, {})
    assert printed in capsys.readouterr().out


@pytest.mark.parametrize("page", ["configuration.md", "subwords.md", "domains.md", "research.md"])
def test_the_config_example_loads(write, page):
    (example,) = blocks(page, "yaml")
    config = moe_config.load_config(write(example, "example.yaml"))
    assert config != moe_config.load_config("fast")


@pytest.mark.parametrize("module", [expert_config, moe_config])
def test_every_config_key_is_documented(module):
    page = set(re.findall(r"\w+", (DOCS / "configuration.md").read_text("utf-8")))
    models = [m for m in vars(module).values() if isinstance(m, type) and issubclass(m, BaseModel)]
    assert {key for model in models for key in model.model_fields} <= page


def test_every_link_leads_to_a_file_and_a_heading():
    def anchors(page):
        titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    for page in (DOCS.parent / "README.md", *DOCS.glob("*.md")):
        for path, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (
                page.name,
                path,
                anchor,
            )


def test_every_command_is_one_that_moe_takes():
    lines = [line for page in ("../README.md", *DOCS.glob("*.md")) for line in commands(page)]
    verbs = {build_parser().parse_args(line).command for line in lines}
    assert len(verbs) > 12


def test_the_terminologist_s_commands_work_in_order(moe, tmp_path, dictionary, tiny, workbook):
    workbook(queries=[["description"], ["сила на площу"]]).rename(tmp_path / "descriptions.xlsx")
    dictionary.export(tmp_path / "glossary.xlsx")
    ran = []
    for verb, *rest in commands("your-glossary.md"):
        if verb != "serve":
            quick = ["--config", "fast", "--set", json.dumps(tiny)] * (verb == "train")
            code, _, message = moe(verb, *rest, *quick)
            assert code == 0, message
            ran.append(verb)
    assert {"train", "find", "add", "export"} <= {*ran}
