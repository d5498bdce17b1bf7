"""Every channel's scores from `base`'s experts, on which routers are fitted and compared."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save
from torch import Tensor

from benchmarks.study.comparison import Comparison, Test
from benchmarks.study.runs import (
    SEEDS,
    descriptions,
    remembered,
    run,
    small_experts,
    with_language_model,
)
from moe.config import Config, Overrides, load_config
from moe.evaluation.metrics import ranks
from moe.mixture.documents import Document
from moe.mixture.mixture import new_router, slots
from moe.routing.pair import Pair
from moe.storage.atomic import write_file
from moe.training.holdout import garble
from moe.training.router_loop import Shortlists, fit_router, shortlist
from moe.training.thresholds import held_out
from router.router import Router

_GARBLED, _AT_ONCE = 300, 50
_KINDS = ["made", "typed", "labelled"]


@dataclass(frozen=True)
class Queries:
    """The descriptions, and then half-remembered terms."""

    texts: list[str]
    answers: list[list[int]]
    described: NDArray[np.bool_]
    tuning: NDArray[np.bool_]


def queries() -> Queries:
    task, chance = descriptions(), random.Random(1000)
    concepts = task.indexed.concepts
    drawn = chance.sample(range(len(concepts)), _GARBLED)
    texts = [own.description for own in task.queries]
    texts += [garble(concepts[i].term, chance) for i in drawn]
    described = np.arange(len(texts)) < len(task.queries)
    tuning = np.concatenate([task.tuning, np.arange(_GARBLED) % 2 == 0])
    return Queries(texts, task.answers() + [[i] for i in drawn], described, tuning)


def base_folders(seed: int) -> tuple[Path, Path]:
    """All seeds share one pretrained expert. It reads first sentences, which none holds out."""
    whole = run("mixtures", "base", descriptions(), 0, {})
    return small_experts(descriptions(), seed) if seed else whole, whole


class Bench:
    def __init__(self, seed: int) -> None:
        small, whole = base_folders(seed)
        self.queries, self.config = queries(), load_config("base", {"seed": seed})
        if not (path := Path(f"{small}.channels.safetensors")).exists():
            write_file(path, [save(_scores(with_language_model(small, whole), self.queries.texts))])
        stored = load_file(path)
        self.channels, self.popularity = stored["channels"], stored["popularity"]
        self.lift = self.config.router.bare_lift * stored["bare"]
        self.gate_input = stored["tokens"], stored["likeness"]
        held = {key[5:]: own for key, own in stored.items() if key.startswith("held.")}
        self.held_out = Shortlists(kinds=[_KINDS[kind] for kind in held.pop("kinds")], **held)

    def columns(self, config: Config) -> list[int]:
        return [i for i, slot in enumerate(slots(self.config)) if slot.expert in config.experts]

    def fitted(self, overrides: Overrides = ()) -> tuple[Router, list[int]]:
        """A router as training would fit it, and the channels that it reads."""
        torch.manual_seed(self.config.seed)
        config = load_config(self.config, overrides)
        router, columns = new_router(config), self.columns(config)
        lists = replace(self.held_out, channels=self.held_out.channels[:, columns])
        fit_router(router, lists, lambda *_: None)
        return router.trainable(), columns

    def routed(self, router: Router, columns: list[int]) -> list[int]:
        with torch.no_grad():
            _, gates = router.route(*self.gate_input)
        return self.ranks(
            lambda rows, own: router(own[:, columns], gates[rows], self.popularity)[0] + self.lift
        )

    @torch.no_grad()
    def ranks(self, logits: Callable[[slice, Tensor], Tensor]) -> list[int]:
        """`logits` gets some rows and their channels. No names guard follows it."""
        found: list[int] = []
        for start in range(0, len(self.channels), _AT_ONCE):
            rows = slice(start, start + _AT_ONCE)
            scores = logits(rows, self.channels[rows].float())
            found += ranks(scores.numpy(), self.queries.answers[rows]).tolist()
        return found


def compared(title: str, part: str, systems: Callable[[Bench], dict[str, list[int]]]) -> Comparison:
    """On the rows that no weight was tuned on."""

    def of(seed: int) -> dict[str, list[int]]:
        return dict(remembered(base_folders(seed)[0], part, lambda: systems(Bench(seed))))

    found, asked = [*map(of, SEEDS)], queries()
    tests = []
    for name, rows in (("Descriptions", asked.described), ("Garbled terms", ~asked.described)):
        own = {key: [np.array(seed[key])[rows].tolist() for seed in found] for key in found[0]}
        tests.append(Test(name, own, asked.tuning[rows], ~asked.tuning[rows]))
    return Comparison(title, tests)


def _scores(pair: Pair, texts: Sequence[str]) -> dict[str, Tensor]:
    mixture, scorer = pair.mixture, pair.search.scorer
    holdout, partial = held_out(mixture, [*map(Document.of, pair.concepts)], pair.index)
    held = vars(shortlist(partial, holdout.queries))
    held["kinds"] = torch.tensor([*map(_KINDS.index, held["kinds"])])
    picked = np.ones((len(texts), len(mixture.experts)), bool)
    found = (scorer.channels(texts[rows], picked[rows])[0] for rows in scorer.batches(len(texts)))
    tokens, likeness = scorer.gate_input(texts)
    arrays = {
        "channels": np.concatenate([own.astype(np.float16) for own in found]),
        "popularity": scorer.popularity,
        "bare": scorer.bare,
        "tokens": tokens,
        "likeness": likeness,
    }
    return {f"held.{key}": own.contiguous() for key, own in held.items()} | {
        key: torch.tensor(own) for key, own in arrays.items()
    }
