"""Some of a file's rows, and leaving out those that are bad."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from edge.cluster.rejects import Rejected
from edge.core.errors import BadRow
from edge.importing.tabular.sources import Rows


@dataclass
class Excerpt:
    """Some of a file's rows, which the importers can read as if they were all of it."""

    path: Path
    headings: list[str]
    numbered: list[tuple[int, list[str]]]
    ways: list[str] = field(default_factory=lambda: [""])
    has_sheets: bool = False

    def reject(self, row: int, problem: str, /) -> None:
        raise BadRow(self.path, row, problem)

    def top(self, way: str, count: int) -> Rows:
        yield 0, self.headings

    def rows(self, way: str, after: int) -> Rows:
        return iter(self.numbered)

    def drop(self, error: BadRow, key_at: Sequence[int] = ()) -> list[Rejected]:
        """Takes out the row that the error is about, and those with a fault like it."""
        faults = {one.row: str(one.problem) for one in (*error.alike, error)}
        self.numbered = list(without_bad_rows(faults, self.numbered, key_at))
        return [Rejected(str(self.path), row, why) for row, why in faults.items()]


def without_bad_rows(
    faults: dict[int, str], rows: Iterable[tuple[int, list[str]]], key_at: Sequence[int]
) -> Rows:
    """An order's number may stand on its first row alone. If that is bad, so are the others."""
    is_headless, last = False, 0
    for number, row in rows:
        is_blank = bool(key_at) and not any(row[place].strip() for place in key_at)
        follows_a_broken_line = last != number - 1 and number - 1 in faults
        is_headless = (is_headless or follows_a_broken_line) if is_blank else number in faults
        last = number
        if is_headless:
            faults.setdefault(number, "it has no order number, and the row above it is bad")
        elif number not in faults:
            yield number, row
