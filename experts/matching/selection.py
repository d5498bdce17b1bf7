"""Some of an index's concepts, to be scored without the rest."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from experts.matching.fields import best_rows
from experts.matching.postings import Integers, runs


class Selection:
    def __init__(self, starts: Mapping[str, Integers], concepts: Integers, lasting: bool) -> None:
        """A `lasting` one serves many queries, and so is worth more preparation."""
        self.concepts, self.lasting = concepts, lasting
        found = {name: runs(own, concepts) for name, own in starts.items()}
        self.rows = {name: rows for name, (rows, _) in found.items()}
        self.best = {name: best_rows(np.append(0, own[1].cumsum())) for name, own in found.items()}
        self.tables: dict[Any, Any] = {}


def part(table: Any, field: str, among: Selection | None) -> Any:
    """The selected rows of a field's vectors or postings."""
    if among is None:
        return table
    if table not in among.tables:
        among.tables[table] = table.select(among.rows[field], among.lasting)
    return among.tables[table]
