"""Which rows of an export make one order. They need not be adjacent."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.core import limits
from edge.core.errors import BadCell, BadInput, BadRow
from edge.core.names import order_number
from edge.core.wording import Notice, notice
from edge.importing import catalogue
from edge.importing.tabular.cells import is_rounded_id
from edge.importing.tabular.dates import Times
from edge.importing.tabular.options import RowOrder
from edge.importing.tabular.table import Table, refuse_any

# Rows may carry the time at which each was added.
_STILL_ORDERING_S = 3600  # across the turn of the business day
_ANOTHER_PARTY_S = 4 * 3600
_SECOND_RUN = 10  # orders in a row whose numbers the file has had before


@dataclass(frozen=True)
class Groups:
    """Each group's rows, as indexes into the table."""

    rows: NDArray[np.intp]
    bounds: NDArray[np.intp]

    @classmethod
    def of(cls, group_of_row: NDArray[np.intp], within: NDArray[np.intp] | None = None) -> "Groups":
        """By rising group number; inside a group, by `within` or else as the file has them."""
        rows = np.lexsort((group_of_row,) if within is None else (within, group_of_row))
        starts = np.flatnonzero(np.diff(group_of_row[rows], prepend=-1))
        return cls(rows, np.append(starts, len(rows)))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __iter__(self) -> Iterator[list[int]]:
        return (rows.tolist() for rows in self.arrays())

    def arrays(self, step: int = 1) -> Iterator[NDArray[np.intp]]:
        spans = zip(self.bounds[:-1:step], self.bounds[1::step], strict=True)
        return (self.rows[start:end] for start, end in spans)


def rows_of_each_order(
    table: Table, times: Times, is_sale: NDArray[np.bool], items: NDArray[Any]
) -> Groups:
    """The oldest order is first."""
    order_of_row = _order_of_each_row(table, times, is_sale)
    if not times.day.any() and table.options.row_order is not RowOrder.SORTED:
        _require_one_count(table, order_of_row, items)
    groups = Groups.of(order_of_row)
    for crowded in np.flatnonzero(np.diff(groups.bounds) > limits.RECORD_LINES)[:1]:
        rows = groups.rows[groups.bounds[crowded] : groups.bounds[crowded + 1]]
        why = too_long(table.cells["order"][rows[0]])
        refuse_any(table.error(row, why) for row in np.roll(rows, -limits.RECORD_LINES))
    return groups


def too_long(id: str) -> Notice:
    most = limits.RECORD_LINES
    return notice("long_order", "order {id} is over the limit of {most} lines", id=id, most=most)


def _order_of_each_row(table: Table, times: Times, is_sale: NDArray[np.bool]) -> NDArray[np.intp]:
    numbers = _ranks_of_numbers(table)
    rows = np.lexsort((times.at, times.day, numbers))
    starts = np.append(True, _is_another_order(numbers[rows], times.at[rows], times.day[rows]))
    order = np.cumsum(starts, dtype=np.int32) - 1
    _require_one_order_each(table, rows[is_sale[rows]], order[is_sale[rows]], times)
    firsts = rows[starts]
    age = np.argsort(np.lexsort((numbers[firsts], times.at[firsts], times.day[firsts])))
    order_of_row = np.empty(len(rows), np.intp)
    order_of_row[rows] = age[order]
    return order_of_row


def _is_another_order(
    numbers: NDArray[np.intp], at: NDArray[np.int64], days: NDArray[np.int32]
) -> NDArray[np.bool]:
    """For each row but the first, against the one before it."""
    is_timed = (at[:-1] > 0) & (at[1:] > 0)
    overnight = (np.diff(days) == 1) & is_timed & (np.diff(at) <= _STILL_ORDERING_S)
    return np.asarray((np.diff(numbers) != 0) | ((np.diff(days) != 0) & ~overnight))


def _ranks_of_numbers(table: Table) -> NDArray[np.intp]:
    """Rows with one number get one rank, and 9 comes before 10."""
    numbers = table.parse("order", _read_number)
    ranks = {number: n for n, number in enumerate(sorted(sorted(dict.fromkeys(numbers)), key=len))}
    return np.fromiter(map(ranks.__getitem__, numbers), np.intp, len(table))


def _read_number(cell: str) -> str:
    if is_rounded_id(cell):
        raise BadCell(
            "rounded_order_id",
            "is an id that a spreadsheet has rounded; import the till's own file",
        )
    number = order_number(catalogue.read_name(cell, limits.ID_LENGTH))
    return cell if number == cell else number


def _require_one_order_each(
    table: Table, rows: NDArray[np.intp], orders: NDArray[np.int32], times: Times
) -> None:
    """`rows` are by order, and then by time."""
    at, same_order = times.at[rows], np.diff(orders) == 0
    clues = {"are hours apart": (at[:-1] > 0) & (np.diff(at) > _ANOTHER_PARTY_S)}
    for name in table.cells.keys() & {"till", "location"}:
        cells = table.array(name, hash, np.int64)[rows]
        clues[f"differ in {table.headings[name]}"] = np.diff(cells) != 0
    for clue, differ in clues.items():
        odd = np.flatnonzero(differ & same_order) + 1
        doubtful = rows[np.append(odd[:1], np.flatnonzero(np.isin(orders, orders[odd])))]
        refuse_any(_several_orders(table, row, clue) for row in doubtful)


def _require_one_count(table: Table, orders: NDArray[np.intp], items: NDArray[Any]) -> None:
    """Without dates, the days of a till that begins again at 1 would be added up by number.

    A file that is sorted by item or price counts up again too, but only once for each item.
    """
    starts = np.flatnonzero(np.diff(orders, prepend=-1))
    steps = np.diff(orders[starts])
    step = 1 if (steps == 1).sum() >= (steps == -1).sum() else -1
    is_repeat = np.ones(len(starts), bool)
    is_repeat[np.unique(orders[starts], return_index=True)[1]] = False
    again = starts[1:][(steps == step) & is_repeat[1:] & is_repeat[:-1]]
    if len(again) < _SECOND_RUN or (steps == step).mean() < 0.6:
        return
    by_item = np.argsort(items, kind="stable")
    is_back = (np.diff(items[by_item]) == 0) & (np.diff(orders[by_item]) * step < 0)
    if np.isin(items, items[by_item][1:][is_back]).mean() > 0.5:
        raise BadInput(
            "order_numbers_restart",
            "{path}: its order numbers begin again, as on a new day, and it has no dates to tell "
            "those orders apart; export it with dates or one day to a file",
            path=table.path,
        )


def _several_orders(table: Table, row: int, clue: str) -> BadRow:
    why = notice(
        "several_orders",
        "the rows numbered {number} on this day {clue}, so they may be several orders",
        number=table.cells["order"][row],
        clue=clue,
    )
    return table.error(row, why)
