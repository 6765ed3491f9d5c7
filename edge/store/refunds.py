"""One refund can arrive twice: as a change to its order, and as a row of the till's export.

What an order has lost is a reduction: portions of an item, or with none, money off its price. The
part of a refund that finds a free reduction uses it up, and moves to the refund's `voided` lines,
where it counts for nothing.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, timedelta

from sqlite_utils import Database

from edge.restaurant.records import Line, Order, order_number, quantities
from edge.store import orders, values
from edge.store.sales import Stored

# Between a sale that is marked as refunded and a refund that has a number of its own.
_LONGEST_DELAY = timedelta(days=30)
_OF_ORDER = "number = ? AND business_day = ?"


def note_revision(db: Database, before: Order, after: Order, today: date) -> None:
    """What comes back was not refunded after all."""
    lost = [*_take_free(db, after), *_lost(before, after)]
    if _note(db, after, _less(lost, _lost(after, before)), today):
        settle(db, since=after.business_day)


def note_export(db: Database, exported: Order, stored: Stored[Order] | None, today: date) -> None:
    """An export tells a refund from a void, so its word replaces what the revisions suggested."""
    order, lost = stored.record if stored else exported, list(exported.refunded)
    if stored and not stored.receipt.is_import:
        is_revised = max(stored.receipt.revisions) > 0
        lost += (line for line in _lost(exported, order) if line.quantity or is_revised)
    elif lost:
        today = (order.business_day or today) + _LONGEST_DELAY
    else:
        return
    _take_free(db, order)
    used = db.execute(
        f"SELECT item, portions, amount FROM reductions WHERE {_OF_ORDER}", _key(order)
    )
    _note(db, order, _less(lost, (Line(*row) for row in used)), today)


def settle(db: Database, since: date | None = None) -> int:
    """How many refunds turn out to have been made already, in whole or in part."""
    db.execute(  # free those whose refund has been read anew or removed
        """UPDATE reductions SET refund = NULL WHERE refund NOT NULL AND NOT EXISTS (
               SELECT 1 FROM orders WHERE orders.number = refund
               AND orders.business_day = refund_day AND voided != '[]')"""
    )
    if not db.execute("SELECT 1 FROM reductions WHERE refund IS NULL").fetchone():
        return 0
    return sum(_settle_one(db, stored) for stored in orders.open_refunds(db, since))


def _settle_one(db: Database, stored: Stored[Order]) -> bool:
    refund, left, made = stored.record, [], []
    for line in refund.lines:
        portions = _use(db, refund, line)
        amount = line.amount * portions // -line.quantity
        made += [Line(line.item, -portions, amount)] if portions else []
        rest = Line(line.item, line.quantity + portions, line.amount - amount)
        left += [rest] if rest.quantity else []
    if made:
        settled = replace(refund, lines=tuple(left), voided=(*refund.voided, *made))
        orders.correct(db, stored, replace(settled, abandoned=not left))
    return bool(made)


def _use(db: Database, refund: Order, line: Line) -> int:
    """How many of the line's portions there are reductions for."""
    wanted = -line.quantity
    for row in _candidates(db, refund, line):
        if not wanted:
            break
        taken = min(row["portions"], wanted)
        if rest := row["portions"] - taken:
            values.insert(db, "reductions", dict(row, serial=None, portions=rest))
        sql = "UPDATE reductions SET portions = ?, refund = ?, refund_day = ? WHERE serial = ?"
        db.execute(sql, [taken, *_key(refund), row["serial"]])
        wanted -= taken or wanted
    return -line.quantity - wanted


def _candidates(db: Database, refund: Order, line: Line) -> list[sqlite3.Row]:
    """A refund under a sale's number can only be that sale's. Money off must match to the cent."""
    return db.execute(
        """SELECT * FROM reductions
           WHERE refund IS NULL AND iif(portions, item = :item, amount = :amount)
               AND last_day >= :day AND (business_day <= :day OR :day = '')
               AND (number = :sale OR NOT EXISTS (SELECT 1 FROM orders WHERE number = :sale))
           ORDER BY portions > 0, business_day DESC""",
        {
            "item": line.item,
            "amount": -line.amount,
            "day": _key(refund)[1],
            "sale": order_number(refund.id),
        },
    ).fetchall()


def _lost(before: Order, after: Order) -> Iterator[Line]:
    had, has = (() if order.abandoned else order.lines for order in (before, after))
    then, now, paid, pays = quantities(had), quantities(has), _amounts(had), _amounts(has)
    for item, portions in then.items():
        if portions > now[item]:
            yield Line(item, portions - now[item], 0)
        kept = min(portions, now[item])
        if kept and (off := round(kept * (paid[item] / portions - pays[item] / now[item]))) > 0:
            yield Line(item, 0, off)


def _amounts(lines: Iterable[Line]) -> Counter[str]:
    amounts: Counter[str] = Counter()
    for line in lines:
        amounts[line.item] += line.amount
    return amounts


def _less(lost: list[Line], others: Iterable[Line]) -> list[Line]:
    taken = list(others)
    portions = quantities(lost) - quantities(taken)
    money = Counter(line for line in lost if not line.quantity) - Counter(taken)
    return [*(Line(item, count, 0) for item, count in portions.items()), *money.elements()]


def _take_free(db: Database, order: Order) -> list[Line]:
    sql = f"""DELETE FROM reductions WHERE {_OF_ORDER} AND refund IS NULL
              RETURNING item, portions, amount"""
    return [Line(*row) for row in db.execute(sql, _key(order))]


def _note(db: Database, order: Order, lost: list[Line], known_on: date) -> bool:
    db.conn.executemany(
        """INSERT INTO reductions (number, business_day, last_day, item, portions, amount)
           VALUES (?, ?, ?, ?, ?, ?)""",
        [(*_key(order), str(known_on + timedelta(days=1)), *line) for line in lost],
    )
    return bool(lost)


def _key(order: Order) -> list[str]:
    return [order.number, str(order.business_day or "")]
