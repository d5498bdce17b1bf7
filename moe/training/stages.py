"""A pair's training from top to bottom: lexicon, experts, router, generator, index."""

import logging
import random
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast, set_seed

from experts.building import create_expert, resume_expert
from experts.config import LexicalConfig, PretrainedConfig
from experts.encoders.pretrained import PretrainedEncoder
from experts.encoders.small import SmallEncoder
from experts.expert import Expert
from experts.matching.dense import DenseExpert
from moe.config import Config
from moe.glossary.concept import Glossary
from moe.glossary.names import NameTable
from moe.mixture.documents import Document
from moe.mixture.exporting import with_runners
from moe.mixture.gate_tokens import learn_gate_tokens
from moe.mixture.indexing import build_index
from moe.mixture.mixture import Index, Mixture, new_router
from moe.mixture.quantizing import dense_experts
from moe.mixture.scoring import Scorer
from moe.routing.pair import Pair
from moe.training.coining_loop import train_generator
from moe.training.examples import batches, count_steps, training_examples
from moe.training.expert_loop import train_expert
from moe.training.hardware import backbone_device, is_sharded
from moe.training.holdout import Holdout, hold_out
from moe.training.joint import Material, joint_tasks
from moe.training.lineage import origin
from moe.training.plan import Lesson
from moe.training.processes import spread
from moe.training.router_loop import fit_router, shortlist
from moe.training.subwords import learn_lexicon, starting_vectors
from moe.training.thresholds import derive_thresholds
from moe.training.tracking import Tracker
from moe.training.validation import validate
from router.router import Router

log = logging.getLogger("moe")

_SAMPLE_ANSWERS = 50


def train_pair(
    lesson: Lesson, accelerator: Accelerator, tracker: Tracker, checkpoints: Path
) -> Pair | None:
    """All processes train and index. The main one does the rest, and alone returns a result."""
    glossary, config, parent = lesson.glossary, lesson.config, lesson.parent
    documents = [Document.of(concept) for concept in glossary.concepts]
    if parent:
        mixture = _resumed(parent.mixture, config, accelerator)
        holdout = hold_out(documents, mixture.lexicon, config.router, parent.mixture.config.seed)
    else:
        mixture, holdout = _untrained(glossary, documents, config, accelerator)
    mixture.report |= {
        "trained on": [*dict.fromkeys(mixture.report.get("trained on", []) + glossary.sources)],
        "concepts": len(documents),
        "labelled descriptions": sum(len(document.descriptions) for document in documents),
    }
    _train_experts(mixture, lesson, holdout.documents, accelerator, tracker, checkpoints)
    # After sharding, only the main process has the backbone on its device.
    if is_sharded(accelerator) and not accelerator.is_main_process:
        return None
    log.info("Indexing, and fitting the router on %d held-out queries", len(holdout.queries))
    mixture = with_runners(mixture, documents)
    partial = build_index(
        mixture, holdout.documents, None, None if is_sharded(accelerator) else spread()
    )
    if not accelerator.is_main_process:
        return None
    _train_router(mixture, partial, holdout, tracker)
    if config.coining.enabled:
        start = parent.mixture.generator if parent else None
        mixture.generator = train_generator(documents, mixture.lexicon, config, tracker, start)
    mixture.report["curves"] = tracker.curves()
    return Pair(mixture, glossary.concepts, build_index(mixture, documents, partial))


def _untrained(
    glossary: Glossary, documents: Sequence[Document], config: Config, accelerator: Accelerator
) -> tuple[Mixture, Holdout]:
    # A download that fails should do so before any time is spent.
    pretrained = {}
    for name, own in config.experts.items():
        if isinstance(own, PretrainedConfig):
            set_seed(config.seed)
            with accelerator.main_process_first():
                pretrained[name] = PretrainedEncoder.create(own, backbone_device(accelerator))

    vectors = starting_vectors(config)

    log.info("Learning lemmas and morphemes from %d concepts", len(glossary.concepts))
    lexicon = learn_lexicon(glossary, config)
    holdout = hold_out(documents, lexicon, config.router, config.seed)
    entries = [document.text for document in holdout.documents]
    experts: dict[str, Expert] = {}
    for name, own in config.experts.items():
        set_seed(config.seed)
        if isinstance(own, PretrainedConfig):
            pretrained[name].read_morphemes(lexicon)
            experts[name] = DenseExpert(pretrained[name])
        else:
            experts[name] = create_expert(
                own, lexicon, entries, accelerator.device, vectors.get(name)
            )
    set_seed(config.seed)
    tokens = learn_gate_tokens(entries, lexicon)
    return Mixture(config, lexicon, experts, tokens, new_router(config)), holdout


def _resumed(parent: Mixture, config: Config, accelerator: Accelerator) -> Mixture:
    """A copy with the parent's lexicon, vocabularies and weights."""
    set_seed(config.seed)
    experts = {
        name: resume_expert(parent.experts[name], own, parent.lexicon)
        for name, own in config.experts.items()
    }
    router = Router(config.router, deepcopy(parent.router.weights))
    mixture = Mixture(config, parent.lexicon, experts, parent.gate_tokens, router)
    for expert in dense_experts(mixture).values():
        small = isinstance(expert.encoder, SmallEncoder)
        expert.encoder.to(accelerator.device if small else backbone_device(accelerator))
    sources = parent.report["trained on"]
    mixture.report = {"trained on": sources, "origin": origin(parent.config, parent.report)}
    return mixture


def _rehearsed(lesson: Lesson) -> list[int] | None:
    """A parent's new concepts, and some old ones so that it does not forget."""
    if lesson.parent is None:
        return None
    old = sorted({*range(len(lesson.glossary.concepts))} - {*lesson.taught})
    count = min(len(old), round(lesson.config.replay * len(lesson.taught)))
    return sorted([*lesson.taught, *random.Random(lesson.config.seed).sample(old, count)])


def _train_experts(
    mixture: Mixture,
    lesson: Lesson,
    documents: Sequence[Document],
    accelerator: Accelerator,
    tracker: Tracker,
    checkpoints: Path,
) -> None:
    config, glossary, among = mixture.config, lesson.glossary, _rehearsed(lesson)
    positions = {concept.term: i for i, concept in enumerate(glossary.concepts)}
    related = [[positions[t] for t in c.related if t in positions] for c in glossary.concepts]
    material = Material(glossary.concepts, documents, mixture.lexicon)
    tasks = {
        name: joint_tasks(name, expert.encoder, material, config.seed)
        for name, expert in dense_experts(mixture).items()
    }
    guide: SmallEncoder | None = None  # the latest small expert finds the hard negatives
    for name, own in config.experts.items():
        expert = mixture.experts[name]
        if isinstance(own, LexicalConfig) or not isinstance(expert, DenseExpert):
            continue
        pairs, meanings = training_examples(documents, related, own.training, among), None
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
            tasks[name],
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
    descriptions = holdout.descriptions
    mixture.report["held-out descriptions"] = len(descriptions)

    def log_step(step: int, figures: dict[str, float], gates: list[float]) -> None:
        shares = {f"share_{name}": gate for name, gate in zip(mixture.experts, gates, strict=True)}
        tracker.log_step("router", step, figures | shares)

    if descriptions:
        torch.manual_seed(mixture.config.seed)
        fit_router(mixture.router, shortlist(scorer, holdout.queries), log_step)
        validation = validate(scorer, descriptions, holdout.documents)
        mixture.report |= validation.figures
        tracker.log_results(validation.figures, validation.answers[:_SAMPLE_ANSWERS])
    mixture.thresholds = derive_thresholds(scorer, holdout)
