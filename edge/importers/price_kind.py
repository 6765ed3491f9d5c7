"""Whether a price column holds unit prices or line totals. Its heading often misleads."""

from collections import defaultdict
from enum import StrEnum
from statistics import median
from typing import NamedTuple

from edge.importers.table import Table, heading_key
from edge.restaurant.menu import Menu
from edge.restaurant.records import Line

UNIT_HEADINGS = ("unit price", "price each", "product price", "item price", "price")
NET_HEADINGS = ("net sales", "net price", "line total")  # after discounts
TOTAL_HEADINGS = ("line amount", "total price", "amount", "total")
_CLEAR_MAJORITY = 0.8


class PriceKind(StrEnum):
    UNIT = "unit"
    TOTAL = "total"


class Finding(NamedTuple):
    kind: PriceKind
    evidence: str


def is_headed(table: Table, headings: tuple[str, ...]) -> bool:
    return heading_key(table.headings.get("price", "")) in map(heading_key, headings)


def find_price_kind(table: Table, rows: list[Line], menu: Menu) -> Finding:
    """Compare rows of two or more with what a single one costs. `amount` is the cell's value."""
    single = {item.id: float(item.price) for item in menu.items.values()} | _single_prices(rows)
    as_total = [
        row.amount**2 > single[row.item] ** 2 * row.quantity  # nearer by ratio
        for row in rows
        if row.quantity > 1 and row.amount and single.get(row.item)
    ]
    if not as_total:
        by_name = is_headed(table, NET_HEADINGS + TOTAL_HEADINGS)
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


def _single_prices(rows: list[Line]) -> dict[str, float]:
    prices = defaultdict(list)
    for row in rows:
        if row.quantity == 1 and row.amount:
            prices[row.item].append(row.amount)
    return {item: median(seen) for item, seen in prices.items()}
