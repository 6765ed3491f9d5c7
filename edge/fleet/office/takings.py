"""Stores' sales by business day, from the daily totals. Nothing here reads a sale's record.

Sessions and orders are never added up, since a bill may be in both. Nor are currencies.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from edge.core.money import Currency
from edge.db import Tx, values
from edge.fleet.office.ledger import Standing
from edge.fleet.office.stores import Store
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
_SPANS = """json_each(?) AS span CROSS JOIN daily_sales ON store = span.key
    AND standing = 'counts' AND day BETWEEN span.value ->> 0 AND span.value ->> 1"""

Span = tuple[date, date]  # the first and the last business day


class Takings(NamedTuple):
    """One store's. `sales` is None where nothing is known, which is not the same as no sales."""

    store: Store
    sales: DailySales | None  # its `day` is the span's last
    is_complete: bool


class Sum(NamedTuple):
    currency: Currency
    sales: DailySales
    stores: int
    incomplete: int  # of those, the ones that may have more


class SetAside(NamedTuple):
    """Records that are in no total."""

    standing: Standing
    records: int
    revenue: int


def of_today(tx: Tx, stores: Sequence[Store], days_ago: int = 0) -> list[Takings]:
    """Each store's own business day, in its own zone."""
    days = {s.id: day - timedelta(days_ago) for s in stores if (day := s.today())}
    return _takings(tx, stores, {id: (day, day) for id, day in days.items()})


def between(tx: Tx, stores: Sequence[Store], first: date, last: date) -> list[Takings]:
    return _takings(tx, stores, {store.id: (first, last) for store in stores if store.profile})


def _takings(tx: Tx, stores: Sequence[Store], spans: Mapping[str, Span]) -> list[Takings]:
    sql = f"SELECT store, {_FIGURES} FROM {_SPANS} GROUP BY store"
    rows = {store: figures for store, *figures in tx.execute(sql, [values.json_text(spans)])}
    found = []
    for store in stores:
        if not (span := spans.get(store.id)):
            found.append(Takings(store, None, False))
            continue
        is_complete, figures = store.has_sent(span[1]), rows.get(store.id)
        sales = _sales(span[1], figures or [0] * 5) if figures or is_complete else None
        found.append(Takings(store, sales, is_complete))
    return found


def added_up(takings: Iterable[Takings]) -> list[Sum]:
    """For each currency, the one with the most stores first."""
    by_code = defaultdict(list)
    for store, sales, is_complete in takings:
        if sales and (currency := store.currency):
            by_code[currency.code].append((currency, sales, is_complete))
    sums = []
    for own in by_code.values():
        common = finest(currency for currency, _, _ in own)
        total = _sum(common, [(currency, sales) for currency, sales, _ in own])
        sums.append(Sum(common, total, len(own), sum(not is_complete for *_, is_complete in own)))
    return sorted(sums, key=lambda found: (-found.stores, found.currency.code))


def by_day(
    tx: Tx, stores: Sequence[Store], first: date, last: date
) -> dict[Currency, list[DailySales]]:
    """For each currency, every day of the span, with what has come from these stores."""
    alike = defaultdict[Currency, dict[str, Span]](dict)
    for store in stores:
        if currency := store.currency:
            alike[currency][store.id] = first, last
    days = [first + timedelta(n) for n in range((last - first).days + 1)]
    found = defaultdict[tuple[str, date], list[tuple[Currency, DailySales]]](list)
    for currency, spans in alike.items():
        sql = f"SELECT day, {_FIGURES} FROM {_SPANS} GROUP BY day"
        rows = {day: figures for day, *figures in tx.execute(sql, [values.json_text(spans)])}
        for day in days:
            found[currency.code, day].append((currency, _sales(day, rows.get(str(day), [0] * 5))))
    commons = {finest(other for other in alike if other.code == own.code) for own in alike}
    return {c: [_sum(c, found[c.code, day]) for day in days] for c in commons}


def each_day(
    tx: Tx, store: str, first: date | None, last: date | None
) -> Iterator[tuple[date | None, DailySales]]:
    """Those with a record. The day is None for orders that have no date."""
    sql = f"SELECT day, {_FIGURES} FROM {_SPANS} GROUP BY day ORDER BY day"
    for text, *figures in tx.execute(sql, [values.json_text({store: bounds(first, last)})]):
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


def _sum(common: Currency, parts: Sequence[tuple[Currency, DailySales]]) -> DailySales:
    return DailySales(
        max(sales.day for _, sales in parts),
        total(common, ((currency, sales.sessions) for currency, sales in parts)),
        total(common, ((currency, sales.orders) for currency, sales in parts)),
        sum(sales.empty_sessions for _, sales in parts),
    )


def _sales(day: date, figures: Sequence[int | None]) -> DailySales:
    bills, at_tables, orders, at_till, empty = (figure or 0 for figure in figures)
    return DailySales(day, Totals(bills, at_tables), Totals(orders, at_till), empty)
