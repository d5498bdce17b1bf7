"""Following a run in Weights & Biases. Nothing is sent unless the user chooses `online`."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from moe.config import Config
from moe.errors import MoeError
from moe.storage.atomic import write_file

_POINTS = 100  # of a curve that is kept


def metric_name(pair: str) -> str:
    """W&B reads `/`, `.` and `*` in a key as its own signs."""
    return re.sub(r"[^\w-]+", "_", pair)


class Tracker:
    """It keeps the curves for the model's folder. With no run, W&B records nothing."""

    def __init__(self, run: Any = None, prefix: str = "", journal: Path | None = None) -> None:
        self.run = run
        self._prefix, self._journal = prefix, journal
        self._stages: set[str] = set()
        self._steps: dict[str, dict[str, Mapping[str, float]]] = defaultdict(dict)  # by stage
        if journal and journal.exists():
            self._steps |= json.loads(journal.read_bytes())

    def of(self, pair: str, checkpoints: Path) -> Tracker:
        """The same run, with a pair's name before each key, and curves that outlast a kill."""
        prefix = f"{metric_name(pair)}/" if pair else ""
        return Tracker(self.run, prefix, checkpoints / "curves.json")

    def save(self) -> None:
        if self._journal:
            write_file(self._journal, [json.dumps(self._steps).encode()])

    def curves(self) -> dict[str, dict[str, list[float]]]:
        """For each stage, `step` and its figures, as means over runs of steps."""
        curves = {}
        for stage, steps in self._steps.items():
            rows = [{"step": int(step), **figures} for step, figures in steps.items()]
            table = np.array([[*row.values()] for row in rows])
            means = [own.mean(0) for own in np.array_split(table, min(len(rows), _POINTS))]
            curves[stage] = dict(zip(rows[0], np.round(means, 4).T.tolist(), strict=True))
        return curves

    def log_step(self, stage: str, step: int, figures: Mapping[str, float]) -> None:
        """Each stage is plotted against its own step count."""
        self._steps[stage][str(step)] = figures
        if self.run:
            if (stage := self._prefix + stage) not in self._stages:
                self._stages.add(stage)
                self.run.define_metric(f"{stage}/*", step_metric=f"{stage}/step")
            self.run.log({f"{stage}/{k}": v for k, v in {"step": step, **figures}.items()})

    def log_results(
        self, figures: Mapping[str, float], answers: Sequence[Mapping[str, Any]] = ()
    ) -> None:
        if self.run:
            self.run.log({self._prefix + key: value for key, value in figures.items()})
            self.log_table("answers", answers)

    def log_table(self, name: str, rows: Sequence[Mapping[str, Any]]) -> None:
        if self.run and rows:
            import wandb

            cells = [[row.get(column) for column in rows[0]] for row in rows]
            self.run.log({self._prefix + name: wandb.Table(columns=list(rows[0]), data=cells)})


@contextmanager
def tracked(config: Config, group: str, main_process: bool = True) -> Iterator[Tracker]:
    """A run for the length of a training. A resumed training starts a new run in its `group`."""
    mode: Any = config.tracking.mode or os.environ.get("WANDB_MODE") or "offline"
    if mode == "disabled" or not main_process:
        yield Tracker()
        return
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    import wandb

    try:
        run = wandb.init(
            project=config.tracking.project,
            entity=config.tracking.entity,
            name=config.tracking.name,
            group=config.tracking.group or group,
            tags=config.tracking.tags,
            config=config.model_dump(mode="json"),
            mode=mode,
            settings=wandb.Settings(console="off", silent=mode == "offline", disable_git=True),
        )
    except (wandb.Error, ValueError) as error:
        raise MoeError(
            f"W&B could not start ({str(error).splitlines()[0]}); "
            "run 'wandb login', or set tracking.mode=offline"
        ) from error
    failed = True
    try:
        yield Tracker(run)
        failed = False
    finally:
        run.finish(exit_code=int(failed))
