"""Rows that could not be read. A few are counted and left out; many stop the job."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from edge.core.errors import BadInput
from edge.core.wording import counted, printable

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
