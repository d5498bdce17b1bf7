"""Following a run in Weights & Biases. Nothing is sent unless the user chooses `online`."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from moe.config import Config
from moe.errors import MoeError


def metric_name(pair: str) -> str:
    """W&B reads `/`, `.` and `*` in a key as its own signs."""
    return re.sub(r"[^\w-]+", "_", pair)


class Tracker:
    """With no run, as on all but the main process, it records nothing."""

    def __init__(self, run: Any = None, prefix: str = "") -> None:
        self.run = run
        self._prefix = prefix
        self._stages: set[str] = set()

    def of(self, pair: str) -> "Tracker":
        """The same run, with a pair's name before each key."""
        return Tracker(self.run, f"{metric_name(pair)}/") if pair else self

    def log_step(self, stage: str, step: int, figures: Mapping[str, float]) -> None:
        """Each stage is plotted against its own step count."""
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
            group=group,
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
