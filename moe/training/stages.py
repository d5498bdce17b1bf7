"""A training run from top to bottom: lexicon, experts, router, index."""

import logging
from collections.abc import Sequence
from pathlib import Path

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast, set_seed

from experts.building import create_expert, create_pretrained
from experts.config import LexicalConfig, PretrainedConfig
from experts.encoders.small import SmallEncoder
from experts.expert import Expert
from experts.lexicon import Lexicon
from experts.matching.dense import DenseExpert
from moe.config import Config
from moe.glossary.concept import Glossary
from moe.glossary.names import NameTable
from moe.mixture.documents import Document
from moe.mixture.gate_tokens import learn_gate_tokens
from moe.mixture.mixture import Index, Mixture, new_router
from moe.mixture.scoring import Scorer
from moe.training.expert_loop import train_expert
from moe.training.holdout import Holdout, hold_out
from moe.training.pairs import batches, count_steps, training_pairs
from moe.training.router_loop import fit_router, shortlist
from moe.training.tracking import Tracker, tracked
from moe.training.validation import validate

log = logging.getLogger("moe")

_FEWEST_FOR_THRESHOLD = 20  # descriptions


def train_mixture(
    glossary: Glossary, config: Config, accelerator: Accelerator, checkpoints: Path
) -> tuple[Mixture, Index] | None:
    """All processes train the experts. The main one does the rest, and alone returns a result."""
    # A download that fails should do so before any time is spent.
    experts: dict[str, Expert] = {}
    for name, own in config.experts.items():
        if isinstance(own, PretrainedConfig):
            set_seed(config.seed)
            with accelerator.main_process_first():
                experts[name] = create_pretrained(own, accelerator.device)

    log.info("Learning lemmas and morphemes from %d concepts", len(glossary.concepts))
    lexicon = Lexicon.learn(list(glossary.texts()), glossary.splits, config.language, config.seed)
    documents = [Document.of(concept) for concept in glossary.concepts]
    holdout = hold_out(documents, lexicon, config.router, config.seed)
    entries = [document.text for document in holdout.documents]
    for name, own in config.experts.items():
        set_seed(config.seed)
        # Popping puts the experts back in the config's order, which is the router's.
        built = experts.pop(name, None)
        experts[name] = built or create_expert(own, lexicon, entries, accelerator.device)
    set_seed(config.seed)
    mixture = Mixture(
        config, lexicon, experts, learn_gate_tokens(entries, lexicon), new_router(config)
    )
    mixture.report = {"trained on": glossary.sources, "concepts": len(documents)}

    with tracked(config, checkpoints.name, accelerator.is_main_process) as tracker:
        _train_experts(mixture, glossary, holdout.documents, accelerator, tracker, checkpoints)
        if not accelerator.is_main_process:
            return None
        dense = [expert for expert in experts.values() if isinstance(expert, DenseExpert)]
        for expert in dense:
            expert.remembered = {}
        log.info("Fitting the router on %d held-out queries", len(holdout.queries))
        train_router(mixture, holdout, tracker)
        log.info("Indexing")
        index = mixture.index(documents)
        for expert in dense:
            expert.remembered = None
    return mixture, index


def _train_experts(
    mixture: Mixture,
    glossary: Glossary,
    documents: Sequence[Document],
    accelerator: Accelerator,
    tracker: Tracker,
    checkpoints: Path,
) -> None:
    config = mixture.config
    positions = {concept.term: i for i, concept in enumerate(glossary.concepts)}
    related = [[positions[t] for t in c.related if t in positions] for c in glossary.concepts]
    guide: SmallEncoder | None = None  # the latest small expert finds the hard negatives
    for name, own in config.experts.items():
        expert = mixture.experts[name]
        if isinstance(own, LexicalConfig) or not isinstance(expert, DenseExpert):
            continue
        pairs, meanings = training_pairs(documents, related, own.training), None
        if guide is None and isinstance(expert.encoder, SmallEncoder):
            guide = expert.encoder.eval()
        if guide and own.training.hard_negatives:
            meanings = guide.embed([document.leads[0] for document in documents])
            # Rounding may differ between processes, and all must build the same batches.
            meanings = broadcast(meanings.to(accelerator.device, copy=True)).cpu()
        train_expert(
            name,
            expert.encoder,
            batches(pairs, own.training, config.seed, meanings),
            count_steps(len(pairs), own.training),
            own.training.temperature,
            config=config,
            accelerator=accelerator,
            tracker=tracker,
            checkpoint=checkpoints / f"{name}.safetensors",
        )
        if isinstance(expert.encoder, SmallEncoder):
            guide = expert.encoder


def train_router(mixture: Mixture, holdout: Holdout, tracker: Tracker) -> None:
    """With no description to learn from, the router keeps its starting weights."""
    descriptions = [query for query in holdout.queries if not query.typed]
    mixture.report["held-out descriptions"] = len(descriptions)
    if not descriptions:
        return
    names = NameTable(document.names for document in holdout.documents)
    scorer = Scorer(mixture, mixture.index(holdout.documents), names)

    def log_step(step: int, figures: dict[str, float], gates: list[float]) -> None:
        shares = {f"share_{name}": gate for name, gate in zip(mixture.experts, gates, strict=True)}
        tracker.log_step("router", step, figures | shares)

    torch.manual_seed(mixture.config.seed)
    fit_router(mixture.router, shortlist(scorer, holdout.queries), log_step)
    validation = validate(scorer, descriptions, holdout.documents)
    if len(descriptions) >= _FEWEST_FOR_THRESHOLD:
        mixture.threshold = validation.threshold
    mixture.report |= validation.figures
    tracker.log_results(validation.figures, validation.answers)
