"""One refund can arrive twice: as the till's revision of the order, and as a row of its export."""

from datetime import date, timedelta

from sqlite_utils import Database

from edge.restaurant.records import Order, quantities
from edge.store import values


def note_revision(db: Database, before: Order, after: Order, today: date) -> None:
    if serial := _note(db, before, after, before.counted_revenue - after.counted_revenue, today):
        _settle(db, "serial = ?", serial)


def note_export(db: Database, exported: Order, uploaded: Order, uploaded_on: date) -> None:
    """The till may have uploaded an order only as it stood after a refund."""
    if (amount := exported.counted_revenue - uploaded.counted_revenue) > 0:
        sql = "SELECT total(amount) FROM reductions WHERE number = ? AND business_day = ?"
        (noted,) = db.execute(sql, [uploaded.number, str(uploaded.business_day)]).fetchone()
        _note(db, exported, uploaded, amount - int(noted), uploaded_on)


def _note(db: Database, before: Order, after: Order, amount: int, day: date) -> int | None:
    if amount <= 0 or after.business_day is None:
        return None
    removed = quantities(before.lines) - quantities(() if after.abandoned else after.lines)
    row = {
        "number": after.number,
        "business_day": str(after.business_day),
        "last_day": str(day + timedelta(days=1)),
        "amount": amount,
        "items": values.json_text(list(removed)),
    }
    return values.insert(db, "reductions", row)


def settle_imported(db: Database) -> int:
    """Set aside each imported refund that a revision has made already, and count them."""
    return _settle(db, "refund IS ?", None)


def _settle(db: Database, which: str, value: int | None) -> int:
    settled = 0
    for reduction in db.execute(f"SELECT * FROM reductions WHERE {which}", [value]).fetchall():
        refund = db.execute(
            """UPDATE orders SET abandoned = 1 WHERE serial = (
                   SELECT serial FROM orders AS refund
                   WHERE is_refund AND NOT abandoned AND revenue = -:amount
                       AND business_day BETWEEN :business_day AND :last_day
                       AND NOT EXISTS (
                           SELECT value FROM json_each(:items)
                           EXCEPT SELECT item FROM order_lines WHERE serial = refund.serial
                       )
                   ORDER BY business_day DESC LIMIT 1
               ) RETURNING serial""",
            dict(reduction),
        ).fetchall()
        if refund:
            sql = "UPDATE reductions SET refund = ? WHERE serial = ?"
            settled += db.execute(sql, [refund[0]["serial"], reduction["serial"]]).rowcount
    return settled
