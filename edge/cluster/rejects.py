"""Rows that could not be read. A few are counted and left out; many stop the job."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from edge.core.errors import BadInput, BadRow
from edge.core.wording import counted, printable
from edge.importing.tabular.sources import Rows

_VALUES = re.compile(r"""'.*'|".*"|\d+|\(.*\)""")
_MOST_KINDS, _SHOWN = 100, 5


class Rejected(Struct, frozen=True):
    file: str
    row: int  # as a spreadsheet numbers them; 0 where the reason is about several
    reason: str
    rows: int = 1


class Rejects(Struct):
    """For each kind of fault, how many rows have it, and one of them."""

    counts: dict[str, int] = {}
    examples: dict[str, Rejected] = {}

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    def add(self, rejected: Iterable[Rejected]) -> None:
        for one in rejected:
            self._count(_VALUES.sub("", one.reason.removeprefix(one.file)), one.rows, one)

    def merge(self, other: "Rejects") -> None:
        for kind, count in other.counts.items():
            self._count(kind, count, other.examples[kind])

    def commonest(self) -> Iterator[str]:
        for kind in sorted(self.counts, key=lambda kind: (-self.counts[kind], kind))[:_SHOWN]:
            one = self.examples[kind]
            example = f"{one.file}, row {one.row}: {one.reason}" if one.row else one.reason
            yield printable(f"{counted(self.counts[kind], 'row')} like {example}")

    def require_few(self, rows: int, percent: float) -> None:
        if 100 * self.total > percent * rows:
            problem = (
                f"{self.total:,} of {counted(rows, 'row')} are bad, over --max-bad {percent:g}%"
            )
            raise BadInput("\n  ".join([f"{problem}:", *self.commonest()]))

    def _count(self, kind: str, rows: int, example: Rejected) -> None:
        if kind not in self.counts and len(self.counts) >= _MOST_KINDS:
            kind = ""
        self.counts[kind] = self.counts.get(kind, 0) + rows
        known = self.examples.get(kind, example)
        self.examples[kind] = min(known, example, key=lambda one: (one.file, one.row))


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
