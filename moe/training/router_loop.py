"""Fitting the router on held-out queries."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from moe.mixture.scoring import Scorer
from moe.training.holdout import Query
from router.balance import balance_loss, entropy
from router.router import Router, standardise

_RIVALS = 200


@dataclass(frozen=True)
class Shortlists:
    """For each query, its right concept and then the strongest rivals."""

    tokens: Tensor  # [queries, tokens]
    likeness: Tensor  # [queries]
    channels: Tensor  # [queries, channels, candidates], standardised
    popularity: Tensor  # [queries, candidates]


@torch.no_grad()
def shortlist(scorer: Scorer, queries: Sequence[Query]) -> Shortlists:
    """Rivals are the best of any one expert or of all, so that no gate can hide them."""
    mixture, texts = scorer.mixture, [query.text for query in queries]
    channels, popularity = [], []
    for rows in scorer.batches(len(queries)):
        equal = torch.full((len(texts[rows]), len(mixture.experts)), 1 / len(mixture.experts))
        scores = standardise(scorer.channels(texts[rows], equal > 0))
        logits, parts = mixture.router(scores, equal, scorer.popularity)
        strength = torch.maximum(standardise(logits), standardise(parts).amax(1) / 2)
        right = torch.tensor([[query.concept] for query in queries[rows]])
        best = strength.scatter(1, right, torch.inf).topk(min(_RIVALS, logits.shape[1])).indices
        channels.append(scores.take_along_dim(best[:, None], 2))
        popularity.append(scorer.popularity[best])
    return Shortlists(*scorer.gate_input(texts), torch.cat(channels), torch.cat(popularity))


def fit_router(
    router: Router, lists: Shortlists, log: Callable[[int, dict[str, float], list[float]], None]
) -> None:
    """`log` gets each step's number, figures and mean gates."""
    config, count = router.config, len(lists.tokens)
    optimiser = torch.optim.AdamW(router.parameters(), config.learning_rate, weight_decay=0.0)
    router.train()
    for step in range(config.steps):
        optimiser.param_groups[0]["lr"] = config.learning_rate * (1 - step / config.steps)
        rows = torch.randperm(count)[: config.batch_size]
        shares, gates = router.route(lists.tokens[rows], lists.likeness[rows])
        logits, _ = router(lists.channels[rows], gates, lists.popularity[rows])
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
    router.eval()
