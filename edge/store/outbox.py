"""What head office has yet to store. Triggers fill it, in the transaction that makes a change.

An entry is only a key. A further change gives it a new serial, so a receipt for the earlier
state leaves it in place.
"""

from enum import StrEnum
from typing import NamedTuple

from sqlite_utils import Database

from edge.store import values


class Kind(StrEnum):
    ITEM = "item"
    ORDER = "order"
    SESSION = "session"
    PERIOD = "period"


class Entry(NamedTuple):
    serial: int
    kind: Kind
    key: str


def is_open(db: Database) -> bool:
    return bool(db.execute("SELECT shares FROM restaurant").fetchone()[0])


def open_with_history(db: Database) -> None:
    db.execute("UPDATE restaurant SET shares = 1")
    db.execute("""
        INSERT INTO to_send SELECT 'item', id FROM items
        UNION ALL SELECT 'period', id FROM periods
        UNION ALL SELECT 'order', business_day || '/' || number FROM orders
        UNION ALL SELECT 'session', device || '/' || id FROM sessions""")


def stop(db: Database) -> None:
    db.execute("UPDATE restaurant SET shares = 0")
    db.execute("DELETE FROM outbox")


def size(db: Database) -> int:
    return int(db.execute("SELECT count(*) FROM outbox").fetchone()[0])


def oldest(db: Database, limit: int, with_periods: bool) -> list[Entry]:
    sql = "SELECT serial, kind, key FROM outbox WHERE ? OR kind != 'period' ORDER BY serial LIMIT ?"
    rows = db.execute(sql, [with_periods, limit])
    return [Entry(serial, Kind(kind), key) for serial, kind, key in rows]


def remove(db: Database, serials: list[int]) -> None:
    sql = "DELETE FROM outbox WHERE serial IN (SELECT value FROM json_each(?))"
    db.execute(sql, [values.json_text(serials)])
