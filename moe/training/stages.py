"""A training run from top to bottom: lexicon, experts, router, generator, index."""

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
from experts.matching.dense import DenseExpert
from moe.config import Config
from moe.glossary.concept import Glossary
from moe.glossary.names import NameTable
from moe.mixture.documents import Document
from moe.mixture.gate_tokens import learn_gate_tokens
from moe.mixture.indexing import Index, build_index
from moe.mixture.mixture import Mixture, new_router
from moe.mixture.scoring import Scorer
from moe.training.coining_loop import train_generator
from moe.training.expert_loop import train_expert
from moe.training.holdout import Holdout, hold_out
from moe.training.pairs import batches, count_steps, training_pairs
from moe.training.router_loop import fit_router, shortlist
from moe.training.subwords import learn_lexicon, starting_vectors
from moe.training.thresholds import derive_thresholds
from moe.training.tracking import Tracker, tracked
from moe.training.validation import validate

log = logging.getLogger("moe")


def train_mixture(
    glossary: Glossary, config: Config, accelerator: Accelerator, checkpoints: Path
) -> tuple[Mixture, Index] | None:
    """All processes train the experts. The main one does the rest, and alone returns a result."""
    # A download that fails should do so before any time is spent.
    pretrained: dict[str, Expert] = {}
    for name, own in config.experts.items():
        if isinstance(own, PretrainedConfig):
            set_seed(config.seed)
            with accelerator.main_process_first():
                pretrained[name] = create_pretrained(own, accelerator.device)

    vectors = starting_vectors(config)

    log.info("Learning lemmas and morphemes from %d concepts", len(glossary.concepts))
    lexicon = learn_lexicon(glossary, config)
    documents = [Document.of(concept) for concept in glossary.concepts]
    holdout = hold_out(documents, lexicon, config.router, config.seed)
    entries = [document.text for document in holdout.documents]
    experts: dict[str, Expert] = {}
    for name, own in config.experts.items():
        set_seed(config.seed)
        if isinstance(own, PretrainedConfig):
            experts[name] = pretrained[name]
        else:
            experts[name] = create_expert(
                own, lexicon, entries, accelerator.device, vectors.get(name)
            )
    set_seed(config.seed)
    mixture = Mixture(
        config, lexicon, experts, learn_gate_tokens(entries, lexicon), new_router(config)
    )
    mixture.report = {
        "trained on": glossary.sources,
        "concepts": len(documents),
        "labelled descriptions": sum(len(document.descriptions) for document in documents),
    }

    with tracked(config, checkpoints.name, accelerator.is_main_process) as tracker:
        _train_experts(mixture, glossary, holdout.documents, accelerator, tracker, checkpoints)
        if not accelerator.is_main_process:
            return None
        log.info("Indexing, and fitting the router on %d held-out queries", len(holdout.queries))
        partial = build_index(mixture, holdout.documents)
        _train_router(mixture, partial, holdout, tracker)
        if config.coining.enabled:
            mixture.generator = train_generator(documents, lexicon, config, tracker)
    return mixture, build_index(mixture, documents, partial)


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


def _train_router(mixture: Mixture, index: Index, holdout: Holdout, tracker: Tracker) -> None:
    """With no description to learn from, the router keeps its starting weights."""
    scorer = Scorer(mixture, index, NameTable(document.names for document in holdout.documents))
    descriptions = [query for query in holdout.queries if query.kind != "typed"]
    mixture.report["held-out descriptions"] = len(descriptions)

    def log_step(step: int, figures: dict[str, float], gates: list[float]) -> None:
        shares = {f"share_{name}": gate for name, gate in zip(mixture.experts, gates, strict=True)}
        tracker.log_step("router", step, figures | shares)

    if descriptions:
        torch.manual_seed(mixture.config.seed)
        fit_router(mixture.router, shortlist(scorer, holdout.queries), log_step)
        validation = validate(scorer, descriptions, holdout.documents)
        mixture.report |= validation.figures
        tracker.log_results(validation.figures, validation.answers)
    mixture.thresholds = derive_thresholds(scorer, holdout)
