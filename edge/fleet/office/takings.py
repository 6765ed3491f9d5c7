"""Stores' sales by business day, from the daily totals. Nothing here reads a sale's record.

Sessions and orders are never added up, since a bill may be in both. Nor are currencies.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import NamedTuple

from edge.core.money import Currency
from edge.db import Tx
from edge.fleet.office.ledger import Standing
from edge.reports.sql.daily_sales import DailySales
from edge.sales.sql.orders import day_from
from edge.sales.sql.outbox import Kind
from edge.sales.sql.sales import Totals

# As in `daily_sales.of_day`.
_FIGURES = """
    sum(count) FILTER (WHERE kind = 'session' AND part = 'bill'),
    sum(revenue) FILTER (WHERE kind = 'session'),
    sum(count) FILTER (WHERE kind = 'order' AND part = 'bill'),
    sum(revenue) FILTER (WHERE kind = 'order'),
    sum(count) FILTER (WHERE kind = 'session' AND part = 'empty')
"""


class SetAside(NamedTuple):
    """Records that are in no total."""

    standing: Standing
    records: int
    revenue: int


def each_day(
    tx: Tx, store: str, first: date | None, last: date | None
) -> Iterator[tuple[date | None, DailySales]]:
    """Those with a record. The day is None for orders that have no date."""
    sql = f"""SELECT day, {_FIGURES} FROM daily_sales
        WHERE store = ? AND standing = 'counts' AND day BETWEEN ? AND ? GROUP BY day ORDER BY day"""
    for text, *figures in tx.execute(sql, [store, *bounds(first, last)]):
        yield (day := day_from(text)), _sales(day or date.min, figures)


def bounds(first: date | None, last: date | None) -> tuple[str, str]:
    """Orders with no date are only among those with no bounds."""
    return str(first or (date.min if last else "")), str(last or date.max)


def has_any(tx: Tx, store: str, kind: Kind, standing: Standing) -> bool:
    sql = "SELECT 1 FROM daily_sales WHERE store = ? AND standing = ? AND kind = ?"
    return bool(tx.execute(sql, [store, standing, kind]).fetchone())


def set_aside(tx: Tx) -> dict[str, list[SetAside]]:
    rows = tx.execute(
        """SELECT store, standing, sum(count), sum(revenue) FROM daily_sales INDEXED BY set_aside
           WHERE standing != 'counts' AND part != 'abandoned' GROUP BY store, standing"""
    )
    found = defaultdict(list)
    for store, standing, count, revenue in rows:
        found[store].append(SetAside(Standing(standing), count, revenue))
    return dict(found)


def finest(currencies: Iterable[Currency]) -> Currency:
    """Stores may keep one currency to different decimals. The most lose nothing."""
    return max(currencies, key=lambda currency: currency.decimals)


def total(common: Currency, parts: Iterable[tuple[Currency, Totals]]) -> Totals:
    count = revenue = 0
    for currency, totals in parts:
        count += totals.count
        revenue += totals.revenue * 10 ** (common.decimals - currency.decimals)
    return Totals(count, revenue)


def _sales(day: date, figures: Sequence[int | None]) -> DailySales:
    bills, at_tables, orders, at_till, empty = (figure or 0 for figure in figures)
    return DailySales(day, Totals(bills, at_tables), Totals(orders, at_till), empty)
