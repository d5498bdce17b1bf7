import json

import numpy as np
import pytest
import yaml

from benchmarks.study import comparison
from benchmarks.study.workspace import workspace
from moe.config import PRESETS, load_config


def test_a_gain_is_paired_and_each_query_s_rank_is_saved(tmp_path):
    ranks = {
        "old": [[1, 2, 4, 20]] * 2,
        "same": [[1, 2, 4, 20]] * 2,
        "new": [[1, 1, 2, 5], [1] * 4],
    }
    everything = np.ones(4, bool)
    test = comparison.Test("t", ranks, np.arange(4) < 2, everything)
    figures = test.figures(everything)
    assert figures["same"]["MRR"]["gain"] == [0, 0, 0]
    assert figures["new"]["at 1"] == {"mean": 0.75, "seeds": [0.5, 1], "gain": [0.5, 0.125, 0.875]}
    comparison.Comparison("c", [test]).save_ranks(tmp_path / "ranks.csv")
    assert (tmp_path / "ranks.csv").read_text().split("\n")[4] == "t,4,0,20,20,20,20,5,1"


@pytest.fixture
def logged(dictionary):
    report = dictionary.mixture.report
    return {f"{stage}/{key}" for stage, own in report["curves"].items() for key in own} | {*report}


def test_the_workspace_shows_only_what_training_logs(dictionary, logged):
    shown = set()
    for section in workspace("team", dictionary.mixture.config).sections[:-1]:
        for panel in section.panels:
            shown.update(getattr(panel, "metrics", None) or (panel.x, *panel.y))
    assert len(shown) > 20 and shown <= logged


def test_the_sweep_sets_real_keys_and_follows_a_logged_figure(logged):
    sweep = yaml.safe_load((PRESETS / "wandb" / "sweep.yaml").read_text())
    drawn = {key: own.get("max") or own["values"][-1] for key, own in sweep["parameters"].items()}
    config = load_config("fast", [json.dumps(drawn)])
    assert (config.router.fusion, config.experts["morpheme"].dimension) == ("mlp", 512)
    assert sweep["metric"]["name"] in logged
