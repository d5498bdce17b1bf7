"""Boundary F1 and SIGMORPHON's F-measure: python -m benchmarks.subwords.segmentation"""

from collections.abc import Mapping, Sequence
from functools import cache

from rapidfuzz.distance import LCSseq

from benchmarks.peers import segmenters as peers
from benchmarks.reporting import CACHE, data_folder, print_table, save_results, share
from benchmarks.tasks import DEVELOPMENT, TEST, bucket
from experts.segmentation.export import export_tokenizer
from experts.segmentation.segmenter import Segmenter
from experts.segmentation.segmenters import from_inventory
from experts.segmentation.splitter import Split, cuts_of
from experts.vocabularies.subwords import as_segmenter
from moe.glossary.loading import read_glossary

_BPE_SIZES = (500, 1000, 2000, 4000)


def boundary_f1(found: Sequence[Split], right: Sequence[Split]) -> float:
    pairs = [({*cuts_of(a)}, {*cuts_of(b)}) for a, b in zip(found, right, strict=True)]
    return 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


def f_measure(found: Sequence[Split], right: Sequence[Split]) -> float:
    """On the longest common subsequence of morphemes, micro-averaged."""
    common = sum(LCSseq.similarity(a, b) for a, b in zip(found, right, strict=True))
    return 2 * common / sum(map(len, [*found, *right]))


def read_rows(name: str, mark: str) -> list[Split]:
    """A few Czech words hold a space, which no word of a text does, so it becomes `_`."""
    lines = (data_folder() / "morphemes" / name).read_text("utf-8").splitlines()
    return [tuple(p.replace(" ", "_") for p in line.split("\t")[1].split(mark)) for line in lines]


@cache
def physics_words(level: str) -> tuple[dict[str, Split], list[Split]]:
    """Nine tenths of the word forms to learn from, and the rest."""
    splits = read_glossary("physics").splits[level]
    training = {word: split for word, split in splits.items() if bucket(word) != TEST}
    return training, [split for word, split in splits.items() if word not in training]


def systems(name: str, training: Mapping[str, Split]) -> dict[str, peers.Splitting]:
    words, tuning = list(training), list(training.values())[::10]
    sizes = [peers.bpe(words, size) for size in _BPE_SIZES]
    found = {
        "neural": Segmenter.learn(training, "neural").split,
        "linear": Segmenter.learn(training, "linear").split,
        "exported tokenizer": as_segmenter(export_tokenizer(list(training.values()))).split,
        "CRF": _remembering(training, peers.crf(training, CACHE / "subwords" / f"{name}.crf")),
        "Morfessor": peers.morfessor_baseline(words),
        "BPE": max(sizes, key=lambda split: boundary_f1(split(words[::10]), tuning)),
    }
    inventory = from_inventory("uk")
    return found | ({"inventory": inventory[name].split} if name in inventory else {})


def _remembering(known: Mapping[str, Split], split: peers.Splitting) -> peers.Splitting:
    """Ours give a training word its own split, so the supervised peer does too."""
    return lambda words: [known.get(w, own) for w, own in zip(words, split(words), strict=True)]


def main() -> None:
    results: dict[str, dict[str, float]] = {}
    sizes: dict[str, int] = {}
    poliuha = [s for s in read_rows("poliuha.tsv", "/") if bucket("".join(s)) != DEVELOPMENT]
    for name in ("individual", "combined", "Czech"):
        if name == "Czech":
            training = {"".join(own): own for own in read_rows("ces.word.train.tsv", " @@")}
            test, measure = read_rows("ces.word.test.gold.tsv", " @@"), f_measure
            tests = {
                name: test,
                "Czech, new words": [s for s in test if "".join(s) not in training],
            }
        else:
            (training, test), measure = physics_words(name), boundary_f1
            starts = {word[:5] for word in training}
            strange = [split for split in test if "".join(split)[:5] not in starts]
            tests = {name: test, f"{name}, new start": strange}
            tests |= {"Poliuha": poliuha} if name == "individual" else {}
        sizes |= {title: len(right) for title, right in tests.items()}
        for system, split in systems(name, training).items():
            for title, right in tests.items():
                found = split(["".join(own) for own in right])
                results.setdefault(system, {})[title] = round(measure(found, right), 4)
    save_results("segmentation", {"words": sizes, "systems": results})
    rows = [
        [system, *(share(own[title]) if title in own else "" for title in sizes)]
        for system, own in results.items()
    ]
    print_table(["System", *(f"{title} ({count:,})" for title, count in sizes.items())], rows)


if __name__ == "__main__":
    main()
