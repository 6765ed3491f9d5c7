"""Rows that could not be read. A few are counted and left out; many stop the job."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from edge.core.errors import BadInput, BadRow
from edge.core.wording import Notice, counted, notice, printable
from edge.importing.tabular.sources import Rows

_SHOWN = 5
_HEADLESS = notice("headless_row", "it has no order number, and the row above it is bad")


class Rejected(NamedTuple):
    file: str
    row: int  # as a spreadsheet numbers them; 0 where the reason is about several
    reason: Notice
    rows: int = 1


class Rejects(Struct):
    """For each kind of fault, how many rows have it, and one of them."""

    counts: dict[str, int] = {}
    examples: dict[str, Rejected] = {}

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    def add(self, rejected: Iterable[Rejected]) -> None:
        for example in rejected:
            self._count(_kind(example.reason), example.rows, example)

    def merge(self, other: "Rejects") -> None:
        for kind, count in other.counts.items():
            self._count(kind, count, other.examples[kind])

    def summary(self) -> Iterator[Notice]:
        yield notice("bad_rows", "Bad rows, left out: {count:,}.", count=self.total)
        yield from (notice("bad_rows_line", "  {kind}", kind=kind) for kind in self.commonest())

    def commonest(self) -> Iterator[Notice]:
        for kind in sorted(self.counts, key=lambda kind: (-self.counts[kind], kind))[:_SHOWN]:
            file, row, why, _ = self.examples[kind]
            example = BadRow(Path(printable(file)), row, why).notice if row else why
            rows = counted(self.counts[kind], "row")
            yield notice("rows_like", "{rows} like {example}", rows=rows, example=example)

    def require_few(self, rows: int, percent: float) -> None:
        if 100 * self.total > percent * rows:
            raise BadInput(
                "too_many_bad_rows",
                "{bad:,} of {rows} are bad, over the limit of {percent:g}%:{kinds}",
                bad=self.total,
                rows=counted(rows, "row"),
                percent=percent,
                kinds=[notice("next_line", "\n  {kind}", kind=kind) for kind in self.commonest()],
            )

    def _count(self, kind: str, rows: int, example: Rejected) -> None:
        self.counts[kind] = self.counts.get(kind, 0) + rows
        self.examples[kind] = min(self.examples.get(kind, example), example, key=itemgetter(0, 1))


def read_from(rows: int, files: int) -> Notice:
    sizes = counted(rows, "row"), counted(files, "file")
    return notice("files_read", "Read {rows} from {files}.", rows=sizes[0], files=sizes[1])


def _kind(reason: Notice) -> str:
    """The same for one fault in one column, whatever the cell holds."""
    inner = (_kind(value) for value in reason.params.values() if isinstance(value, Notice))
    return " ".join([reason.code, reason.params.get("heading", ""), *inner])


@dataclass
class Excerpt:
    """Some of a file's rows, which the importers can read as if they were all of it."""

    path: Path
    headings: list[str]
    numbered: list[tuple[int, list[str]]]
    views: list[str] = field(default_factory=lambda: [""])
    has_sheets: bool = False

    def reject(self, row: int, problem: Notice, /) -> None:
        raise BadRow(self.path, row, problem)

    def top(self, view: str, count: int) -> Rows:
        yield 0, self.headings

    def rows(self, view: str, after: int) -> Rows:
        return iter(self.numbered)

    def drop(self, error: BadRow, key_at: Sequence[int] = ()) -> list[Rejected]:
        """Takes out the row that the error is about, and those with a fault like it."""
        faults = {fault.row: fault.problem for fault in (*error.alike, error)}
        self.numbered = list(without_bad_rows(faults, self.numbered, key_at))
        return [Rejected(str(self.path), row, why) for row, why in faults.items()]


def without_bad_rows(
    faults: dict[int, Notice], rows: Iterable[tuple[int, list[str]]], key_at: Sequence[int]
) -> Rows:
    """An order's number may stand on its first row alone. If that is bad, so are the others."""
    is_headless, last = False, 0
    for number, row in rows:
        is_blank = bool(key_at) and not any(row[place].strip() for place in key_at)
        follows_a_broken_line = last != number - 1 and number - 1 in faults
        is_headless = (is_headless or follows_a_broken_line) if is_blank else number in faults
        last = number
        if is_headless:
            faults.setdefault(number, _HEADLESS)
        elif number not in faults:
            yield number, row
