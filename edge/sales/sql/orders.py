"""Orders from the till, uploaded or imported. An id belongs to its business day."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta

from edge.db import Tx, editions, values
from edge.sales.model.records import REFUND_PREFIX, Order
from edge.sales.model.roads import road_of
from edge.sales.sql import sales
from edge.sales.sql.sales import Arrival, Stored, StoredLine, Totals

_SOLD = "NOT abandoned AND NOT is_refund"
_LONGEST_IN_A_LANE = timedelta(hours=1)


def put(
    tx: Tx, order: Order, receipt: Arrival, device: int | None = None, import_id: int | None = None
) -> None:
    put_all(tx, [(order, receipt, device, import_id, True)])


def put_all(tx: Tx, entries: Sequence[tuple[Order, Arrival, int | None, int | None, bool]]) -> None:
    """Each with its device, its import and whether it has prices, in place of any under its key.

    A draft must `remove` that first.
    """
    since = editions.since(tx)
    rows = [
        sales.row_of(order, receipt)
        | {
            "business_day": day_text(order.business_day),
            "number": order.number,
            "device": device,
            "import_id": import_id,
            "at": values.time_text(order.at),
            "lane": order.lane,
            "weather": order.weather,
            "temperature_c": order.temperature_c,
            "in_adding_order": int(order.in_adding_order),
            "is_refund": int(order.is_refund),
            "voided": values.json_text(sales.to_store(order.voided)) if order.voided else "[]",
            "road": str(road_of(order.id, device is not None)),
            "has_prices": int(has_prices),
            "since": since,
        }
        for order, receipt, device, import_id, has_prices in entries
    ]
    sales.put_all(tx, "order", [entry[0] for entry in entries], rows)


def remove(tx: Tx, order: Order) -> None:
    editions.remove(tx, "orders", "number = ? AND business_day = ?", key(order))


def correct(tx: Tx, stored: Stored[Order], order: Order) -> None:
    """Give a stored order other lines."""
    before = stored.record
    sql = "SELECT device, import_id FROM booked_orders WHERE number = ? AND business_day = ?"
    device, import_id = tx.execute(sql, key(before)).fetchone()
    after = replace(before, lines=order.lines, voided=order.voided, abandoned=order.abandoned)
    remove(tx, before)
    put(tx, after, stored.receipt, device=device, import_id=import_id)


def move_history(tx: Tx, before: Order, after: Order) -> None:
    """An order has another key."""
    keys = [sales.key_of(after), sales.key_of(before)]
    tx.execute("UPDATE superseded SET key = ? WHERE kind = 'order' AND key = ?", keys)
    tx.execute("UPDATE refused SET disputes = ? WHERE kind = 'order' AND disputes = ?", keys)


def open_refunds(tx: Tx, since: date | None) -> list[int]:
    sql = """SELECT serial FROM booked_orders
             WHERE is_refund AND NOT abandoned AND (+business_day >= ? OR +business_day = '')"""
    return [row[0] for row in tx.execute(sql, [day_text(since)])]


def by_serial(tx: Tx, serial: int) -> Stored[Order] | None:
    return _find(tx, "serial = ?", serial)


def on_day(tx: Tx, number: str, day: date | None) -> Stored[Order] | None:
    return _find(tx, "number = ? AND business_day = ?", number, day_text(day))


def history(tx: Tx, limit: int) -> Iterator[Order]:
    """The newest `limit` orders that were not abandoned, by time and then by number."""
    rows = tx.execute(
        f"""SELECT * FROM (
               SELECT * FROM booked_orders WHERE {_SOLD}
               ORDER BY business_day DESC, at DESC, serial DESC LIMIT ?
           ) ORDER BY business_day, at, length(number), number""",
        [limit],
    )
    return (from_row(tx, row) for row in rows)


def imported_items(tx: Tx, limit: int) -> Iterator[str]:
    """The distinct items of each of the newest `limit` imported orders, oldest first."""
    rows = tx.execute(
        f"""SELECT DISTINCT item, serial FROM (
               SELECT serial, business_day, at FROM booked_orders
               WHERE import_id NOT NULL AND {_SOLD}
               ORDER BY business_day DESC, at DESC, serial DESC LIMIT ?
           ) JOIN order_lines USING (serial) ORDER BY business_day, at, serial""",
        [limit],
    )
    return (row["item"] for row in rows)


def times(tx: Tx) -> Iterator[tuple[datetime | None, date | None]]:
    rows = tx.execute(f"SELECT at, business_day FROM booked_orders WHERE {_SOLD}")
    return ((values.optional_time(at), day_from(day)) for at, day in rows)


def stored_after(tx: Tx, serial: int) -> Iterator[Order]:
    sql = "SELECT * FROM booked_orders WHERE serial > ? AND NOT is_refund ORDER BY serial"
    return (from_row(tx, row) for row in tx.execute(sql, [serial]))


def between(tx: Tx, first: date | None, last: date | None) -> Iterator[Order]:
    """Of every kind, by time. Undated ones are only among those with no bounds."""
    rows = tx.execute(
        """SELECT * FROM booked_orders WHERE coalesce(?1, ?2) IS NULL
               OR business_day BETWEEN coalesce(?1, '0') AND coalesce(?2, '9')
           ORDER BY business_day, at, serial""",
        [first and str(first), last and str(last)],
    )
    return (from_row(tx, row) for row in rows)


def totals(tx: Tx) -> Totals:
    """Counted as a till does: a refund is a transaction of its own if it has its own number."""
    (under_their_orders,) = tx.execute(
        """SELECT count(*) FROM booked_orders AS refund WHERE is_refund AND NOT abandoned
           AND (EXISTS (SELECT 1 FROM booked_orders WHERE number = substr(refund.number, ?1))
           OR EXISTS (
               SELECT 1 FROM booked_order_copies WHERE number = substr(refund.number, ?1)))""",
        [len(REFUND_PREFIX) + 1],
    ).fetchone()
    counted = sales.totals(tx, "order")
    return Totals(counted.count - under_their_orders, counted.revenue)


def refund_totals(tx: Tx) -> Totals:
    return sales.totals(tx, "order", "is_refund")


def _find(tx: Tx, condition: str, *given: object) -> Stored[Order] | None:
    row = tx.execute(f"SELECT * FROM booked_orders WHERE {condition}", given).fetchone()
    return sales.stored(row, from_row(tx, row)) if row else None


def from_row(tx: Tx, row: sqlite3.Row) -> Order:
    return Order(
        id=row["id"],
        lines=sales.lines(tx, "order", row["serial"]),
        abandoned=bool(row["abandoned"]),
        at=values.optional_time(row["at"]),
        business_day=day_from(row["business_day"]),
        in_adding_order=bool(row["in_adding_order"]),
        lane=row["lane"],
        weather=row["weather"],
        temperature_c=row["temperature_c"],
        is_refund=bool(row["is_refund"]),
        voided=sales.from_store(values.from_json(row["voided"], list[StoredLine])),
    )


def key(order: Order) -> list[str]:
    return [order.number, day_text(order.business_day)]


def day_text(day: date | None) -> str:
    return day.isoformat() if day else ""


def day_from(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None


def follow_exposure(tx: Tx, order: Order, arrived_at: datetime) -> None:
    """Give a car that just left its order's business day, where two clocks disagreed on it."""
    tx.execute(
        """UPDATE OR IGNORE cars SET business_day = :day WHERE serial = (
               SELECT max(cars.serial) FROM cars LEFT JOIN booked_orders AS orders
                   USING (number, business_day)
               WHERE number = :number AND seen_at >= :since AND orders.serial IS NULL
           )""",
        {
            "day": str(order.business_day),
            "number": order.number,
            "since": values.time_text(arrived_at - _LONGEST_IN_A_LANE),
        },
    )


def move_exposure(tx: Tx, sent: Order, counted: Order) -> None:
    """The car's order turns out to be stored under another number or day."""
    keys = [str(part) for o in (counted, sent) for part in (o.number, o.business_day)]
    tx.execute(
        """UPDATE OR IGNORE cars SET number = ?, business_day = ?
           WHERE number = ? AND business_day = ?""",
        keys,
    )
