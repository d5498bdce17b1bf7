"""Putting pairs behind a switch, which is fitted on queries held out from their glossaries."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize, one_hot

from experts.matching.sparse import Floats
from moe.config import Overrides, load_config
from moe.errors import MoeError
from moe.mixture.documents import Document
from moe.routing.model import Model
from moe.routing.naming import check_count, check_name, free_name
from moe.routing.pair import Pair
from moe.routing.tokens import count_tokens, switch_input
from moe.training.holdout import hold_out
from moe.training.lineage import inherited
from moe.training.tracking import Tracker, metric_name, tracked
from router.balance import entropy, imbalance
from router.config import SwitchConfig
from router.switch import Switch

log = logging.getLogger("moe")


def joined(models: Sequence[Model], overrides: Overrides, kept: Collection[str]) -> Model:
    """The pairs of trained models, or those that are `kept`, behind a new switch."""
    pairs: dict[str, Pair] = {}
    for name, pair in (own for model in models for own in model.pairs.items()):
        pairs[free_name(name, pairs)] = pair
    if len(pairs) < 2:
        raise MoeError("there is nothing to route between; give two models or more")
    if kept:
        pairs = {name: pairs[name] for name in (check_name(own, pairs) for own in kept)}
    check_count(len(pairs))
    switch = next((model.switch.config for model in models if model.switch), SwitchConfig())
    usual = inherited(models[0].first.mixture.config, switch)
    config, free = load_config(usual, overrides), {"switch", "tracking", "seed"}
    if config.model_dump(exclude=free) != usual.model_dump(exclude=free):
        raise MoeError("routing leaves the pairs as they are; set only switch, tracking or seed")
    with tracked(config, "route", len(pairs) > 1) as tracker:
        return routed(pairs, config.switch, config.seed, tracker)


def routed(pairs: Mapping[str, Pair], config: SwitchConfig, seed: int, tracker: Tracker) -> Model:
    """No pair is changed. One alone needs no switch, but keeps its name."""
    if len(pairs) == 1:
        ((name, pair),) = pairs.items()
        mixture = replace(pair.mixture, report=pair.mixture.report | {"pair": name})
        return Model({name: replace(pair, mixture=mixture)})
    switch = Switch.starting(config, len(pairs))
    model = Model(dict(pairs), switch)
    model.share_backbones()

    queries, owned, tables = [], [], []
    for place, pair in enumerate(pairs.values()):
        documents, mixture = [*map(Document.of, pair.concepts)], pair.mixture
        holdout = hold_out(documents, mixture.lexicon, mixture.config.router, seed)
        queries += (own := [query.text for query in holdout.queries if query.kind != "typed"])
        owned += [place] * len(own)
        tables.append(count_tokens(holdout.documents))
    log.info("Fitting the switch among %d pairs on %d held-out queries", len(pairs), len(queries))
    if queries:
        inputs, owners = switch_input(queries, tables), torch.tensor(owned)
        curves = _fit(switch.trainable(), inputs, owners, seed, tracker, [*pairs])
        model.report = _report(switch, torch.from_numpy(switch(*inputs)), owners) | {
            "shares by step": curves
        }
        _log(model, tracker)
    return model


def _fit(
    switch: Switch,
    inputs: tuple[Floats, Floats, Floats],
    owners: Tensor,
    seed: int,
    tracker: Tracker,
    names: list[str],
) -> list[list[float]]:
    """Each step's mean shares. A query's owner is known, so no loss need keep the pairs in use."""
    config, (counts, weights, totals), curves = switch.config, map(torch.from_numpy, inputs), []
    adam = torch.optim.Adam(switch.weights.values())
    chance = torch.Generator().manual_seed(seed)
    # A glossary too short to give queries says nothing of how seldom it is asked.
    silent = owners.bincount(minlength=len(names)) == 0
    for step in range(config.steps):
        adam.param_groups[0]["lr"] = config.learning_rate * (1 - step / config.steps)
        rows = torch.randperm(len(owners), generator=chance)[: config.batch_size]
        logits = switch(counts[rows], weights[rows], totals)
        loss = cross_entropy(logits.masked_fill(silent, -torch.inf), owners[rows])
        adam.zero_grad()
        (loss + config.anchor / len(owners) * switch.drift()).backward()
        adam.step()

        shares = logits.detach().softmax(1)
        curves.append([round(share, 3) for share in shares.mean(0).tolist()])
        figures = {
            "loss": loss.item(),
            "accuracy": (shares.argmax(1) == owners[rows]).float().mean().item(),
            "imbalance": imbalance(shares, owners[rows]).item(),
            "entropy": entropy(shares).item(),
        }
        keys = (f"share_{metric_name(name)}" for name in names)
        tracker.log_step("switch", step, figures | dict(zip(keys, curves[-1], strict=True)))
    return curves


def _report(switch: Switch, logits: Tensor, owners: Tensor) -> dict[str, Any]:
    owned, firsts = (one_hot(own, logits.shape[1]).float() for own in (owners, logits.argmax(1)))
    picked = switch.pick(logits).float()
    figures = {
        "first choice right": (owned * firsts).sum(1).mean(),
        "owner runs": (owned * picked).sum(1).mean(),
        "pairs a query": picked.sum(1).mean(),
        "owned": owned.mean(0),
        "load": picked.mean(0),
        "routes": normalize(owned.T @ firsts, 1),  # [owner, first choice]
    }
    rounded = {name: own.double().round(decimals=4).tolist() for name, own in figures.items()}
    return {"held-out queries": len(owners), **rounded}


def _log(model: Model, tracker: Tracker) -> None:
    report = model.report
    log.info(
        "The right pair comes first for %.0f%% of them; %.1f pairs run for a query",
        100 * report["first choice right"],
        report["pairs a query"],
    )
    tracker.log_results(
        {
            f"switch/{key}": report[key]
            for key in ("first choice right", "owner runs", "pairs a query")
        }
    )
    rows = zip(model.pairs, report["owned"], report["load"], report["routes"], strict=True)
    tracker.log_table(
        "routing",
        [
            {"pair": name, "owned": owned, "load": load}
            | {f"to {other}": share for other, share in zip(model.pairs, routes, strict=True)}
            for name, owned, load, routes in rows
        ],
    )
