"""What business days brought in: money, portions and stars."""

from datetime import date
from typing import NamedTuple

from edge.core.settings import Settings
from edge.db import Tx, values
from edge.sales.model.uploads import Feedback
from edge.sales.sql.finding import day_bounds
from edge.sales.sql.sales import Totals

_SESSIONS = "NOT abandoned AND started_at >= :start AND started_at < :end"
_ORDERS = "NOT abandoned AND business_day = :day"
_HAS_LINES = "(revenue OR EXISTS (SELECT 1 FROM {}_lines WHERE serial = record.serial))"


class DailySales(NamedTuple):
    """Never added up, since a table's bill may be in the till's orders too.

    The counts are of those that bought something, so that revenue over count is an average bill.
    """

    day: date
    sessions: Totals
    orders: Totals
    empty_sessions: int


def of_day(tx: Tx, day: date, settings: Settings) -> DailySales:
    bounds, revenue = day_bounds(str(day), settings), "coalesce(sum(revenue), 0)"
    sessions, bills, at_tables = tx.execute(
        f"""SELECT count(*), count(*) FILTER (WHERE {_HAS_LINES.format("session")}), {revenue}
            FROM booked_sessions AS record WHERE {_SESSIONS}""",
        bounds,
    ).fetchone()
    till = tx.execute(
        f"""SELECT count(*) FILTER (WHERE NOT is_refund AND {_HAS_LINES.format("order")}), {revenue}
            FROM booked_orders AS record WHERE {_ORDERS}""",
        bounds,
    )
    return DailySales(day, Totals(bills, at_tables), Totals(*till.fetchone()), sessions - bills)


def best_sellers(tx: Tx, day: date, settings: Settings, count: int) -> list[tuple[str, int, int]]:
    """Each with its name, and its portions at tables and at the till."""
    rows = tx.execute(
        f"""SELECT coalesce(name, item), sum(at_tables), sum(at_till) FROM (
                SELECT item, quantity AS at_tables, 0 AS at_till
                FROM booked_sessions JOIN session_lines USING (serial) WHERE {_SESSIONS}
                UNION ALL SELECT item, 0, quantity
                FROM booked_orders JOIN order_lines USING (serial) WHERE {_ORDERS}
            ) LEFT JOIN items ON id = item
            GROUP BY item HAVING sum(at_tables + at_till) > 0
            ORDER BY sum(at_tables + at_till) DESC, item LIMIT :count""",
        day_bounds(str(day), settings) | {"count": count},
    )
    return [(name, at_tables, at_till) for name, at_tables, at_till in rows]


def stars(tx: Tx, since: date, settings: Settings) -> dict[str, tuple[float, int]]:
    """For each aspect that guests have rated, the mean and the number of ratings."""
    start = values.time_text(settings.start_of(since))
    found: dict[str, tuple[float, int]] = {}
    for aspect in Feedback.__struct_fields__:
        sql = f"""SELECT avg({aspect}_stars), count({aspect}_stars) FROM booked_sessions
                  WHERE NOT abandoned AND started_at >= ?"""
        mean, count = tx.execute(sql, [start]).fetchone()
        found |= {aspect: (mean, count)} if count else {}
    return found
