"""What business days brought in: money, portions and stars."""

from datetime import date, timedelta
from typing import NamedTuple

from sqlite_utils import Database

from edge.restaurant.settings import Settings
from edge.restaurant.uploads import Feedback
from edge.store import values
from edge.store.sales import Totals

_SESSIONS = "NOT abandoned AND started_at >= :start AND started_at < :end"
_ORDERS = "NOT abandoned AND business_day = :day"


class Takings(NamedTuple):
    """Never added up, since a table's bill may be in the till's orders too."""

    day: date
    sessions: Totals
    orders: Totals


def of_day(db: Database, day: date, settings: Settings) -> Takings:
    bounds, revenue = _bounds(day, settings), "coalesce(sum(revenue), 0)"
    tables = db.execute(f"SELECT count(*), {revenue} FROM sessions WHERE {_SESSIONS}", bounds)
    sold = "count(*) FILTER (WHERE NOT is_refund)"
    till = db.execute(f"SELECT {sold}, {revenue} FROM orders WHERE {_ORDERS}", bounds)
    return Takings(day, Totals(*tables.fetchone()), Totals(*till.fetchone()))


def best_sellers(
    db: Database, day: date, settings: Settings, count: int
) -> list[tuple[str, int, int]]:
    """Each with its name, and its portions at tables and at the till."""
    rows = db.execute(
        f"""SELECT coalesce(name, item), sum(at_tables), sum(at_till) FROM (
                SELECT item, quantity AS at_tables, 0 AS at_till
                FROM sessions JOIN session_lines USING (serial) WHERE {_SESSIONS}
                UNION ALL SELECT item, 0, quantity
                FROM orders JOIN order_lines USING (serial) WHERE {_ORDERS}
            ) LEFT JOIN items ON id = item
            GROUP BY item HAVING sum(at_tables + at_till) > 0
            ORDER BY sum(at_tables + at_till) DESC, item LIMIT :count""",
        _bounds(day, settings) | {"count": count},
    )
    return [(name, at_tables, at_till) for name, at_tables, at_till in rows]


def stars(db: Database, since: date, settings: Settings) -> dict[str, tuple[float, int]]:
    """For each thing that guests have rated, the mean and the number of ratings."""
    start = values.time_text(settings.start_of(since))
    found: dict[str, tuple[float, int]] = {}
    for aspect in Feedback.__struct_fields__:
        sql = f"""SELECT avg({aspect}_stars), count({aspect}_stars) FROM sessions
                  WHERE NOT abandoned AND started_at >= ?"""
        mean, count = db.execute(sql, [start]).fetchone()
        found |= {aspect: (mean, count)} if count else {}
    return found


def _bounds(day: date, settings: Settings) -> dict[str, object]:
    start, end = (values.time_text(settings.start_of(d)) for d in (day, day + timedelta(days=1)))
    return {"day": str(day), "start": start, "end": end}
