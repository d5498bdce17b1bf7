"""The error that users see for their own mistakes."""

from collections.abc import Collection
from numbers import Integral


class MoeError(Exception):
    """A problem that the user can mend. The message names the file, row or key, and what to do."""


def check_choice(what: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise MoeError(f"{what} cannot be '{value}'; choose from: {', '.join(choices)}")


def check_range(what: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise MoeError(f"{what} must be a whole number from {least} to {most:,}, not {value}")
