"""The interface that every expert has, dense or sparse."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

from experts.matching.fields import Fields
from experts.matching.selection import Selection
from experts.matching.sparse import Arrays, Floats

# Queries -> for each channel, a score of every row of its field, or of the selected ones.
Matcher = Callable[[Sequence[str], Selection | None], dict[str, Floats]]


def field_of(channel: str) -> str:
    """A channel is one way to score one field, and ends in that field's name."""
    return channel.rpartition("_")[2]


class Expert(Protocol):
    def index(self, fields: Fields, earlier: Arrays) -> Arrays:
        """Whatever this expert must store about a glossary. It may reuse an `earlier` result."""

    def matcher(self, arrays: Arrays, rows: dict[str, int]) -> Matcher:
        """Open an index. `rows` gives each field's number of rows."""

    def save(self, folder: Path) -> None:
        """Write the weights and vocabularies, if there are any."""
