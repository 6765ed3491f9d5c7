"""One refund can arrive twice: as a change to its order, and as a row of the till's export.

What an order has lost is a reduction: portions of an item, or with none, money off its price. The
part of a refund that finds a free reduction uses it up, and moves to the refund's `voided` lines,
where it counts for nothing.
"""

import sqlite3
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta

from edge.core.names import order_number
from edge.db import Tx, editions, values
from edge.sales.model.records import Line, Order
from edge.sales.model.reductions import less, lost_between
from edge.sales.model.roads import without_twin_mark
from edge.sales.sql import orders
from edge.sales.sql.sales import Stored

# Between a sale that is marked as refunded and a refund that has a number of its own.
_LONGEST_DELAY = timedelta(days=30)


def note_revision(tx: Tx, before: Order, after: Order, today: date) -> None:
    """What comes back was not refunded by a change to the order, so its refund counts again."""
    if regained := list(lost_between(after, before)):
        _reopen(tx, after)
    lost = [*_take_free(tx, after), *lost_between(before, after)]
    if _note(tx, after, less(lost, regained), today) or regained:
        settle(tx, since=after.business_day)


def note_export(tx: Tx, exported: Order, stored: Stored[Order] | None, today: date) -> None:
    """An export tells a refund from a void, so it replaces what the revisions suggested."""
    order, lost = stored.record if stored else exported, list(exported.refunded)
    if stored and not stored.receipt.is_import:
        is_revised = max(stored.receipt.revisions) > 0
        lost += (line for line in lost_between(exported, order) if line.quantity or is_revised)
    elif lost:
        today = (order.business_day or today) + _LONGEST_DELAY
    else:
        return
    _take_free(tx, order)
    used = (Line(row["item"], row["portions"], row["amount"]) for row in _of_order(tx, order))
    _note(tx, order, less(lost, used), today)


def settle(tx: Tx, since: date | None = None) -> None:
    for serial in to_settle(tx, since):
        settle_one(tx, serial)


def to_settle(tx: Tx, since: date | None = None) -> list[int]:
    """The serials of the refunds that may have been made already."""
    unused = tx.execute(  # their refund has been read anew or removed
        """SELECT * FROM booked_reductions WHERE refund NOT NULL AND NOT EXISTS (
               SELECT 1 FROM booked_orders AS one WHERE one.number = refund
               AND one.business_day = refund_day AND voided != '[]')"""
    )
    for row in unused.fetchall():
        _rewrite(tx, row, {"refund": None})
    if tx.execute("SELECT 1 FROM booked_reductions WHERE refund IS NULL").fetchone():
        return orders.open_refunds(tx, since)
    return []


def as_exported(tx: Tx, order: Order) -> Order:
    """A refund, with the part that was found to have been made already. A sale as it is."""
    sql = "SELECT 1 FROM booked_reductions WHERE refund = ? AND refund_day = ?"
    if not (order.is_refund and order.voided and tx.execute(sql, orders.key(order)).fetchone()):
        return order
    return replace(order, lines=(*order.lines, *order.voided), voided=(), abandoned=False)


def move(tx: Tx, before: Order, after: Order) -> None:
    """An order has another key."""
    for row in _of_order(tx, before):
        _rewrite(tx, row, dict(zip(("number", "business_day"), orders.key(after), strict=True)))


def forget(tx: Tx, order: Order) -> None:
    _reopen(tx, order)
    _take_free(tx, order)


def _reopen(tx: Tx, order: Order) -> None:
    """The refunds that its reductions stood for count again, unless a manager has voided them."""
    for row in _of_order(tx, order):
        day = orders.day_from(row["refund_day"])
        if row["refund"] and (refund := orders.on_day(tx, row["refund"], day)):
            whole, is_void = as_exported(tx, refund.record), refund.receipt.by_manager == "void"
            orders.correct(tx, refund, replace(whole, abandoned=whole.abandoned or is_void))
        if row["refund"]:
            _rewrite(tx, row, {"refund": None})


def settle_one(tx: Tx, serial: int) -> bool:
    """Whether it turns out to have been made already, in whole or in part."""
    if (stored := orders.by_serial(tx, serial)) is None:
        return False
    refund, left, made = stored.record, [], []
    for line in refund.lines:
        portions = _use(tx, refund, line)
        amount = line.amount * portions // -line.quantity
        made += [line._replace(quantity=-portions, amount=amount)] if portions else []
        rest = line._replace(quantity=line.quantity + portions, amount=line.amount - amount)
        left += [rest] if rest.quantity else []
    if made:
        settled = replace(refund, lines=tuple(left), voided=(*refund.voided, *made))
        orders.correct(tx, stored, replace(settled, abandoned=not left))
    return bool(made)


def _use(tx: Tx, refund: Order, line: Line) -> int:
    """How many of the line's portions there are reductions for."""
    wanted = -line.quantity
    for row in _candidates(tx, refund, line):
        if not wanted:
            break
        taken = min(row["portions"], wanted)
        used = dict(zip(("refund", "refund_day"), orders.key(refund), strict=True), portions=taken)
        rest = row["portions"] - taken
        _rewrite(tx, row, used, *[{"portions": rest}] * bool(rest))
        wanted -= taken or wanted
    return -line.quantity - wanted


def _candidates(tx: Tx, refund: Order, line: Line) -> list[sqlite3.Row]:
    """A refund under a sale's number can only be that sale's. Money off must match to the cent."""
    return tx.execute(
        """WITH sales AS (
               SELECT number FROM booked_orders WHERE number = :sale
               UNION SELECT order_number FROM booked_order_copies WHERE number = :sale
           ) SELECT * FROM booked_reductions
           WHERE refund IS NULL AND iif(portions, item = :item, amount = :amount)
               AND last_day >= :day AND (business_day <= :day OR :day = '')
               AND (number IN sales OR NOT EXISTS (SELECT 1 FROM sales))
           ORDER BY portions > 0, business_day DESC""",
        {
            "item": line.item,
            "amount": -line.amount,
            "day": orders.key(refund)[1],
            "sale": without_twin_mark(order_number(refund.id)),
        },
    ).fetchall()


def _take_free(tx: Tx, order: Order) -> list[Line]:
    free = [row for row in _of_order(tx, order) if row["refund"] is None]
    for row in free:
        _rewrite(tx, row)
    return [Line(row["item"], row["portions"], row["amount"]) for row in free]


def _of_order(tx: Tx, order: Order) -> list[sqlite3.Row]:
    sql = "SELECT * FROM booked_reductions WHERE number = ? AND business_day = ?"
    return tx.execute(sql, orders.key(order)).fetchall()


def _rewrite(tx: Tx, row: sqlite3.Row, *changes: Mapping[str, object]) -> None:
    """A new row for each change takes its place, so that a draft leaves the old one as it is."""
    editions.remove(tx, "reductions", "serial = ?", [row["serial"]])
    for change in changes:
        fresh = {"serial": None, "since": editions.since(tx), "until": None}
        values.insert(tx, "reductions", {**dict(row), **fresh, **change})


def _note(tx: Tx, order: Order, lost: list[Line], known_on: date) -> bool:
    last_day, since = str(known_on + timedelta(days=1)), editions.since(tx)
    tx.conn.executemany(
        """INSERT INTO reductions (number, business_day, last_day, item, portions, amount, since)
           VALUES (?, ?, ?, ?, ?, ?, ?)""",
        [
            (*orders.key(order), last_day, line.item, line.quantity, line.amount, since)
            for line in lost
        ],
    )
    return bool(lost)
