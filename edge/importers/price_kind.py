"""Whether a price column holds unit prices or line totals. Its heading often misleads."""

import re
from collections import defaultdict
from enum import StrEnum
from statistics import median
from typing import NamedTuple

from edge.importers import numbers
from edge.importers.table import Table, heading_key
from edge.restaurant.menu import Menu
from edge.restaurant.money import Currency
from edge.restaurant.records import Line

# The first two groups can be taken at their word. The first is after discounts.
_NET_HEADINGS = ("net sales", "net price", "net amount", "net total", "line total")
_UNIT_HEADINGS = ("unit price", "price each")
TOTAL_HEADINGS = ("line amount", "total price", "amount", "total")
HEADINGS = (
    *_NET_HEADINGS,
    *_UNIT_HEADINGS,
    "product price",
    "item price",
    "price",
    *TOTAL_HEADINGS,
)
_CLEAR_MAJORITY = 0.8


class PriceKind(StrEnum):
    UNIT = "unit"
    TOTAL = "total"


class Finding(NamedTuple):
    kind: PriceKind
    evidence: str


def find_price_kind(table: Table, rows: list[Line], menu: Menu) -> Finding:
    """Compare rows of two or more with what a single one costs. `amount` is the cell's value."""
    single = {item.id: float(item.price) for item in menu.items.values()} | _single_prices(rows)
    as_total = [
        row.amount**2 > single[row.item] ** 2 * row.quantity  # nearer by ratio
        for row in rows
        if row.quantity > 1 and row.amount and single.get(row.item)
    ]
    if not as_total or _is_headed(table, _NET_HEADINGS + _UNIT_HEADINGS):
        by_name = _is_headed(table, _NET_HEADINGS + TOTAL_HEADINGS)
        return Finding(PriceKind.TOTAL if by_name else PriceKind.UNIT, "going by the heading")
    totals, units = as_total.count(True), as_total.count(False)
    if max(totals, units) < _CLEAR_MAJORITY * len(as_total):
        raise table.error(
            next(index for index, row in enumerate(rows) if row.quantity > 1),
            f"{table.headings['price']} looks like a unit price in {units} rows and a line total "
            f"in {totals}; pass --prices unit or --prices total",
        )
    evidence = f"{max(totals, units):,} of {len(as_total):,} rows of two or more show it"
    return Finding(PriceKind.TOTAL if totals > units else PriceKind.UNIT, evidence)


def require_prices_paid(
    table: Table, lines: list[Line], orders: list[list[int]], currency: Currency
) -> None:
    """Refuse a file whose other columns suggest that its prices are not what each line cost."""
    if "price" not in table.cells or _is_headed(table, _NET_HEADINGS):
        return
    remedy = "head the column of what each line cost 'Line total'"
    for index, discount in enumerate(table.column("discount")):
        if re.search("[1-9]", discount):
            raise table.error(index, f"the price may or may not include the discount; {remedy}")
    if not _is_headed(table, _UNIT_HEADINGS) and _is_order_total(table, "price", lines, orders, 2):
        message = "is the same on every row of an order, so it may be the order's total"
        raise table.error(0, f"{table.headings['price']} {message}; {remedy}")
    if "total" in table.cells and not _is_order_total(table, "total", lines, orders, 1):
        for index, total in enumerate(numbers.read_prices(table, "total", currency)):
            if total != lines[index].amount:
                columns = (
                    f"{table.headings['total']} does not follow from {table.headings['price']}"
                )
                raise table.error(index, f"{columns}; {remedy}, or remove the other")


def _is_order_total(
    table: Table, name: str, lines: list[Line], orders: list[list[int]], values_needed: int
) -> bool:
    cells, seen = table.cells[name], set()
    for rows in orders:
        if len({lines[row].item for row in rows}) > 1:
            if len(values := {cells[row] for row in rows} - {""}) > 1:
                return False
            seen |= values
    return len(seen) >= values_needed


def _is_headed(table: Table, headings: tuple[str, ...]) -> bool:
    return heading_key(table.headings["price"]) in map(heading_key, headings)


def _single_prices(rows: list[Line]) -> dict[str, float]:
    prices = defaultdict(list)
    for row in rows:
        if row.quantity == 1 and row.amount:
            prices[row.item].append(row.amount)
    return {item: median(seen) for item, seen in prices.items()}
