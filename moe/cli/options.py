"""What the parsers of all verbs share."""

from argparse import ArgumentParser, ArgumentTypeError
from typing import Any, NoReturn


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see '{self.prog} --help'\n")


def add_verb(verbs: Any, name: str, summary: str) -> ArgumentParser:
    added: ArgumentParser = verbs.add_parser(name, help=summary, description=summary)
    added.add_argument("--quiet", action="store_true", help="show no progress or notes")
    return added


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a number, 1 or more, not '{text}'")
    return int(text)
