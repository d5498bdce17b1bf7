"""Each command, as a thin caller of the Python API."""

import logging
from argparse import Namespace
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from moe.cli import display, subword_commands, terminology
from moe.cli.streams import announce, print_json
from moe.dictionary import ReverseDictionary
from moe.errors import MoeError
from moe.evaluation.queries import check_query, check_terms, gather_labelled, read_queries
from moe.mixture.answers import Answer, Found
from moe.storage.manifest import folder_bytes
from moe.storage.spreadsheet import check_spreadsheet

log = logging.getLogger("moe")

_TRY = 'moe find "description" --model {}'


def find(arguments: Namespace) -> None:
    queries = _queries(arguments)
    answers = _model(arguments).find_all(queries, arguments.top, arguments.experts)
    _print_answers(arguments, answers, partial(display.answer, with_query=len(queries) > 1))


def coin(arguments: Namespace) -> None:
    queries, weights = _queries(arguments), dict(arguments.weight)
    answers = _model(arguments).coin_all(queries, arguments.top, arguments.experts, weights)
    _print_answers(arguments, answers, partial(terminology.proposals, with_query=len(queries) > 1))


def judge(arguments: Namespace) -> None:
    if arguments.audit:
        return _audit(arguments)
    terms, definition = check_terms(arguments.terms), check_query(arguments.definition)
    judged = _model(arguments).judge(terms, definition, dict(arguments.weight), arguments.experts)
    if arguments.json:
        print_json(judged.to_dict())
    else:
        print(terminology.judgement(judged))


def _audit(arguments: Namespace) -> None:
    if arguments.terms:
        raise MoeError("--audit judges the whole glossary; to judge terms, give --definition")
    check_spreadsheet(arguments.audit, arguments.overwrite)
    audit = _model(arguments).audit(dict(arguments.weight), arguments.experts)
    audit.save(arguments.audit, overwrite=arguments.overwrite)
    if arguments.json:
        for judged in audit.judgements:
            print_json(judged.to_dict())
    else:
        print(terminology.audit(audit))
    log.info("Saved %s", arguments.audit)


def _queries(arguments: Namespace) -> list[str]:
    if arguments.queries:
        return read_queries(arguments.queries)
    return [check_query(" ".join(arguments.query))]


def _model(arguments: Namespace) -> ReverseDictionary:
    if arguments.model is None and not arguments.json:
        log.info("Using the bundled sample. Give --model DIR for a model of your own.")
    return ReverseDictionary.load(arguments.model, arguments.device)


def _print_answers(
    arguments: Namespace, answers: Iterable[Answer[Found]], shown: Callable[[Answer[Found]], str]
) -> None:
    notes: dict[str, None] = {}
    for answer in answers:
        if arguments.json:
            print_json(answer.to_dict())
        else:
            print(shown(answer))
            notes |= dict.fromkeys(result.note for result in answer.results if result.note)
    for note in notes:
        print(note)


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
    evaluation = _model(arguments).evaluate(queries, arguments.experts)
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
    for command in (find, coin, judge, train, index, quantize, estimate, evaluate, inspect)
} | subword_commands.COMMANDS
