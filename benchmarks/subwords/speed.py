"""Speed on one core, beside the peers: python -m benchmarks.subwords.speed"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from benchmarks.peers import segmenters as peers
from benchmarks.reporting import CACHE, print_table, save_results
from benchmarks.subwords.embeddings import PEERS, fasttext, sentences
from benchmarks.subwords.reconstruction import bilingual
from benchmarks.subwords.retrieval import SWEEP, alone
from benchmarks.subwords.segmentation import physics_words, read_rows
from experts.embeddings.compositions import COMPOSITIONS
from experts.embeddings.space import Space
from experts.segmentation.inventory import _inventory
from experts.segmentation.marks import WRITTEN_WORD, strip_marks
from experts.segmentation.segmenter import Segmenter
from experts.segmentation.segmenters import from_inventory
from moe import MorphemeSegmenter, ReverseDictionary, SubwordVocabulary, WordVectors
from moe.subwords.texts import read_source

_EPOCHS = 2
Table = dict[str, dict[str, float]]


def seconds(work: Callable[..., object], *arguments: Any, **options: Any) -> float:
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def command(*arguments: str | Path, text: str = "") -> float:
    whole = [sys.executable, "-m", "moe", *arguments, "--quiet"]
    return seconds(subprocess.run, whole, input=text.encode(), check=True, capture_output=True)


def segmenting(scratch: Path, running: str, new: list[str]) -> Table:
    """Each text is new to a freshly loaded segmenter, which has split one word to warm up."""
    training, table = physics_words("individual")[0], {}
    for method in ("neural", "linear", "inventory"):
        started, folder = time.perf_counter(), scratch / method
        own = (
            from_inventory("uk")["individual"]
            if method == "inventory"
            else Segmenter.learn(training, method)
        )
        MorphemeSegmenter({"individual": own}).save(folder)
        learning, times = time.perf_counter() - started, []
        for text in (running, "\n".join(new)) * 3:
            _inventory.cache_clear()
            segmenter = MorphemeSegmenter.load(folder)
            segmenter.segment("абвгд")
            times.append(seconds(segmenter.segment, text))
        table[method] = {
            "characters a second": len(running) / sorted(times[::2])[1],
            "new words a second": len(new) / sorted(times[1::2])[1],
            "learning, s": learning,
            "command, a known word, s": command("segment", "--model", folder, text="атом"),
            "command, a new word, s": command("segment", "--model", folder, text=new[0]),
            "command, the dictionary, s": command("segment", "--model", folder, text=running),
        }
    others = {
        "CRF": lambda: peers.crf(training, scratch / "crf"),
        "BPE": lambda: peers.bpe(list(training), 1000),
    }
    for name, learn in others.items():
        started, split = time.perf_counter(), learn()
        learning = time.perf_counter() - started
        table[name] = {
            "characters a second": len(running) / seconds(_each_form_once, split, running),
            "new words a second": len(new) / seconds(split, new),
            "learning, s": learning,
        }
    return table


def _each_form_once(split: peers.Splitting, text: str) -> None:
    split(list({*WRITTEN_WORD.findall(text.lower())}))


def embedding(running: str, new: list[str]) -> Table:
    """From raw text to a vector for each word, in 100 dimensions."""
    whole = bilingual()
    space = Space(whole.words, whole.counts, whole.known[:, :100].contiguous(), None)
    started, fitted = time.perf_counter(), WordVectors(space).reconstruct(compact=True)
    fitting, peer = time.perf_counter() - started, fasttext(epochs=1, min_count=50).wv
    systems: dict[str, Callable[[str], object]] = {
        "reconstruction": fitted.embed,
        "nearest spelling": WordVectors(space).embed,
        "gensim's fastText": lambda text: peer[list({*WRITTEN_WORD.findall(text.lower())})],
    }
    texts = {
        "running text, characters a second": running,
        "new words, characters a second": " ".join(new),
    }
    table = {
        name: {title: len(text) / seconds(embed, text) for title, text in texts.items()}
        for name, embed in systems.items()
    }
    table["reconstruction"]["fitting, s"] = fitting
    return table


def skip_gram() -> Table:
    """Ours includes reading the text and, for `morphemes`, Morfessor. gensim is given its words."""
    tokens = _EPOCHS * sum(map(len, sentences()))
    table: Table = {}
    settings = PEERS["gensim, 10 epochs, window 10"] | {"epochs": _EPOCHS}
    for cores in (1, 2):
        torch.set_num_threads(cores)
        os.sched_setaffinity(0, range(cores))
        title = f"words a second, {cores} of 2 cores"
        for name in COMPOSITIONS if cores == 1 else ["ngrams"]:
            taken = seconds(WordVectors.learn, "wordnet", composition=name, epochs=_EPOCHS)
            table.setdefault(name, {})[title] = tokens / taken
        table.setdefault("gensim", {})[title] = tokens / seconds(fasttext, cores, **settings)
    return table


def choosing_a_size(scratch: Path) -> Table:
    """A sweep trains an expert at each size; its evaluation is not counted."""
    sweep = sum(
        seconds(ReverseDictionary.train, "physics", scratch / str(size), "fast", overrides)
        for size in SWEEP
        for overrides in [alone(level="bpe", vocabulary_size=size)]
    )
    volt = seconds(SubwordVocabulary.learn, "physics", size="volt")
    return {"VOLT": {"seconds": volt}, f"a sweep of {len(SWEEP)} sizes": {"seconds": sweep}}


def main() -> None:
    os.sched_setaffinity(0, [0])
    torch.set_num_threads(1)
    running = strip_marks(read_source("physics"))
    known = {*physics_words("individual")[0], *bilingual().words}
    new = [word for word in map("".join, read_rows("poliuha.tsv", "/")) if word not in known]
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        tables = {
            "Segmenter": segmenting(Path(scratch), running, new),
            "Vectors": embedding(running, new),
            "Skip-gram": skip_gram(),
            "Choice of size": choosing_a_size(Path(scratch)),
        }
    save_results("subword-speed", {"characters": len(running), "new words": len(new), **tables})
    for title, table in tables.items():
        columns = list(dict.fromkeys(key for own in table.values() for key in own))
        rows = [
            [name, *(f"{float(f'{own[c]:.3g}'):,.10g}" if c in own else "" for c in columns)]
            for name, own in table.items()
        ]
        print_table([title, *columns], rows)


if __name__ == "__main__":
    main()
