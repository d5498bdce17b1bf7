import re
from pathlib import Path

import pytest
from pydantic import BaseModel

from experts import config as expert_config
from moe import config as moe_config

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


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
