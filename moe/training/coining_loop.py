"""Fitting the generator of terms."""

import logging
from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from experts.lexicon import Lexicon
from experts.matching.sparse import Arrays
from moe.coining.config import CoiningConfig
from moe.coining.generator import Generator, restocked
from moe.coining.phraser import Phraser, padded
from moe.coining.speller import Speller
from moe.config import Config
from moe.errors import MoeError
from moe.mixture.documents import Document
from moe.training.coining_examples import Phrasing, Spelling, examples
from moe.training.tracking import Tracker

log = logging.getLogger("moe")


_WARM_UP, _WEIGHT_DECAY = 0.06, 0.1


def train_generator(
    documents: Sequence[Document],
    lexicon: Lexicon,
    config: Config,
    tracker: Tracker,
    start: Arrays | None = None,
) -> Arrays | None:
    """The generator as it is stored, or None if the glossary has nothing to teach it."""
    torch.manual_seed(config.seed)
    if start:
        generator = Generator.of(restocked(start, lexicon, documents), config.coining, lexicon)
    else:
        generator = Generator.create(config.coining, lexicon, documents)
    phrasings, spellings = examples(
        generator, documents, config.coining.most_definitions, config.seed
    )
    if not phrasings:
        return None
    log.info("Fitting the generator of terms on %d definitions", len(phrasings))
    fit(
        generator.phraser,
        phrasing_loss,
        phrasings,
        config.coining,
        partial(tracker.log_step, "phraser"),
    )
    fit(
        generator.speller,
        spelling_loss,
        spellings,
        config.coining,
        partial(tracker.log_step, "speller"),
    )
    return generator.arrays()


def fit[Network: nn.Module, Example](
    network: Network,
    loss_of: Callable[[Network, Sequence[Example]], Tensor],
    examples: Sequence[Example],
    config: CoiningConfig,
    log_step: Callable[[int, dict[str, float]], None],
) -> None:
    steps = max(config.least_steps, config.epochs * -(-len(examples) // config.batch_size))
    adam = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
    waiting: list[int] = []
    network.train()
    for step in range(steps if examples else 0):
        waiting = waiting or torch.randperm(len(examples)).tolist()
        batch, waiting = waiting[: config.batch_size], waiting[config.batch_size :]
        factor = min((step + 1) / max(1, _WARM_UP * steps), (steps - step) / steps)
        adam.param_groups[0]["lr"] = config.learning_rate * factor
        loss = loss_of(network, [examples[row] for row in batch])
        if not loss.isfinite():
            raise MoeError(f"the generator diverged at step {step}; lower coining.learning_rate")
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        adam.step()
        adam.zero_grad()
        log_step(step, {"loss": loss.item()})
    network.eval()


def phrasing_loss(phraser: Phraser, batch: Sequence[Phrasing]) -> Tensor:
    choices = padded([example.choices for example in batch])
    rows = torch.tensor([row for row, example in enumerate(batch) for _ in example.steps])
    chosen, plural, links, targets = zip(*(s for own in batch for s in own.steps), strict=True)
    logits = phraser(
        choices,
        phraser.encode(choices),
        rows,
        torch.stack(chosen),
        torch.stack(plural),
        pad_sequence(list(links), batch_first=True),
    )
    weights = pad_sequence([example.weights for example in batch], batch_first=True)
    return cross_entropy((logits + weights[rows, :, None]).flatten(1), torch.tensor(targets))


def spelling_loss(speller: Speller, batch: Sequence[Spelling]) -> Tensor:
    sources = padded([example.sources for example in batch])
    pieces = pad_sequence([example.pieces for example in batch], True, padding_value=-1)
    roles = torch.tensor([example.role for example in batch])
    chances = speller(sources, speller.encode(sources), roles, pieces[:, :-1].clamp(0))
    right = chances.gather(2, pieces[:, 1:, None].clamp(0))[pieces[:, 1:] >= 0]
    return -(right + 1e-9).log().mean()
