"""Orders from the till, uploaded or imported. An id belongs to its business day."""

import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta

from sqlite_utils import Database

from edge.restaurant.records import REFUND_PREFIX, Line, Order
from edge.restaurant.settings import now
from edge.store import sales, values
from edge.store.sales import Receipt, Stored, Totals

_SOLD = "NOT abandoned AND NOT is_refund"


def put(
    db: Database,
    order: Order,
    receipt: Receipt,
    *,
    device: int | None = None,
    import_id: int | None = None,
) -> None:
    columns = {
        "business_day": _day_text(order.business_day),
        "number": order.number,
        "device": device,
        "import_id": import_id,
        "at": values.time_text(order.at),
        "lane": order.lane,
        "weather": order.weather,
        "temperature_c": order.temperature_c,
        "in_adding_order": order.in_adding_order,
        "is_refund": order.is_refund,
        "voided": values.json_text(order.voided),
    }
    sales.put(db, "order", order, receipt, columns)


def correct(
    db: Database, stored: Stored[Order], order: Order, import_id: int | None = None
) -> None:
    """Give a stored order other lines. An imported one passes to the import that corrects it."""
    before = stored.record
    device, imported_by = db.execute(
        "SELECT device, import_id FROM orders WHERE number = ? AND business_day = ?",
        [before.number, _day_text(before.business_day)],
    ).fetchone()
    after = replace(before, lines=order.lines, voided=order.voided, abandoned=order.abandoned)
    sales.keep_superseded(db, "order", stored, now())
    put(
        db,
        after,
        stored.receipt,
        device=device,
        import_id=imported_by and (import_id or imported_by),
    )


def open_refunds(db: Database, since: date | None) -> Iterator[Stored[Order]]:
    return _where(db, "is_refund AND NOT abandoned AND business_day >= ?", _day_text(since))


def on_day(db: Database, number: str, day: date | None) -> Stored[Order] | None:
    return next(_where(db, "number = ? AND business_day = ?", number, _day_text(day)), None)


def as_stated(db: Database, number: str, stated_at: datetime) -> Stored[Order] | None:
    found = _where(db, "number = ? AND stated_at = ?", number, values.time_text(stated_at))
    return next(found, None)


def last(db: Database, number: str) -> Stored[Order] | None:
    return next(_where(db, "number = ? ORDER BY business_day DESC LIMIT 1", number), None)


def near(db: Database, order: Order, span: timedelta) -> list[Stored[Order]]:
    """With this number, and a day or less away or stated within `span`. Undated, all are near."""
    if (day := order.business_day) is None:
        undated_or_live = "number = ? AND (business_day = '' OR device IS NOT NULL)"
        return list(_where(db, undated_or_live, order.number))
    days = (_day_text(day + timedelta(days=step)) for step in (-1, 1))
    found = list(_where(db, "number = ? AND business_day BETWEEN ? AND ?", order.number, *days))
    if order.at:
        times = values.time_text(order.at - span), values.time_text(order.at + span)
        found += _where(db, "number = ? AND stated_at BETWEEN ? AND ?", order.number, *times)
    return found


def history(db: Database, limit: int) -> Iterator[Order]:
    """The newest `limit` orders that were not abandoned, by time and then by number."""
    rows = db.execute(
        f"""SELECT * FROM (
               SELECT * FROM orders WHERE {_SOLD}
               ORDER BY business_day DESC, at DESC, serial DESC LIMIT ?
           ) ORDER BY business_day, at, length(number), number""",
        [limit],
    )
    return (_order(db, row) for row in rows)


def imported_items(db: Database, limit: int) -> Iterator[str]:
    """The distinct items of each of the newest `limit` imported orders, oldest first."""
    rows = db.execute(
        f"""SELECT DISTINCT item, serial FROM (
               SELECT serial, business_day, at FROM orders
               WHERE import_id NOT NULL AND {_SOLD}
               ORDER BY business_day DESC, at DESC, serial DESC LIMIT ?
           ) JOIN order_lines USING (serial) ORDER BY business_day, at, serial""",
        [limit],
    )
    return (row["item"] for row in rows)


def times(db: Database) -> Iterator[tuple[datetime | None, date | None]]:
    rows = db.execute(f"SELECT at, business_day FROM orders WHERE {_SOLD}")
    return (
        (values.optional_time(at), date.fromisoformat(day) if day else None) for at, day in rows
    )


def stored_after(db: Database, serial: int) -> Iterator[Order]:
    sql = "SELECT * FROM orders WHERE serial > ? AND NOT is_refund ORDER BY serial"
    return (_order(db, row) for row in db.execute(sql, [serial]))


def between(db: Database, first: date | None, last: date | None) -> Iterator[Order]:
    """Of every kind, by time. Undated ones are only among those with no bounds."""
    rows = db.execute(
        """SELECT * FROM orders WHERE coalesce(?1, ?2) IS NULL
               OR business_day BETWEEN coalesce(?1, '0') AND coalesce(?2, '9')
           ORDER BY business_day, at, serial""",
        [first and str(first), last and str(last)],
    )
    return (_order(db, row) for row in rows)


def totals(db: Database) -> Totals:
    """Counted as a till does: a refund is a transaction of its own if it has its own number."""
    (under_their_orders,) = db.execute(
        """SELECT count(*) FROM orders AS refund WHERE is_refund AND NOT abandoned
           AND EXISTS (SELECT 1 FROM orders WHERE number = substr(refund.number, ?))""",
        [len(REFUND_PREFIX) + 1],
    ).fetchone()
    every = sales.totals(db, "order")
    return Totals(every.count - under_their_orders, every.revenue)


def refund_totals(db: Database) -> Totals:
    sql = "SELECT count(*), coalesce(sum(revenue), 0) FROM orders WHERE is_refund AND NOT abandoned"
    return Totals(*db.execute(sql).fetchone())


def _where(db: Database, condition: str, *parameters: str | None) -> Iterator[Stored[Order]]:
    rows = db.execute(f"SELECT * FROM orders WHERE {condition}", parameters).fetchall()
    return (sales.stored(row, _order(db, row)) for row in rows)


def _order(db: Database, row: sqlite3.Row) -> Order:
    return Order(
        id=row["id"],
        lines=sales.lines(db, "order", row["serial"]),
        abandoned=bool(row["abandoned"]),
        at=values.optional_time(row["at"]),
        business_day=date.fromisoformat(row["business_day"]) if row["business_day"] else None,
        in_adding_order=bool(row["in_adding_order"]),
        lane=row["lane"],
        weather=row["weather"],
        temperature_c=row["temperature_c"],
        is_refund=bool(row["is_refund"]),
        voided=values.from_json(row["voided"], tuple[Line, ...]),
    )


def _day_text(day: date | None) -> str:
    return day.isoformat() if day else ""
