"""Orders from the till, uploaded or imported. An id belongs to its business day."""

import sqlite3
from collections.abc import Iterator
from datetime import date

from sqlite_utils import Database

from edge.restaurant.records import Order
from edge.store import sales, values
from edge.store.sales import Receipt, Stored


def put(db: Database, order: Order, receipt: Receipt, device: int | None = None) -> None:
    columns = {
        "business_day": _day_text(order.business_day),
        "device": device,
        "at": values.time_text(order.at),
        "lane": order.lane,
        "weather": order.weather,
        "temperature_c": order.temperature_c,
        "in_adding_order": order.in_adding_order,
    }
    sales.put(db, "order", order, receipt, columns)


def on_day(db: Database, id: str, day: date | None) -> Stored[Order] | None:
    return _first(db, "id = ? AND business_day = ?", id, _day_text(day))


def as_stated(db: Database, id: str, stated_at: str) -> Stored[Order] | None:
    return _first(db, "id = ? AND stated_at = ?", id, stated_at)


def last_uploaded(db: Database, id: str) -> Stored[Order] | None:
    return _first(db, "id = ? AND device IS NOT NULL ORDER BY business_day DESC", id)


def history(db: Database, limit: int = -1) -> Iterator[Order]:
    """The newest `limit` orders that were not abandoned, by time and then by number."""
    rows = db.execute(
        """SELECT * FROM (
               SELECT * FROM orders WHERE NOT abandoned
               ORDER BY business_day DESC, at DESC, serial DESC LIMIT ?
           ) ORDER BY business_day, at, length(id), id""",
        [limit],
    )
    return (_order(db, row) for row in rows)


def stored_after(db: Database, serial: int) -> Iterator[Order]:
    rows = db.execute("SELECT * FROM orders WHERE serial > ? ORDER BY serial", [serial])
    return (_order(db, row) for row in rows)


def _first(db: Database, where: str, *parameters: str) -> Stored[Order] | None:
    row = db.execute(f"SELECT * FROM orders WHERE {where} LIMIT 1", parameters).fetchone()
    return sales.stored(row, _order(db, row)) if row else None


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
    )


def _day_text(day: date | None) -> str:
    return day.isoformat() if day else ""
