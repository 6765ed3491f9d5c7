"""What head office has yet to store. Triggers fill it, in the transaction that makes a change.

An entry is only a key. A further change gives it a new serial, so a receipt for the earlier
state leaves it in place.
"""

from datetime import date
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from edge.db import Tx, editions, values
from edge.db.notes import Note
from edge.experiments import sql as experiments_sql
from edge.sales.model.records import Order
from edge.sales.sql import sales


class Kind(StrEnum):
    ITEM = "item"
    ORDER = "order"
    SESSION = "session"
    PERIOD = "period"
    VERDICT = "verdict"  # goes with its period, and has no entry of its own
    SUMMARY = "summary"


class Entry(NamedTuple):
    serial: int
    kind: Kind
    key: str


class _Shared(Struct, frozen=True):
    """The id under which it last shared, and the last serials from before it had that id."""

    store: str
    order: int = 0
    session: int = 0
    period: int = 0


_SHARED = Note("shared", _Shared)
_OF_KEY = {Kind.ORDER: "business_day = ? AND number = ?", Kind.SESSION: "device = ? AND id = ?"}


def is_open(tx: Tx) -> bool:
    return bool(tx.execute("SELECT shares FROM restaurant").fetchone()[0])


def open_with_history(tx: Tx, store: str) -> None:
    """What went up under another id is not sent again, or head office would count it twice."""
    shared = _SHARED.get(tx) or _Shared(store)
    if not shared.store:
        shared = replace(shared, store=store)
    elif shared.store != store:
        _claim_unsent(tx)
        shared = _from_now_on(tx, store)
        experiments_sql.start_both_anew(tx)
    _SHARED.put(tx, shared)
    tx.execute("UPDATE restaurant SET shares = 1")
    tx.execute(
        """INSERT INTO to_send SELECT 'item', id FROM items UNION ALL SELECT 'summary', ''
           UNION ALL SELECT 'period', id FROM periods WHERE id > ?
           UNION ALL SELECT 'order', business_day || '/' || number FROM orders WHERE serial > ?
           UNION ALL SELECT 'session', device || '/' || id FROM sessions WHERE serial > ?""",
        [shared.period, shared.order, shared.session],
    )


def add(tx: Tx, kind: Kind, key: object = "") -> None:
    """For a change that no trigger sees."""
    tx.execute("INSERT INTO to_send SELECT ?, ? FROM restaurant WHERE shares", [kind, key])


def resend_orders(tx: Tx, day: date) -> None:
    tx.execute(
        """INSERT INTO to_send SELECT 'order', business_day || '/' || number FROM orders
           WHERE business_day = ? AND serial > ? AND (SELECT shares FROM restaurant)""",
        [str(day), (_SHARED.get(tx) or _Shared("")).order],
    )


def disown_history(tx: Tx) -> None:
    """It is another store's, so it never goes up from here, under whatever id."""
    tx.execute("DELETE FROM outbox")
    tx.execute("UPDATE former_records SET is_own = 0")
    _SHARED.put(tx, _from_now_on(tx, ""))


def is_own_sale(tx: Tx, kind: Kind, key: str) -> bool:
    """Or else head office has it under an id that the store had before."""
    sql = "SELECT is_own FROM former_records WHERE kind = ? AND key = ?"
    if noted := tx.execute(sql, [kind, key]).fetchone():
        return bool(noted[0])
    shared = _SHARED.get(tx) or _Shared("")
    last = shared.order if kind is Kind.ORDER else shared.session
    sql = f"SELECT 1 FROM {kind}s WHERE {_OF_KEY[kind]} AND +serial <= ?"
    return not (last and tx.execute(sql, [*key.split("/", 1), last]).fetchone())


def follow(tx: Tx, before: Order, after: Order) -> None:
    """An order has another key."""
    if not is_own_sale(tx, Kind.ORDER, sales.key_of(before)):
        tx.execute("REPLACE INTO former_records VALUES ('order', ?, 0)", [sales.key_of(after)])


def _claim_unsent(tx: Tx) -> None:
    """Sales that still wait go under the new id, but not corrections to those that have gone."""
    waiting = tx.execute(
        """SELECT kind, key FROM outbox WHERE kind IN ('order', 'session') AND NOT EXISTS (
               SELECT 1 FROM superseded WHERE (kind, key) = (outbox.kind, outbox.key))"""
    ).fetchall()
    own = [(kind, key) for kind, key in waiting if is_own_sale(tx, Kind(kind), key)]
    tx.execute("UPDATE former_records SET is_own = 0")
    tx.conn.executemany("REPLACE INTO former_records VALUES (?, ?, 1)", own)


def _from_now_on(tx: Tx, store: str) -> _Shared:
    (period,) = tx.execute("SELECT max(id) FROM periods").fetchone()
    return _Shared(store, sales.last_serial(tx, "order"), sales.last_serial(tx, "session"), period)


def pause(tx: Tx) -> None:
    tx.execute("UPDATE restaurant SET shares = 0")


def is_own_period(tx: Tx, period: int) -> bool:
    return period > (_SHARED.get(tx) or _Shared("")).period


def size(tx: Tx) -> int:
    return int(tx.execute("SELECT count(*) FROM outbox").fetchone()[0])


def oldest(tx: Tx, limit: int, with_periods: bool) -> list[Entry]:
    """None while an import is under way, since its orders would be sent as missing."""
    if editions.is_open(tx):
        return []
    sql = "SELECT serial, kind, key FROM outbox WHERE ? OR kind != 'period' ORDER BY serial LIMIT ?"
    rows = tx.execute(sql, [with_periods, limit * is_open(tx)])
    return [Entry(serial, Kind(kind), key) for serial, kind, key in rows]


def remove(tx: Tx, serials: list[int]) -> None:
    sql = "DELETE FROM outbox WHERE serial IN (SELECT value FROM json_each(?))"
    tx.execute(sql, [values.json_text(serials)])
