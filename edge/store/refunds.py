"""One refund can arrive twice: as a change to its order, and as a row of the till's export.

Each portion that an order has lost is a reduction. A refund's portion that finds a free reduction
uses it up, and moves to the refund's `voided` lines, where it counts for nothing.
"""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date, timedelta

from sqlite_utils import Database

from edge.restaurant.records import Line, Order, order_number, quantities
from edge.store import orders, values
from edge.store.sales import Stored

_MOST_PORTIONS = 50  # of one item
_MONEY_ONLY = ""  # in place of an item, where only a price was lowered
_LONGEST_DELAY = timedelta(days=90)


def note_revision(db: Database, before: Order, after: Order, today: date) -> None:
    if _note(db, after, _lost(before, after), today):
        settle(db, since=after.business_day)


def note_export(db: Database, exported: Order, stored: Stored[Order] | None, today: date) -> None:
    """An export tells a refund from a void, so its word replaces what the revisions suggested."""
    order, lost = stored.record if stored else exported, _portions(exported.refunded)
    if is_uploaded := stored is not None and not stored.receipt.is_import:
        is_revised = stored is not None and max(stored.receipt.revisions) > 0
        lost += (one for one in _lost(exported, order) if is_revised or one[0] != _MONEY_ONLY)
    elif not lost:
        return
    key = [order.number, str(order.business_day or "")]
    db.execute(
        "DELETE FROM reductions WHERE number = ? AND business_day = ? AND refund IS NULL", key
    )
    for (used,) in db.execute(
        "SELECT item FROM reductions WHERE number = ? AND business_day = ?", key
    ):
        if same := next((one for one in lost if one[0] == used), None):
            lost.remove(same)
    _note(db, order, lost, today if is_uploaded else (order.business_day or today) + _LONGEST_DELAY)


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
        portions = 0
        while portions < -line.quantity and _use(db, refund, line):
            portions += 1
        amount = line.amount * portions // -line.quantity
        made += [Line(line.item, -portions, amount)] if portions else []
        rest = Line(line.item, line.quantity + portions, line.amount - amount)
        left += [rest] if rest.quantity else []
    if made:
        settled = replace(refund, lines=tuple(left), voided=(*refund.voided, *made))
        orders.correct(db, stored, replace(settled, abandoned=not left))
    return bool(made)


def _use(db: Database, refund: Order, line: Line) -> bool:
    """A refund under a sale's number can only be that sale's."""
    used = db.execute(
        """UPDATE reductions SET refund = :refund, refund_day = :day WHERE serial = (
               SELECT serial FROM reductions
               WHERE refund IS NULL AND item IN (:item, '') AND (item != '' OR amount = :amount)
                   AND (:day = '' OR :day BETWEEN business_day AND last_day)
                   AND (number = :sale OR NOT EXISTS (SELECT 1 FROM orders WHERE number = :sale))
               ORDER BY amount != :amount, business_day DESC LIMIT 1)""",
        {
            "refund": refund.number,
            "day": str(refund.business_day or ""),
            "sale": order_number(refund.id),
            "item": line.item,
            "amount": line.unit_price,
        },
    )
    return bool(used.rowcount)


def _lost(before: Order, after: Order) -> list[tuple[str, int]]:
    had, has = (() if order.abandoned else order.lines for order in (before, after))
    prices = {line.item: line.unit_price for line in had}
    gone = (quantities(had) - quantities(has)).items()
    lowered = before.counted_revenue - after.counted_revenue
    portions = _portions(Line(item, count, count * prices[item]) for item, count in gone)
    return portions or [(_MONEY_ONLY, lowered)] * (lowered > 0)


def _portions(lines: Iterable[Line]) -> list[tuple[str, int]]:
    return [
        (one.item, one.unit_price)
        for one in lines
        for _ in range(min(one.quantity, _MOST_PORTIONS))
    ]


def _note(db: Database, order: Order, lost: list[tuple[str, int]], known_on: date) -> bool:
    days = {
        "business_day": str(order.business_day or ""),
        "last_day": str(known_on + timedelta(days=1)),
    }
    for item, amount in lost:
        values.insert(
            db, "reductions", days | {"number": order.number, "item": item, "amount": amount}
        )
    return bool(lost)
