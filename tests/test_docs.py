import re
from pathlib import Path

import pytest
from pydantic import BaseModel

from experts import config as expert_config
from moe import config as moe_config

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (example,) = blocks("reference.md", "python")
    exec(example, {})
    assert "гігрометр" in capsys.readouterr().out


def test_the_config_example_loads(write):
    (example,) = blocks("configuration.md", "yaml")
    assert moe_config.load_config(write(example, "example.yaml")).router.fusion == "attention"


@pytest.mark.parametrize("module", [expert_config, moe_config])
def test_every_config_key_is_documented(module):
    page = set(re.findall(r"\w+", (DOCS / "configuration.md").read_text("utf-8")))
    models = [m for m in vars(module).values() if isinstance(m, type) and issubclass(m, BaseModel)]
    assert {key for model in models for key in model.model_fields} <= page
