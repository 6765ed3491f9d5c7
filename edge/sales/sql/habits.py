"""When the restaurant usually sells."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from statistics import median_high, median_low

from edge.core.settings import Settings
from edge.db import Tx, values
from edge.menu.model.hours import TimeRange

_WEEKS = 4
_MINUTE, _DAY_MINUTES = timedelta(minutes=1), 24 * 60
_SHORTEST_MINUTES = 60
_FIRST_AND_LAST = """
    SELECT * FROM (SELECT at FROM booked_orders WHERE business_day = :day AND at >= :start
                   AND at < :end AND NOT is_refund ORDER BY at {0} LIMIT 1)
    UNION ALL
    SELECT * FROM (SELECT started_at FROM booked_sessions WHERE started_at >= :start
                   AND started_at < :end ORDER BY started_at {0} LIMIT 1)"""


def opening_hours(tx: Tx, settings: Settings, today: date) -> tuple[str, ...]:
    """For each weekday, from its usual first sale to its usual last, over the last four weeks.

    It is empty, which means always, until the sales go back a week.
    """
    days = [today - timedelta(days=back) for back in range(7 * _WEEKS, 0, -1)]
    spans = {day: span for day in days if (span := _span(tx, settings, day))}
    if not spans or today - min(spans) < timedelta(days=7):
        return ()
    ranges = []
    for weekday in range(7):
        dates = [day for day in days if day.weekday() == weekday and day >= min(spans)]
        sold = [spans[day] for day in dates if day in spans]
        if 2 * len(sold) >= len(dates):
            firsts, lasts = zip(*sold, strict=True)
            ranges.append(_range(weekday, median_low(firsts), median_high(lasts)))
    return tuple(map(str, ranges))


def orders_before(tx: Tx, settings: Settings, moment: datetime, length: timedelta) -> Iterator[int]:
    """How many there were up to this time of day, one and two weeks ago, or else yesterday."""
    (first,) = tx.execute("SELECT min(business_day) FROM orders WHERE business_day > ''").fetchone()
    local = settings.to_local(moment)
    ends = [local - timedelta(days=back) for back in (7, 14, 1)]
    ends = [end for end in ends if first and str(settings.business_day(end)) >= first]
    sql = """SELECT count(*) FROM booked_orders
             WHERE business_day IN (?, ?) AND at >= ? AND at < ?"""
    for end in ends[:-1] or ends:
        edges = end - length, end
        days = (str(settings.business_day(edge)) for edge in edges)
        yield tx.execute(sql, [*days, *map(values.time_text, edges)]).fetchone()[0]


def _span(tx: Tx, settings: Settings, day: date) -> tuple[int, int] | None:
    """In minutes on the wall clock after the day's midnight."""
    start, end = (values.time_text(settings.start_of(day + timedelta(days=n))) for n in (0, 1))
    which = {"day": str(day), "start": start, "end": end}
    found = (tx.execute(_FIRST_AND_LAST.format(order), which) for order in ("ASC", "DESC"))
    times = [settings.to_local(datetime.fromisoformat(at)) for rows in found for (at,) in rows]
    minutes = [(at - datetime.combine(day, time(), settings.zone)) // _MINUTE for at in times]
    return (min(minutes), max(minutes)) if minutes else None


def _range(weekday: int, opens: int, closes: int) -> TimeRange:
    length = min(max(closes - opens, _SHORTEST_MINUTES), _DAY_MINUTES - 1)
    days_later, opens = divmod(opens, _DAY_MINUTES)
    return TimeRange(((weekday + days_later) % 7,), opens, opens + length)
