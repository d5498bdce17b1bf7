"""The subword parts inside one expert: python -m benchmarks.subwords.retrieval"""

import shutil
from typing import Any

from benchmarks.causal import wordnet_part
from benchmarks.models import searching
from benchmarks.reporting import CACHE, RESULTS, print_table, save_results, share
from benchmarks.subwords.embeddings import learned
from benchmarks.tasks import Task, descriptions, unseen
from experts.embeddings.compositions import COMPOSITIONS
from moe import SubwordVocabulary
from moe.config import load_config

SWEEP = (500, 1000, 2000, 4000, 8000, 16000)


def alone(**settings: Any) -> dict[str, Any]:
    """Overrides that leave `fast` with its word expert, changed so."""
    others = {f"experts.{name}": None for name in load_config("fast").experts if name != "word"}
    return others | {"experts.word": settings, "tracking.mode": "disabled"}


def measure(task: Task, variants: dict[str, dict[str, Any]]) -> dict[str, dict[str, float]]:
    rows = next(iter(task.reported.values()))
    queries = [query for query, reported in zip(task.queries, rows, strict=True) if reported]
    results = {}
    for name, overrides in variants.items():
        model = searching(task, "fast", overrides)
        metrics = model.evaluate(queries).metrics
        results[name] = {key: metrics[key].value for key in ("acc@1", "acc@10", "mrr")}
        for vocabulary in model.mixture.lexicon.vocabularies.values():
            results[name]["tokens"] = SubwordVocabulary(vocabulary.tokenizer).size
    print_table(
        [task.title, "At 1", "At 10", "MRR"],
        [[name, *map(share, [*own.values()][:3])] for name, own in results.items()],
    )
    return results


def main() -> None:
    levels = {f"bpe, {size:,}": alone(level="bpe", vocabulary_size=size) for size in SWEEP}
    levels["bpe, VOLT"] = alone(level="bpe", vocabulary_size="volt")
    for level in ("wordpiece", "unigram", "word", "morpheme", "character"):
        levels[level] = alone(level=level)
    levels["morpheme, neural"] = levels["morpheme"] | {"segmentation.method": "neural"}
    compositions = {"default": alone()} | {name: alone(composition=name) for name in COMPOSITIONS}
    learned("ngrams")
    folder = str(CACHE / "subwords" / "wordnet-ngrams")
    starts = {
        f"{level}, {start}": alone(level=level, **vectors)
        for level in ("word", "character")
        for start, vectors in (("from scratch", {}), ("pre-trained", {"vectors": folder}))
    }
    results = {
        "compositions": measure(unseen(), compositions),
        "pre-training": measure(wordnet_part(), starts),
        "levels": measure(descriptions(), levels),
    }
    save_results("subword-retrieval", results)
    SubwordVocabulary.learn("physics", CACHE / "subwords" / "volt", size="volt", overwrite=True)
    shutil.copy(CACHE / "subwords" / "volt" / "volt.png", RESULTS)


if __name__ == "__main__":
    main()
