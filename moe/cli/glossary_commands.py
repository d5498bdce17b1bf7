"""The commands that edit, export and serve a model's glossary."""

import logging
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from moe.cli import display
from moe.dictionary import ReverseDictionary
from moe.glossary.concept import Concept
from moe.glossary.editing import Edit
from moe.mixture.answers import Result

log = logging.getLogger("moe")


def one_pair(folder: Path | None, pair: str | None, device: str = "cpu") -> ReverseDictionary:
    """The whole model, unless a pair is named."""
    model = ReverseDictionary.load(folder, device)
    return model.pair(pair) if pair else model


def add(arguments: Namespace) -> None:
    model, edit = ReverseDictionary.load(arguments.model), _edit(arguments, arguments.term)
    _show("Added", model.add(edit, pair=arguments.pair))


def change(arguments: Namespace) -> None:
    model, edit = ReverseDictionary.load(arguments.model), _edit(arguments, arguments.rename)
    _show("Changed", model.change(arguments.term, edit, arguments.sense, pair=arguments.pair))


def remove(arguments: Namespace) -> None:
    model = ReverseDictionary.load(arguments.model)
    removed = model.remove(arguments.term, arguments.sense, pair=arguments.pair)
    _show(f"Removed sense {arguments.sense} of" if arguments.sense else "Removed", removed)


def export(arguments: Namespace) -> None:
    one_pair(arguments.model, arguments.pair).export(arguments.out, overwrite=arguments.overwrite)
    log.info("Saved %s", arguments.out)


def serve(arguments: Namespace) -> None:
    from moe.web.server import run

    run(
        arguments.model,
        arguments.host,
        arguments.port,
        feedback=arguments.feedback,
        allow_edits=arguments.allow_edits,
        browser=arguments.open,
        device=arguments.device,
    )


def _edit(arguments: Namespace, term: str | None) -> Edit:
    columns = dict(arguments.column) or None
    return Edit(term, arguments.definition, arguments.synonyms, arguments.subject, columns)


def _show(done: str, concept: Concept) -> None:
    print(f"{done} {concept.term}", *display.entry(Result.of(concept, 0, {})), sep="\n")


COMMANDS: dict[str, Callable[[Namespace], None]] = {
    command.__name__: command for command in (add, change, remove, export, serve)
}
