"""The commands for segmenters, vocabularies and word vectors, as thin callers of the Python API."""

import logging
import sys
from argparse import Namespace
from collections.abc import Callable
from typing import Any

import moe
from experts.text.normalisation import normalise, readable
from moe.cli.streams import announce, passages, print_json
from moe.glossary.files import read_text

log = logging.getLogger("moe")


def learn_segmenter(arguments: Namespace) -> None:
    options = _chosen(arguments, "level method language corrections seed overwrite")
    moe.MorphemeSegmenter.learn(arguments.texts, arguments.out, **options)
    announce("moe segment --model {} < text.txt", arguments.out)


def segment(arguments: Namespace) -> None:
    segmenter = moe.MorphemeSegmenter.load(arguments.model, corrections=arguments.corrections)
    level, top = arguments.level, arguments.alternatives or 1
    segmenter.alternatives("", top, level)  # a wrong option is refused before any input is awaited
    for text in passages():
        if arguments.remove:
            sys.stdout.buffer.write(segmenter.unmark(text).encode())
        elif arguments.json:
            for line, words in segmenter.alternatives_by_line(text, top, level):
                found = [
                    [{"morphemes": s, "probability": round(p, 6)} for s, p in w] for w in words
                ]
                print_json({"text": line, "words": found})
        elif arguments.alternatives:
            for own in segmenter.alternatives(text, top, level):
                print("\t".join(f"&{'&'.join(split)}& {chance:.3f}" for split, chance in own))
        else:
            sys.stdout.buffer.write(segmenter.segment(text, level).encode())
        sys.stdout.flush()


def export_tokenizer(arguments: Namespace) -> None:
    segmenter = moe.MorphemeSegmenter.load(arguments.model, corrections=arguments.corrections)
    segmenter.export_tokenizer(
        arguments.out, arguments.level, texts=arguments.text, overwrite=arguments.overwrite
    )
    log.info("Saved. Load it with AutoTokenizer.from_pretrained(%r)", str(arguments.out))


def learn_vocabulary(arguments: Namespace) -> None:
    options = _chosen(arguments, "method size overwrite")
    if moe.SubwordVocabulary.learn(arguments.texts, arguments.out, **options).search:
        log.info("VOLT's curves are in %s", arguments.out / "volt.png")
    announce("moe segment --model {} < text.txt", arguments.out)


def learn_vectors(arguments: Namespace) -> None:
    names = "composition dimension epochs window min_count buckets segmenter seed overwrite"
    moe.WordVectors.learn(arguments.texts, arguments.out, **_chosen(arguments, names))
    announce("moe nearest WORD --model {}", arguments.out)


def reconstruct(arguments: Namespace) -> None:
    options = _chosen(arguments, "composition buckets compact segmenter seed overwrite")
    vectors = moe.WordVectors.load(arguments.model, arguments.expert)
    vectors.reconstruct(arguments.out, texts=arguments.text, **options)
    announce("moe nearest WORD --model {}", arguments.out)


def nearest(arguments: Namespace) -> None:
    vectors = moe.WordVectors.load(arguments.model, arguments.expert)
    for word in arguments.words:
        found, known = vectors.nearest(word, arguments.top), word in vectors
        if arguments.json:
            results = [{"word": other, "cosine": round(cosine, 4)} for other, cosine in found]
            print_json({"word": word, "known": known, "results": results})
            continue
        how = "subwords" if vectors.space.compose else "nearest spelling"
        print(readable(word) + ("" if known else f" (unknown; by its {how})"))
        lines = [f"  {cosine:5.2f}  {other}" for other, cosine in found]
        print("\n".join(lines or ["  none of its subwords is known"]))


def export_vectors(arguments: Namespace) -> None:
    words = None
    if arguments.words:
        lines = read_text(arguments.words).split("\n")
        words = list(dict.fromkeys(line.strip() for line in lines if normalise(line)))
    vectors = moe.WordVectors.load(arguments.model, arguments.expert)
    vectors.export(arguments.out, words, overwrite=arguments.overwrite)
    log.info("Saved %d vectors.", len(words or vectors.words))


def plot_vectors(arguments: Namespace) -> None:
    affixes = [f"{own.strip('-')}-" for own in arguments.prefixes]
    affixes += [f"-{own.strip('-')}" for own in arguments.suffixes]
    vectors = moe.WordVectors.load(arguments.model, arguments.expert)
    vectors.plot(arguments.out, affixes, overwrite=arguments.overwrite)
    log.info("Saved %s", arguments.out)


COMMANDS: dict[str, Callable[[Namespace], None]] = {
    command.__name__.replace("_", "-"): command
    for command in (
        *(learn_segmenter, segment, export_tokenizer, learn_vocabulary),
        *(learn_vectors, reconstruct, nearest, export_vectors, plot_vectors),
    )
}


def _chosen(arguments: Namespace, names: str) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in names.split()}
