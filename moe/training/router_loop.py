"""Fitting the router on held-out queries."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from moe.mixture.finder import best_first
from moe.mixture.scoring import Scorer
from moe.training.holdout import Query
from router.balance import balance_loss, entropy
from router.router import Router, standardise

_RIVALS = 200
_SHARPNESS_RATE = 0.03


@dataclass(frozen=True)
class Shortlists:
    """For each query, its right concept and then the strongest rivals."""

    tokens: Tensor  # [queries, tokens]
    likeness: Tensor  # [queries]
    channels: Tensor  # [queries, channels, candidates], standardised
    popularity: Tensor  # [queries, candidates]
    kinds: list[str]


def shortlist(scorer: Scorer, queries: Sequence[Query]) -> Shortlists:
    """Rivals are the best of any one expert or of all, so that no gate can hide them."""
    mixture, texts = scorer.mixture, [query.text for query in queries]
    channels, popularity = [], []
    for rows in scorer.batches(len(queries)):
        equal = np.full((len(texts[rows]), len(mixture.experts)), 1 / len(mixture.experts), "f")
        scores, _ = scorer.channels(texts[rows], equal > 0)
        logits, parts = mixture.router(scores, equal, scorer.popularity)
        strengths = np.maximum(standardise(logits), standardise(parts).max(1) / 2)
        for query, own, strength in zip(queries[rows], scores, strengths, strict=True):
            # Only defined concepts give made-up queries, which would teach that bare ones lose.
            strength[scorer.bare & (query.kind == "made")] = -np.inf
            strength[query.concept] = np.inf
            best = best_first(strength, _RIVALS)
            channels.append(own[:, best])
            popularity.append(scorer.popularity[best])
    arrays = *scorer.gate_input(texts), np.stack(channels), np.stack(popularity)
    tokens, likeness, found, popular = map(torch.from_numpy, arrays)
    return Shortlists(tokens, likeness, found, popular, [query.kind for query in queries])


def fit_router(
    router: Router, lists: Shortlists, log: Callable[[int, dict[str, float], list[float]], None]
) -> None:
    """`log` gets each step's number, figures and mean gates."""
    config, router = router.config, router.trainable()
    count, made = len(lists.kinds), torch.tensor([kind == "made" for kind in lists.kinds])
    # Made-up descriptions are noisier than real ones. A temperature of their own takes that up,
    # so that the scores stay calibrated for real ones.
    sharpness = torch.zeros((), requires_grad=True)
    optimiser = torch.optim.AdamW(router.weights.values(), config.learning_rate, weight_decay=0.0)
    optimiser.add_param_group({"params": [sharpness], "lr": _SHARPNESS_RATE})
    for step in range(config.steps):
        optimiser.param_groups[0]["lr"] = config.learning_rate * (1 - step / config.steps)
        rows = torch.randperm(count)[: config.batch_size]
        shares, gates = router.route(lists.tokens[rows], lists.likeness[rows])
        logits, _ = router(lists.channels[rows], gates, lists.popularity[rows])
        logits = logits * (sharpness * made[rows, None]).exp()
        retrieval = cross_entropy(logits, torch.zeros_like(rows))
        balance = balance_loss(shares, gates)
        # The fewer the queries, the nearer the router stays to its starting point.
        loss = retrieval + config.balance * balance + config.anchor / count * router.drift()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        figures = {
            "loss": retrieval,
            "balance": balance,
            "entropy": entropy(shares),
            "accuracy": (logits.argmax(1) == 0).float().mean(),
        }
        log(step, {name: value.item() for name, value in figures.items()}, gates.mean(0).tolist())
