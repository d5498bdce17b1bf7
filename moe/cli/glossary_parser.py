"""Options for a user's own glossary: its file, filters, batches, edits and the web page."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

from moe.cli.options import positive


def add_layout(command: ArgumentParser) -> None:
    group = command.add_argument_group("where a file is unclear")
    for role in ("term", "definition", "synonyms", "subject"):
        group.add_argument(f"--{role}-column", dest=role, metavar="TITLE|N")
    group.add_argument("--language", metavar="CODE", help="of the headwords, if it has several")
    group.add_argument("--sheet", metavar="NAME", help="read this sheet alone")


def add_filters(command: ArgumentParser) -> None:
    group = command.add_argument_group("filters")
    group.add_argument("--subject", metavar="LABEL", help="a subject label")
    group.add_argument("--pos", metavar="PART", help="noun, adjective, verb or adverb")
    group.add_argument("--pattern", metavar="TEXT", help="* is any letters, and ? is one")
    group.add_argument("--length", metavar="N|N-M", help="number of letters")
    group.add_argument("--words", metavar="N|N-M", help="number of words")


def add_batch_options(command: ArgumentParser) -> None:
    group = command.add_argument_group("with --queries")
    group.add_argument("--query-column", metavar="TITLE|N", help="the column of descriptions")
    group.add_argument("--out", type=Path, metavar="FILE", help="the spreadsheet with answers")
    group.add_argument("--overwrite", action="store_true", help="replace a file at --out")


def _cell(text: str) -> tuple[str, str]:
    title, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"expected TITLE=VALUE, not '{text}'")
    return title, value


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError(f"expected a number up to 65535, not '{text}'")
    return int(text)


def add_glossary_verbs(verb: Callable[[str, str], ArgumentParser]) -> None:
    serve = verb("serve", "open a model as a web page and a JSON API")
    serve.add_argument("--model", type=Path, metavar="DIR", help="default: the bundled sample")
    serve.add_argument("--port", type=_port, default=8765, help="8765; 0 takes a free one")
    serve.add_argument("--host", default="127.0.0.1", help="another address lets others in")
    serve.add_argument("--allow-edits", action="store_true", help="from others too, with --host")
    serve.add_argument(
        "--feedback", type=Path, metavar="FILE", help="for marked answers (DIR.feedback.csv)"
    )
    serve.add_argument("--open", action="store_true", help="show the page in a browser")
    serve.add_argument("--device", default="cpu", help="where the experts run (cpu)")

    add = verb("add", "add an entry to a model, with no training")
    change = verb("change", "change an entry of a model")
    remove = verb("remove", "remove an entry from a model")
    export = verb("export", "save a model's glossary as TBX or a spreadsheet")
    export.add_argument("out", type=Path, metavar="FILE", help=".tbx, .xlsx, .csv or .tsv")
    export.add_argument("--overwrite", action="store_true", help="replace that file")
    for command in (add, change, remove):
        command.add_argument("term", metavar="TERM", help="the headword")
    change.add_argument("--rename", metavar="TERM", help="a new headword")
    for command in (add, change):
        command.add_argument("--definition", metavar="TEXT")
        command.add_argument("--synonyms", metavar="A;B")
        command.add_argument("--subject", metavar="LABEL")
        command.add_argument(
            "--column",
            action="append",
            default=[],
            type=_cell,
            metavar="TITLE=VALUE",
            help="another column, such as en=mass or status=deprecated",
        )
    for command in (change, remove):
        command.add_argument("--sense", type=positive, metavar="N", help="one of several senses")
    for command in (add, change, remove, export):
        command.add_argument("--model", type=Path, required=True, metavar="DIR")
        command.add_argument("--pair", metavar="NAME", help="in a model that has several")
