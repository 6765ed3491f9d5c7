"""A few bad rows in a good file.

Nothing is left out unless the user says so: the first try lists them all. A reader stops at the
first kind of fault, so the file is read again without the rows found so far, until it gets through.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from edge.core.errors import BadInput, BadRow
from edge.core.wording import Notice, counted, notice
from edge.importing.tabular.options import Options

T = TypeVar("T")

_FEW, _FEW_OF_MANY, MOST = 10, 0.05, 1_000
_MOST_READINGS = 10
_IN_AN_ERROR = 10
_CLOCK = re.compile(r"[ T]\d{1,2}[:.]\d\d.*")
# These ask how to read the file. The row is only an example, and leaving it out is no answer.
_QUESTIONS = frozenset(
    {
        *("ambiguous_decimal_mark", "foreign_zone", "unknown_zone_cell", "price_by_location"),
        *("several_orders", "order_numbers_restart", "rounded_order_id", "may_be_fahrenheit"),
    }
)


class Record(NamedTuple):
    """What a bad row takes with it: the rows with its `key`, and its `scope` if keys recur."""

    key: str
    scope: str


ORDERS = (Record("order", "date"), Record("id", "at"))  # a till's, and Maitre's own
SESSIONS = (Record("id", "device"),)


@dataclass
class Found:
    records: Sequence[Record] | None  # None if the reader calls `Table.leave_out_bad_rows` itself
    faults: dict[int, Notice] = field(default_factory=dict)  # by row
    other_keys: set[str] = field(default_factory=set)  # that rows with too many cells may have
    rows: int = 0  # in the file
    first: BadRow | None = None

    def unwanted(self, rows: Sequence[int], cells: Mapping[str, list[str]]) -> list[bool]:
        is_bad = [row in self.faults for row in rows]
        for key, scope in (record for record in self.records or () if record.key in cells):
            scopes = [_CLOCK.sub("", cell) for cell in cells.get(scope) or [""] * len(rows)]
            return _whole_records(is_bad, _filled(cells[key]), _filled(scopes), self.other_keys)
        return is_bad

    def listed(self) -> list[Notice]:
        return [
            notice("row_fault", "row {row}: {why}", row=row, why=why)
            for row, why in sorted(self.faults.items())
        ]

    def add(self, error: BadRow) -> bool:
        """Whether another reading could get through."""
        # A copy has no traceback, which would keep the whole table in memory.
        self.first = self.first or BadRow(error.notice.params["path"], error.row, error.problem)
        if error.row in self.faults:
            return False
        alike = chain([error], islice(error.alike, MOST))
        self.faults |= {fault.row: fault.problem for fault in alike}
        most = min(max(_FEW, self.rows * _FEW_OF_MANY), self.rows / 2, MOST)
        return len(self.faults) <= most


class TooMany(Exception):
    """Leaving the bad rows out would leave too little, or would not be safe."""


class BadRows(BadInput):
    """`Options.skip_bad_rows` imports the rest. The parameter `faults` has every row."""


found: ContextVar[Found | None] = ContextVar("bad_rows", default=None)


def around(options: Options, read: Callable[[], T], records: Sequence[Record] | None = ()) -> T:
    """`read` reads one table, and changes nothing."""
    token = found.set(state := Found(records))
    try:
        return _read_around(state, read, options.skip_bad_rows)
    finally:
        found.reset(token)


def _read_around(state: Found, read: Callable[[], T], may_skip: bool) -> T:
    for _ in range(_MOST_READINGS):
        try:
            result = read()
        except TooMany:
            break
        except BadInput as error:
            if not isinstance(error, BadRow) or _is_question(error.problem):
                if state.first and not may_skip:  # the question may come of leaving rows out
                    raise _listing(state.first, state) from None
                raise
            if not state.add(error):
                break
        else:
            if state.first and not may_skip:
                raise _listing(state.first, state)
            return result
    assert state.first
    if not may_skip:
        raise state.first
    raise BadInput(
        "rows_cannot_be_left_out",
        "{first}. The bad rows are too many, or others depend on them, so none is left out",
        first=state.first.notice,
    )


def _is_question(problem: object) -> bool:
    return isinstance(problem, Notice) and (
        problem.code in _QUESTIONS or any(map(_is_question, problem.params.values()))
    )


def _listing(first: BadRow, state: Found) -> BadRows:
    faults = state.listed()
    more = len(faults) - _IN_AN_ERROR
    return BadRows(
        "few_bad_rows",
        "{path}, {listed}{more}. That is {count} of {rows:,}, and nothing was stored",
        path=first.notice.params["path"],
        listed=faults[:_IN_AN_ERROR],
        more=f"; and {more:,} more" if more > 0 else "",
        count=counted(len(faults), "bad row"),
        rows=state.rows,
        faults=faults,
    )


def _filled(cells: list[str]) -> list[str]:
    """An order's number and date may stand on its first row alone."""
    above = ""
    return [above := cell or above for cell in cells]


def _whole_records(
    is_bad: list[bool], keys: list[str], scopes: list[str], other_keys: set[str]
) -> list[bool]:
    def rows() -> Iterator[tuple[bool, str, str]]:
        return zip(is_bad, keys, scopes, strict=True)

    first_scope = {key: scope for bad, key, scope in rows() if not bad}
    recurring = {key for bad, key, scope in rows() if not bad and first_scope[key] != scope}
    keys_recur = len(recurring) > len(first_scope) / 10  # as numbers that restart each day
    sound = {scope for bad, _, scope in rows() if not bad}
    spoilt = defaultdict[str, set[str | None]](set, {key: {None} for key in other_keys})
    run, runs = 0, list[int]()  # neighbours with one key are one record, even across midnight
    for index, (bad, key, scope) in enumerate(rows()):
        runs.append(run := run if index and keys[index - 1] == key else index)
        if bad:
            spoilt[key].add(scope if keys_recur and scope in sound else None)
    spoilt_runs = {run for run, bad in zip(runs, is_bad, strict=True) if bad}
    return [
        run in spoilt_runs or (key in spoilt and not spoilt[key].isdisjoint((None, scope)))
        for run, (_, key, scope) in zip(runs, rows(), strict=True)
    ]
