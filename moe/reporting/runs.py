"""What a report says of each finished run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from moe.errors import MoeError
from moe.evaluation.memory import MemoryEstimate, estimate_memory
from moe.evaluation.queries import Labelled, right_answers
from moe.mixture.documents import Document
from moe.mixture.quantizing import pretrained_encoders
from moe.routing.pair import Pair
from moe.storage.home import Home
from moe.storage.manifest import INDEX, MANIFEST, index_of
from moe.training.holdout import Asked
from moe.training.thresholds import held_out
from moe.training.validation import validate

_WORST = 20


@dataclass(frozen=True)
class Run:
    name: str
    record: dict[str, Any]  # of its training
    accuracy: dict[str, float]  # on the queries, by `mixture` or expert and cut-off
    gates: dict[str, float]
    asked: int
    unknown: int  # labelled queries whose term its glossary lacks
    worst: list[dict[str, Any]]
    memory: dict[str, MemoryEstimate | str]  # for each backbone; or why there is none


def run_folders(given: Sequence[Path]) -> list[Path]:
    """A folder that is no model stands for the models in it."""
    found: dict[Path, Path] = {}
    for folder in given:
        inside = sorted(path.parent for path in folder.glob(f"*/{MANIFEST}"))
        if (folder / MANIFEST).exists() or not inside:
            index_of(folder)  # says what is wrong with one that is no model
            inside = [folder]
        elif not (inside := [own for own in inside if any(own.glob(f"{INDEX}*"))]):
            raise MoeError(f"{folder}: holds no trained dictionary")
        found |= {own.resolve(): own for own in inside}
    return [*found.values()]


def read_runs(folders: Sequence[Path], queries: Sequence[Labelled]) -> Iterator[Run]:
    """Each pair of a routed model is a run. One model is in memory at a time."""
    names = [folder.resolve().name for folder in folders]
    for folder, name in zip(folders, names, strict=True):
        model, title = Home.open(folder).model, name if names.count(name) == 1 else str(folder)
        for key, pair in model.pairs.items():
            yield _run(f"{title}: {key}" if model.switch else title, pair, queries)


def _run(name: str, pair: Pair, queries: Sequence[Labelled]) -> Run:
    documents, asked = [*map(Document.of, pair.concepts)], list[Asked]()
    if queries:
        scorer = pair.search.scorer
        labelled = (Asked(q.description, right_answers(q.term, scorer.names)) for q in queries)
        asked = [own for own in labelled if own.right]
    else:
        holdout, scorer = held_out(pair.mixture, documents, pair.index)
        asked = holdout.descriptions
    found = validate(scorer, asked, documents)
    worst = sorted(found.answers, key=lambda answer: -answer["rank"])[:_WORST]
    return Run(
        name,
        pair.mixture.report,
        found.accuracy,
        found.gates,
        len(asked),
        len(queries) and len(queries) - len(asked),
        [answer for answer in worst if answer["rank"] > 1],
        dict(_memory(pair)),
    )


def _memory(pair: Pair) -> Iterator[tuple[str, MemoryEstimate | str]]:
    for encoder in pretrained_encoders(pair.mixture).values():
        longest = getattr(encoder.model.config, "max_position_embeddings", 1)
        tokens = sorted({max(1, longest * eighths // 8) for eighths in range(9)})
        with TemporaryDirectory() as folder:  # its own config, so that no hub is asked
            encoder.model.config.save_pretrained(folder)
            try:
                cache = encoder.config.cache_quantization
                yield encoder.config.backbone, estimate_memory(folder, tokens, cache, None)
            except MoeError:
                yield encoder.config.backbone, "Its memory cannot be told from its config."
