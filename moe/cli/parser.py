"""The command line's options."""

from argparse import ArgumentParser, ArgumentTypeError
from functools import partial
from pathlib import Path
from typing import Any

from experts.quantization.levels import BITS
from moe.cli.domain_parser import add_domain_verbs
from moe.cli.glossary_parser import add_batch_options, add_filters, add_glossary_verbs, add_layout
from moe.cli.options import Parser, add_verb, positive
from moe.cli.subword_parser import add_subword_verbs

_GLOSSARY = "a spreadsheet, text, JSON, YAML or TBX file; or 'physics', 'wordnet' or 'sample'"


def _expert_level(text: str) -> tuple[str, str | None]:
    name, _, level = (part.strip() for part in text.lower().rpartition("="))
    if level not in (*BITS, "keep"):
        raise ArgumentTypeError(f"expected NAME=q4, q5, q6, q8 or keep, not '{text}'")
    return name, None if level == "keep" else level


def _weight(text: str) -> tuple[str, float]:
    name, _, weight = text.partition("=")
    try:
        return name, float(weight.replace(",", "."))
    except ValueError:
        raise ArgumentTypeError(f"expected CRITERION=NUMBER, not '{text}'") from None


def build_parser() -> ArgumentParser:
    parser = Parser(prog="moe", description="Describe a concept and get its term.")
    verbs = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    verb = partial(add_verb, verbs)

    find = verb("find", "find the terms for a description")
    coin = verb("coin", "propose terms for a definition, new ones too")
    for command, what in ((find, "a description"), (coin, "a definition")):
        asked = command.add_mutually_exclusive_group()
        asked.add_argument("query", nargs="*", default=[], help=what)
        asked.add_argument("--queries", type=Path, metavar="FILE", help="one a line, or a table")
        command.add_argument("--top", type=positive, default=10, metavar="N", help="results (10)")
        add_batch_options(command)
        add_filters(command)

    judge = verb("judge", "compare terms on eleven criteria, or audit the whole glossary")
    judge.add_argument("terms", nargs="*", metavar="TERM", help="in quotes if of several words")
    judged = judge.add_mutually_exclusive_group(required=True)
    judged.add_argument("--definition", metavar="TEXT", help="what the terms are to mean")
    judged.add_argument(
        "--audit", type=Path, metavar="FILE", help="judge every name, into a .xlsx, .csv or .tsv"
    )
    judge.add_argument("--overwrite", action="store_true", help="replace a file at --audit")
    for command in (coin, judge):
        command.add_argument(
            "--weight",
            action="append",
            default=[],
            type=_weight,
            metavar="CRITERION=W",
            help="a criterion's weight (1); 0 leaves it out",
        )

    train = verb("train", "train a model on one glossary or more")
    index = verb("index", "put a model's experts over another glossary, with no training")
    evaluate = verb("evaluate", "measure a model on labelled queries")
    inspect = verb("inspect", "show how a glossary is read, and what could not be resolved")
    quantize = verb("quantize", "make a model smaller, on disk and in memory")
    estimate = verb(
        "estimate", "tell what memory a Hugging Face model needs, before downloading it"
    )

    report = verb("report", "turn finished runs into one HTML page, with no account")
    report.add_argument(
        "runs", nargs="+", type=Path, metavar="RUN", help="a model folder, or a folder of them"
    )
    report.add_argument(
        "--out", type=Path, default=Path("report.html"), metavar="FILE", help="(report.html)"
    )
    report.add_argument(
        "--queries",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="a table: term, description; default: the text that training held out",
    )
    report.add_argument("--overwrite", action="store_true", help="replace a file at --out")

    for command in (train, index, inspect):
        command.add_argument("glossary", nargs="+", metavar="GLOSSARY", help=_GLOSSARY)
        add_layout(command)
    evaluate.add_argument(
        "queries", nargs="+", type=Path, metavar="QUERIES", help="a table: term, description"
    )
    train.add_argument("--out", type=Path, metavar="DIR", help="new folder (models/GLOSSARY)")
    train.add_argument(
        "--config",
        metavar="NAME|FILE",
        help="fast, base (default), english (for wordnet), causal, large (for a GPU) or YAML",
    )
    train.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="override a config key"
    )
    level: dict[str, Any] = {"type": str.lower, "choices": sorted(BITS)}
    quantize.add_argument("--level", required=True, help="bits a weight", **level)
    quantize.add_argument(
        "--expert",
        action="append",
        default=[],
        type=_expert_level,
        metavar="NAME=LEVEL",
        help="another level, or 'keep', for an expert, a pair or PAIR/EXPERT",
    )
    quantize.add_argument(
        "--keep-scripts", action="store_true", help="keep tokens of scripts that the glossary lacks"
    )
    estimate.add_argument("backbone", metavar="BACKBONE", help="a hub name, folder or config.json")
    estimate.add_argument(
        "--tokens", nargs="+", default=[], type=positive, metavar="N", help="lengths of text"
    )
    estimate.add_argument("--cache", help="level of the KV cache (float16)", **level)
    estimate.add_argument("--memory", type=float, metavar="GB", help="show what fits in this much")
    for command in (index, quantize):
        command.add_argument(
            "--model", type=Path, required=True, metavar="DIR", help="a model folder"
        )
        command.add_argument("--out", type=Path, required=True, metavar="DIR", help="new folder")
    for command in (train, index):
        command.add_argument(
            "--descriptions",
            action="append",
            default=[],
            type=Path,
            metavar="FILE",
            help="your own wordings to learn from, in a table: term, description",
        )
    for command in (train, index, quantize):
        command.add_argument("--overwrite", action="store_true", help="replace a model at --out")
    for command in (find, coin, judge, evaluate):
        command.add_argument(
            "--model", type=Path, metavar="DIR", help="default: the bundled sample"
        )
        command.add_argument(
            "--experts", type=lambda names: names.split(","), metavar="A,B", help="use only these"
        )
    for command in (find, coin, judge, index, evaluate, quantize):
        command.add_argument("--device", default="cpu", help="where the experts run (cpu)")
    for command in (find, coin, judge, evaluate, inspect, estimate):
        command.add_argument("--json", action="store_true", help="print JSON and nothing else")
    for command in (find, coin, judge, index, evaluate):
        command.add_argument("--pair", metavar="NAME", help="use this pair of the model alone")
    add_domain_verbs(verb, train)
    add_glossary_verbs(verb)
    add_subword_verbs(verb)
    return parser
