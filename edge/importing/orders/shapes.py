"""Exports that are laid out for reading: with subtotals, and an order's facts given only once."""

import re

from edge.importing.tabular.table import Table

_TOTAL = re.compile(r"(\b|sub)totals?\b|summe|gesamt", re.IGNORECASE)
_OF_THE_ORDER = ("date", "time", "zone", "location", "till")
_STATUSES = ("status", "payment-status", "event")


def skip_summaries(table: Table) -> None:
    """Rows with no order of their own: notes, subtotals, and a footer that stands apart."""
    numbers, items = table.cells["order"], table.cells["item"]
    if all(numbers) and all(items):
        return
    last = max((index for index, number in enumerate(numbers) if number), default=len(table))
    sums = ("price", "quantity") if "price" in table.cells else ("item",)
    unwanted, is_apart = [], False
    for index, (number, item, *cells) in enumerate(
        zip(numbers, items, *map(table.column, sums), strict=True)
    ):
        is_total = (not number or not item) and bool(_TOTAL.search(number + item))
        after_gap = index > last and table.rows[index] > table.rows[index - 1] + 1
        is_apart = not number and (is_apart or is_total or after_gap)
        unwanted.append(
            is_total or is_apart or not (any(cells) or (number and item)) or not (number or item)
        )
    table.skip(unwanted, "a total or note")


def fill_in(table: Table) -> None:
    """An order's number, or all that belongs to the order, may stand on its first row alone."""
    numbers = table.cells["order"]
    times = [table.cells[name] for name in ("date", "time") if name in table.cells]
    if not all(map(all, (numbers, *times))):
        shared = [table.cells[name] for name in _OF_THE_ORDER if name in table.cells]
        for index in range(1, len(table)):
            is_same = all(cells[index] in ("", cells[index - 1]) for cells in times)
            if is_same and numbers[index] in ("", numbers[index - 1]):
                for cells in (numbers, *shared):
                    cells[index] = cells[index] or cells[index - 1]
    for name in table.cells.keys() & _STATUSES:
        _fill_in_status(table, name)


def _fill_in_status(table: Table, name: str) -> None:
    """Elsewhere, an empty status beside a void one is a line that was sold."""
    numbers, cells = table.cells["order"], table.cells[name]
    if all(cells):
        return
    goes_on = [False, *map(str.__eq__, numbers[1:], numbers)]
    stated = {(bool(cell), later) for cell, later in zip(cells, goes_on, strict=True)}
    by_heading = re.search("order|financial|payment", table.headings[name], re.IGNORECASE)
    words = set(cells) - {""}
    on_every_first = (False, False) not in stated and any("void" not in w.casefold() for w in words)
    if (True, True) not in stated and (by_heading or on_every_first):
        for index in range(1, len(table)):
            cells[index] = cells[index - 1] if goes_on[index] else cells[index]
