"""The options of the verbs for segmenters, vocabularies and word vectors."""

from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

from moe.cli.options import positive

_TEXT = "a text file, 'physics', 'wordnet' or 'sample'"
_VECTORS = "a folder of vectors, a word2vec file or a dictionary model"
_COMPOSITIONS = "ngrams (default), morphemes, cnn, bilstm or attention"


def _size(text: str) -> int | str:
    return "volt" if text.lower() == "volt" else positive(text)


def add_subword_verbs(verb: Callable[[str, str], ArgumentParser]) -> None:
    segmenter = verb("learn-segmenter", "learn morphemes from text with & marks, or without")
    segment = verb("segment", "put & marks into standard input")
    tokenizer = verb("export-tokenizer", "save a segmenter as a Hugging Face tokenizer")
    vocabulary = verb("learn-vocabulary", "learn a BPE, WordPiece or Unigram vocabulary")
    vectors = verb("learn-vectors", "learn word vectors from plain text, by skip-gram")
    reconstruct = verb("reconstruct", "fit subword vectors to word vectors, for unknown words")
    nearest = verb("nearest", "list the words nearest to a word")
    export = verb("export-vectors", "write word vectors in the word2vec format")
    plot = verb("plot-vectors", "draw a t-SNE map of words, coloured by affix")

    for command in (segmenter, vocabulary, vectors):
        command.add_argument("texts", nargs="+", metavar="FILE", help=_TEXT)
    for command in (segmenter, tokenizer, vocabulary, vectors, reconstruct):
        command.add_argument("--out", type=Path, required=True, metavar="DIR", help="new folder")
    for command, kinds in (
        (export, ".txt or .bin, and then .gz if wanted"),
        (plot, ".png, .svg or .pdf"),
    ):
        command.add_argument("--out", type=Path, required=True, metavar="FILE", help=kinds)

    segmenter.add_argument(
        "--level", type=str.lower, help="which the marks are: individual or combined"
    )
    segmenter.add_argument(
        "--method", type=str.lower, default="neural", help="neural (default) or linear"
    )
    segmenter.add_argument(
        "--language", type=str.lower, default="auto", help="of text with no marks, as uk"
    )
    for command in (segment, tokenizer):
        command.add_argument(
            "--model",
            type=Path,
            metavar="DIR",
            help="a segmenter, vocabulary or dictionary model; default: the Ukrainian inventory",
        )
        command.add_argument("--level", type=str.lower, help="individual (default) or combined")
    for command in (segmenter, segment, tokenizer):
        command.add_argument(
            "--corrections", type=Path, metavar="FILE", help="splits that always win"
        )
    output = segment.add_mutually_exclusive_group()
    output.add_argument(
        "--alternatives", type=positive, metavar="N", help="list each word's N likeliest splits"
    )
    output.add_argument("--remove", action="store_true", help="take the marks out again")

    vocabulary.add_argument(
        "--method", type=str.lower, default="bpe", help="bpe (default), wordpiece or unigram"
    )
    vocabulary.add_argument(
        "--size", type=_size, default=4000, metavar="N|volt", help="tokens (4000), or VOLT's choice"
    )

    vectors.add_argument("--dimension", type=positive, default=100, metavar="N", help="(100)")
    vectors.add_argument(
        "--epochs", type=positive, metavar="N", help="default: 3 to 50, by the text's length"
    )
    vectors.add_argument(
        "--window", type=positive, default=10, metavar="N", help="words on each side (10)"
    )
    vectors.add_argument(
        "--min-count", type=positive, default=1, metavar="N", help="leave out rarer words (1)"
    )
    for command in (vectors, reconstruct):
        command.add_argument("--composition", type=str.lower, default="ngrams", help=_COMPOSITIONS)
        command.add_argument(
            "--buckets", type=positive, metavar="N", help="rows for the hashed pieces"
        )
        command.add_argument("--segmenter", type=Path, metavar="DIR", help="for the morphemes")
    reconstruct.add_argument("model", type=Path, metavar="VECTORS", help=_VECTORS)
    reconstruct.add_argument("--compact", action="store_true", help="keep only the subword vectors")
    nearest.add_argument("words", nargs="+", metavar="WORD")
    nearest.add_argument(
        "--top", type=positive, default=10, metavar="N", help="results a word (10)"
    )
    export.add_argument(
        "--words", type=Path, metavar="FILE", help="these, one a line, known or not"
    )
    plot.add_argument("--prefixes", nargs="+", default=[], metavar="A", help="such as un re")
    plot.add_argument("--suffixes", nargs="+", default=[], metavar="A", help="such as ness ly")
    for command in (nearest, export, plot):
        command.add_argument("--model", type=Path, required=True, metavar="VECTORS", help=_VECTORS)
    for command in (reconstruct, nearest, export, plot):
        command.add_argument("--expert", metavar="NAME", help="of a dictionary model (its first)")

    for command, use in (
        (tokenizer, "more words to get right"),
        (reconstruct, "for the words' counts"),
    ):
        command.add_argument("--text", action="append", default=[], metavar="FILE", help=use)
    for command in (segmenter, vectors, reconstruct):
        command.add_argument("--seed", type=int, default=0, metavar="N", help="(0)")
    for command in (segmenter, tokenizer, vocabulary, vectors, reconstruct, export, plot):
        command.add_argument("--overwrite", action="store_true", help="replace what is at --out")
    for command in (segment, nearest):
        command.add_argument("--json", action="store_true", help="print JSON and nothing else")
