"""Build the project's W&B workspace: python -m benchmarks.study.workspace ENTITY"""

import argparse
from collections.abc import Sequence

import wandb_workspaces.reports.v2 as panels
import wandb_workspaces.workspaces as workspaces

from moe.config import Config, load_config

_OF_AN_EXPERT = ("loss", "accuracy", "pairs_a_second", "memory_mb")


def _curves(stage: str, keys: Sequence[str]) -> list[panels.LinePlot]:
    return [panels.LinePlot(f"{stage}: {key}", f"{stage}/step", [f"{stage}/{key}"]) for key in keys]


def workspace(entity: str, config: Config) -> workspaces.Workspace:
    """For the experts of this config. Runs are listed by their groups."""
    names = [*config.experts]
    shares = [f"router/share_{name}" for name in names]
    sections = {
        "Held-out queries": [
            panels.BarPlot(key, [f"held_out/{name}/{key}" for name in own])
            for key, own in (
                ("acc@1", ["mixture"]),
                ("acc@10", ["mixture", *names]),
                ("gate", names),
            )
        ],
        "Router": [
            *_curves("router", ("loss", "balance", "entropy")),
            panels.LinePlot("gate shares", "router/step", shares),
        ],
        **{
            f"Expert: {name}": _curves(name, _OF_AN_EXPERT)
            for name, own in config.experts.items()
            if own.kind != "lexical"
        },
        "Answers": [panels.WeavePanelSummaryTable(table_name="answers")],
    }
    return workspaces.Workspace(
        entity,
        config.tracking.project,
        "Morphemoe",
        [workspaces.Section(name, own, is_open=True) for name, own in sections.items()],
        runset_settings=workspaces.RunsetSettings(groupby=[workspaces.Metric("Group")]),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("entity", help="your W&B user or team; run 'wandb login' first")
    parser.add_argument("--config", default="base", help="whose experts and project to show")
    arguments = parser.parse_args()
    print(workspace(arguments.entity, load_config(arguments.config)).save().url)


if __name__ == "__main__":
    main()
