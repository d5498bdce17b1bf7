"""The learned router beside fixed weights and an oracle, and what holds it back."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from benchmarks.study.bench import Bench, compared
from benchmarks.study.comparison import Comparison
from moe.evaluation.metrics import ranks
from moe.mixture.mixture import new_router

_FACTORS = (0, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10, 20, 40)
_ORACLE_FACTORS = (0, 3, 20)


class _Parts:
    """Each expert's part in the logits at the preset's weights: [queries, experts, concepts]."""

    @torch.no_grad()
    def __init__(self, bench: Bench) -> None:
        self.bench, self.router = bench, new_router(bench.config).trainable()
        self.parts = torch.cat([self.of(own.float()) for own in bench.channels.split(50)])
        self.prior = bench.config.router.popularity * bench.popularity + bench.lift
        self.ones = torch.ones(self.parts.shape[1])

    def of(self, channels: Tensor) -> Tensor:
        experts = len(self.bench.config.experts)
        found: Tensor = self.router.fusion(channels, torch.ones(len(channels), experts) / experts)
        return found.detach()

    def ranks(self, factors: Tensor, parts: Tensor | None = None) -> np.ndarray:
        """`factors` are [experts], or [queries, experts]."""
        logits = (factors[..., None, :] @ (self.parts if parts is None else parts))[:, 0]
        return ranks((logits + self.prior).numpy(), self.bench.queries.answers)

    def changed(self, factors: Tensor, expert: int, value: float) -> Tensor:
        return factors.index_fill(0, torch.tensor(expert), value)

    def tuned(self) -> np.ndarray:
        """One factor for each expert, for the best MRR on the tuning rows of both kinds."""
        factors, rows = self.ones, self.bench.queries.tuning
        for expert in [*range(len(factors))] * 2:
            tried = (self.changed(factors, expert, value) for value in _FACTORS)
            factors = max(tried, key=lambda own: float((1 / self.ranks(own)[rows]).mean()))
        return self.ranks(factors)

    def oracle(self, blind: bool) -> np.ndarray:
        """For each query, the best of the gates that turn one expert off, up or far up.

        A `blind` one chooses among changes of the same size that were made for another query.
        """
        found, usual = [self.ranks(self.ones)], self.parts.sum(1)
        for expert in range(len(self.ones)):
            pair = torch.stack([usual, self.parts[:, expert].roll(97 * blind, 0)], 1)
            found += [self.ranks(torch.tensor([1.0, own - 1]), pair) for own in _ORACLE_FACTORS]
        return np.min(found, 0)

    def by_scores(self) -> np.ndarray:
        """A gate that reads, instead of words, how far each expert's best concepts stand out."""

        def sureness(parts: Tensor, likeness: Tensor) -> Tensor:
            best = parts.topk(5).values
            return torch.cat([best[..., 0], best[..., 0] - best[..., 4], likeness[:, None]], 1)

        held = self.bench.held_out
        parts = self.of(held.channels)
        seen = sureness(parts, held.likeness)
        centre, spread = seen.mean(0), seen.std(0) + 1e-6
        gate = nn.Linear(seen.shape[1], len(self.ones), bias=False)
        nn.init.zeros_(gate.weight)
        optimiser = torch.optim.Adam(gate.parameters(), 0.02, weight_decay=0.1)
        for _ in range(self.bench.config.router.steps):
            logits = (gate((seen - centre) / spread).exp()[:, None] @ parts)[:, 0]
            logits = logits + self.bench.config.router.popularity * held.popularity
            optimiser.zero_grad()
            cross_entropy(logits, torch.zeros(len(logits), dtype=torch.long)).backward()
            optimiser.step()
        asked = sureness(self.parts, self.bench.gate_input[1])
        return self.ranks(gate((asked - centre) / spread).exp().detach())


def _rivals(bench: Bench) -> dict[str, list[int]]:
    fixed = _Parts(bench)
    return {
        "Fixed, tuned on descriptions": fixed.ranks(fixed.ones).tolist(),
        "Fixed, tuned on both kinds": fixed.tuned().tolist(),
        "Equal weights": bench.ranks(lambda _, channels: channels.mean(1)),
        "Learned router": bench.routed(*bench.fitted()),
        "Oracle": fixed.oracle(blind=False).tolist(),
        "Oracle over noise": fixed.oracle(blind=True).tolist(),
    }


def _remedies(bench: Bench) -> dict[str, list[int]]:
    fixed = _Parts(bench)
    settings: dict[str, dict[str, object]] = {
        "A tenth of the anchor": {"router.anchor": 1000},
        "No anchor": {"router.anchor": 0},
        "No balance loss": {"router.balance": 0},
        "A gate four times as wide": {"router.width": 128},
    }
    return (
        {"Fixed, tuned on descriptions": fixed.ranks(fixed.ones).tolist()}
        | {name: bench.routed(*bench.fitted(own)) for name, own in settings.items()}
        | {"A gate that reads scores": fixed.by_scores().tolist()}
    )


def routers() -> Comparison:
    return compared("Routers", "routers", _rivals)


def remedies() -> Comparison:
    return compared("Other ways to learn the router", "remedies", _remedies)
