"""Each command, as a thin caller of the Python API."""

import logging
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from moe.cli import display, subword_commands
from moe.cli.streams import announce, print_json
from moe.dictionary import ReverseDictionary
from moe.evaluation.queries import check_query, gather_labelled, read_queries
from moe.storage.manifest import folder_bytes

log = logging.getLogger("moe")

_TRY = 'moe find "description" --model {}'


def find(arguments: Namespace) -> None:
    if arguments.queries:
        queries = read_queries(arguments.queries)
    else:
        queries = [check_query(" ".join(arguments.query))]
    dictionary = ReverseDictionary.load(arguments.model, arguments.device)
    notes: dict[str, None] = {}
    for answer in dictionary.find_all(queries, arguments.top, arguments.experts):
        if arguments.json:
            print_json(answer.to_dict())
        else:
            print(display.answer(answer, with_query=len(queries) > 1))
            notes |= dict.fromkeys(result.note for result in answer.results if result.note)
    for note in notes:
        print(note)
    if arguments.model is None and not arguments.json:
        log.info("Searched the bundled sample. Use --model DIR for a model of your own.")


def train(arguments: Namespace) -> None:
    out = arguments.out or Path("models", Path(arguments.glossary[0]).stem)
    ReverseDictionary.train(
        arguments.glossary,
        out,
        arguments.config,
        arguments.set,
        descriptions=arguments.descriptions,
        overwrite=arguments.overwrite,
    )
    announce(_TRY, out)


def index(arguments: Namespace) -> None:
    dictionary = ReverseDictionary.load(arguments.model, arguments.device)
    dictionary.index(
        arguments.glossary,
        arguments.out,
        descriptions=arguments.descriptions,
        overwrite=arguments.overwrite,
    )
    announce(_TRY, arguments.out)


def quantize(arguments: Namespace) -> None:
    dictionary = ReverseDictionary.load(arguments.model, arguments.device)
    before = folder_bytes(arguments.model)
    dictionary.quantize(
        arguments.level,
        arguments.out,
        experts=dict(arguments.expert),
        keep_scripts=arguments.keep_scripts,
        overwrite=arguments.overwrite,
    )
    log.info("%.1f MB became %.1f MB.", before / 1e6, folder_bytes(arguments.out) / 1e6)
    announce(_TRY, arguments.out)


def estimate(arguments: Namespace) -> None:
    needs = ReverseDictionary.estimate(
        arguments.backbone, arguments.tokens, arguments.cache, arguments.memory
    )
    if arguments.json:
        print_json(needs.to_dict())
    else:
        print(display.estimate(needs))


def evaluate(arguments: Namespace) -> None:
    queries = gather_labelled(arguments.queries)
    dictionary = ReverseDictionary.load(arguments.model, arguments.device)
    evaluation = dictionary.evaluate(queries, arguments.experts)
    if arguments.json:
        print_json(evaluation.to_dict())
    else:
        print(display.evaluation(evaluation))


def inspect(arguments: Namespace) -> None:
    inspection = ReverseDictionary.inspect(arguments.glossary)
    if arguments.json:
        print_json(inspection.to_dict())
    else:
        print(display.inspection(inspection))


COMMANDS: dict[str, Callable[[Namespace], None]] = {
    command.__name__: command
    for command in (find, train, index, quantize, estimate, evaluate, inspect)
} | subword_commands.COMMANDS
