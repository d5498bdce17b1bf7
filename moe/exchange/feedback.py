"""The answers that a user has marked as right, in a table that training can learn from."""

from pathlib import Path

from filelock import FileLock

from experts.text.normalisation import normalise, readable
from moe.errors import MoeError
from moe.evaluation.queries import check_query, query_tables
from moe.exchange.spreadsheet import separated
from moe.glossary.tables import Table
from moe.storage.atomic import write_file


class Feedback:
    """The file is read anew for each change, so that it may be edited meanwhile."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() != ".csv":
            raise MoeError(f"{path}: the name of a feedback file must end in .csv")
        self.path = path
        self._read()

    def mark(self, description: str, term: str | None) -> None:
        """This replaces an earlier mark of the description. None takes that back."""
        key = normalise(check_query(description))
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_name(f".{self.path.name}.lock")):
            table, titles = self._read()
            places = [table.titles.index(title) for title in titles]
            rows = [
                cells
                for i, (_, cells) in enumerate(table.grid)
                if i == table.header or normalise("".join(cells[places[1] :][:1])) != key
            ]
            if term is not None:
                new = dict(zip(places, (term, readable(description)), strict=True))
                rows.append([new.get(i, "") for i in range(len(table.titles))])
            write_file(self.path, [separated(rows, table.separator)])

    def _read(self) -> tuple[Table, list[str]]:
        titles = ["term", "description"]
        if not self.path.exists():
            return Table(self.path.name, [(1, titles)], 0), titles
        return query_tables(self.path, titles)[0]
