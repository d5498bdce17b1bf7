"""The names of pairs, which come from users' file names and subject labels."""

from collections.abc import Collection

from experts.text.normalisation import readable
from moe.errors import MoeError
from moe.glossary.names import label_key

MOST_PAIRS = 64


def named(name: str, names: Collection[str]) -> str | None:
    """The one that is meant, whatever its case, spaces and dots."""
    return next((own for own in names if label_key(own) == label_key(name)), None)


def check_name(name: str, names: Collection[str]) -> str:
    if (found := named(name, names)) is None:
        raise MoeError(f"there is no pair '{readable(name)}'; choose from: {', '.join(names)}")
    return found


def free_name(name: str, taken: Collection[str]) -> str:
    """With a number, if another has it."""
    name = readable(name) if label_key(name) else "pair"
    numbered = (name, *(f"{name}-{number}" for number in range(2, len(taken) + 2)))
    return next(own for own in numbered if named(own, taken) is None)


def check_count(pairs: int) -> None:
    if pairs > MOST_PAIRS:
        raise MoeError(
            f"that makes {pairs:,} pairs, and {MOST_PAIRS} is the most; "
            "join some glossaries, or raise switch.least_concepts"
        )
