"""Each command, as a thin caller of the Python API."""

import logging
from argparse import Namespace
from collections.abc import Callable, Iterable
from dataclasses import fields
from functools import partial
from pathlib import Path

from experts.text.normalisation import readable
from moe.cli import display, glossary_commands, subword_commands, terminology
from moe.cli.streams import announce, print_json
from moe.dictionary import ReverseDictionary
from moe.errors import MoeError
from moe.evaluation.queries import check_query, check_terms, gather_labelled, read_queries
from moe.exchange.batches import check_batch
from moe.exchange.spreadsheet import check_output
from moe.glossary.columns import Layout
from moe.mixture.answers import Answer, Result
from moe.mixture.filters import Filters
from moe.reporting.page import write_report
from moe.storage.manifest import folder_bytes
from moe.training.processes import launched

log = logging.getLogger("moe")

_TRY = 'moe serve --model {0}  or  moe find "description" --model {0}'


def find(arguments: Namespace) -> None:
    if (filters := _filters(arguments)) and not (
        arguments.query or arguments.queries or arguments.out
    ):
        listed = _model(arguments).find("", arguments.top, filters=filters)
        _print_answers(arguments, [listed], display.answer)
    else:
        _answer(arguments, ReverseDictionary.find_all, display.answer)


def coin(arguments: Namespace) -> None:
    verb = partial(ReverseDictionary.coin_all, weights=dict(arguments.weight))
    _answer(arguments, verb, terminology.proposals)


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
    check_output(arguments.audit, arguments.overwrite)
    audit = _model(arguments).audit(dict(arguments.weight), arguments.experts)
    audit.save(arguments.audit, overwrite=arguments.overwrite)
    if arguments.json:
        for judged in audit.judgements:
            print_json(judged.to_dict())
    else:
        print(terminology.audit(audit))
    log.info("Saved %s", arguments.audit)


def _filters(arguments: Namespace) -> Filters:
    return Filters(**{own.name: getattr(arguments, own.name) for own in fields(Filters)})


def _layout(arguments: Namespace) -> Layout:
    return Layout(**{own.name: getattr(arguments, own.name) for own in fields(Layout)})


def _answer[Found: Result](
    arguments: Namespace,
    verb: Callable[..., Iterable[Answer[Found]]],
    shown: Callable[[Answer[Found]], str],
) -> None:
    """One query or a file of them, to the terminal or into a spreadsheet."""
    source, out, column = arguments.queries, arguments.out, arguments.query_column
    ask = partial(verb, top=arguments.top, experts=arguments.experts, filters=_filters(arguments))
    if out and (not source or arguments.json):
        raise MoeError("--out saves a spreadsheet; give it with --queries FILE, and without --json")
    if out:
        check_batch(source, out, arguments.overwrite)
        model = _model(arguments)
        model.answer_table(source, out, partial(ask, model), column=column, overwrite=True)
        log.info("Saved %s", out)
    else:
        queries = (
            read_queries(source, column) if source else [check_query(" ".join(arguments.query))]
        )
        _print_answers(arguments, ask(_model(arguments), queries), shown, len(queries) > 1)


def _model(arguments: Namespace) -> ReverseDictionary:
    if arguments.model is None and not arguments.json:
        log.info("Using the bundled sample. Give --model DIR for a model of your own.")
    return glossary_commands.one_pair(arguments.model, arguments.pair, arguments.device)


def _print_answers[Found: Result](
    arguments: Namespace,
    answers: Iterable[Answer[Found]],
    shown: Callable[[Answer[Found]], str],
    several: bool = False,
) -> None:
    notes: dict[str, None] = {}
    for answer in answers:
        if arguments.json:
            print_json(answer.to_dict())
        else:
            print(f"> {readable(answer.query)}\n" * several + shown(answer))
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
        layout=_layout(arguments),
        parent=arguments.parent,
        route_by=arguments.route_by,
        pair=arguments.pair,
        overwrite=arguments.overwrite,
    )
    announce(_TRY, out)


def route(arguments: Namespace) -> None:
    ReverseDictionary.route(
        arguments.models,
        arguments.out,
        arguments.set,
        pairs=arguments.pair,
        overwrite=arguments.overwrite,
    )
    announce(_TRY, arguments.out)


def merge(arguments: Namespace) -> None:
    ReverseDictionary.merge(
        arguments.models,
        arguments.method,
        arguments.out,
        base=arguments.base,
        weights=arguments.weights and [weight for own in arguments.weights for weight in own],
        density=arguments.density,
        seed=arguments.seed,
        overwrite=arguments.overwrite,
    )
    announce(_TRY, arguments.out)


def index(arguments: Namespace) -> None:
    if arguments.device == "cuda" and (state := launched()):
        arguments.device = str(state.device)
    _model(arguments).index(
        arguments.glossary,
        arguments.out,
        descriptions=arguments.descriptions,
        layout=_layout(arguments),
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


def report(arguments: Namespace) -> None:
    write_report(
        arguments.runs, arguments.out, queries=arguments.queries, overwrite=arguments.overwrite
    )
    log.info("Saved %s", arguments.out)


def inspect(arguments: Namespace) -> None:
    inspection = ReverseDictionary.inspect(arguments.glossary, _layout(arguments))
    if arguments.json:
        print_json(inspection.to_dict())
    else:
        print(display.inspection(inspection))


COMMANDS: dict[str, Callable[[Namespace], None]] = (
    {
        command.__name__: command
        for command in (find, coin, judge, train, index, quantize, estimate, evaluate, inspect)
    }
    | {"route": route, "merge": merge, "report": report}
    | glossary_commands.COMMANDS
    | subword_commands.COMMANDS
)
