"""Which rows of an export make one order. They need not be adjacent."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import pairwise

from edge.importers import catalogue
from edge.importers.dates import When
from edge.importers.table import Table
from edge.restaurant import limits
from edge.restaurant.records import order_number

# Rows may carry the time at which each was added.
_STILL_ORDERING = timedelta(hours=1)  # across the turn of the business day
_ANOTHER_PARTY = timedelta(hours=4)


def rows_of_each_order(table: Table, when: list[When]) -> list[list[int]]:
    """Indexes into the table, in the file's order within an order. The oldest order is first."""
    numbers = table.parse("order", lambda cell: order_number(catalogue.read_id(cell)))
    by_day: dict[tuple[str, date], list[int]] = defaultdict(list)
    for index, number in enumerate(numbers):
        by_day[number, when[index].day or date.min].append(index)
    orders = list(_joined_across_days(by_day, when))
    for rows in orders:
        _require_one_order(table, rows, when)

    def age(rows: list[int]) -> tuple[date, float, int, str]:
        (at, day), number = start(rows, when), numbers[rows[0]]
        return day or date.min, at.timestamp() if at else 0, len(number), number

    return sorted(orders, key=age)


def start(rows: list[int], when: list[When]) -> When:
    timed = [(at, when[row]) for row in rows if (at := when[row].at)]
    return min(timed)[1] if timed else when[rows[0]]


def _times(rows: list[int], when: list[When]) -> list[datetime]:
    return sorted({at for row in rows if (at := when[row].at)})


def _joined_across_days(
    by_day: dict[tuple[str, date], list[int]], when: list[When]
) -> Iterator[list[int]]:
    for number, day in sorted(by_day):
        rows = by_day.pop((number, day), [])
        if later := by_day.get(next_day := (number, day + timedelta(days=1))):
            before, after = _times(rows, when), _times(later, when)
            if before and after and after[0] - before[-1] <= _STILL_ORDERING:
                rows = sorted(rows + by_day.pop(next_day))
        if rows:
            yield rows


def _require_one_order(table: Table, rows: list[int], when: list[When]) -> None:
    id = table.cells["order"][rows[0]]
    if len(rows) > limits.RECORD_LINES:
        message = f"order {id} is over the limit of {limits.RECORD_LINES} lines"
        raise table.error(rows[limits.RECORD_LINES], message)
    tills = {table.cells["till or id"][row] for row in rows} if "till or id" in table.cells else ()
    hours_apart = any(b - a > _ANOTHER_PARTY for a, b in pairwise(_times(rows, when)))
    if len(tills) > 1 or hours_apart:
        clue = "are hours apart" if hours_apart else f"differ in {table.headings['till or id']}"
        raise table.error(
            rows[-1],
            f"the rows numbered {id} on this day {clue}, so they may be several orders; "
            "head a column that is unique to each order 'Order number'",
        )
