"""What a manager does to a record, and the bounds on what uploads leave behind."""

import json

from edge.core.names import order_number
from edge.db import Tx


def apply(tx: Tx) -> None:
    tx.executescript("""
        -- Null, `corrected` or `void`. A void record is `abandoned` too, and is in no verdict.
        ALTER TABLE sessions ADD by_manager TEXT;
        ALTER TABLE orders ADD by_manager TEXT;

        ALTER TABLE superseded ADD key TEXT;  -- DEVICE/ID of a session, or DAY/NUMBER of an order
        ALTER TABLE superseded ADD note TEXT;  -- what a manager did, if one replaced it

        ALTER TABLE refused ADD ordinal INTEGER NOT NULL DEFAULT 0;  -- among all of its device's
        ALTER TABLE refused ADD size INTEGER NOT NULL DEFAULT 0;  -- as sent; `record` may be cut
        ALTER TABLE refused ADD disputes TEXT;  -- the key of a record that a manager has changed
    """)
    _bound_refused(tx)
    _bound_superseded(tx)
    for table in ("sessions", "orders"):
        _bound_revisions(tx, table)


def _bound_refused(tx: Tx) -> None:
    tx.executescript("""
        CREATE TEMP TABLE places AS
            SELECT serial AS row, device, length(record) AS size,
                serial = max(serial) OVER (PARTITION BY device) AS is_newest,
                row_number() OVER (PARTITION BY device ORDER BY serial) AS ordinal,
                sum(min(length(record), 32768) + 500)
                    OVER (PARTITION BY device ORDER BY serial DESC) AS room
            FROM refused;
        DELETE FROM refused WHERE serial IN (SELECT row FROM places WHERE NOT is_newest AND room > (
            SELECT iif(sum(room) > 33554432, 33554432 / count(*), 2097152)
            FROM (SELECT min(max(room), 2097152) AS room FROM places GROUP BY device)
        ));
        UPDATE refused
            SET ordinal = places.ordinal, size = places.size, record = substr(record, 1, 32768)
            FROM places WHERE row = serial;
        DROP TABLE places;
        CREATE INDEX refused_by_device ON refused (device, ordinal, size);
        CREATE INDEX disputed ON refused (disputes, kind) WHERE disputes NOT NULL;
    """)


def _bound_superseded(tx: Tx) -> None:
    tx.conn.create_function("order_number", 1, order_number)
    tx.executescript("""
        UPDATE superseded SET key = iif(
            kind = 'session',
            (stored ->> '$.record.device') || '/' || (stored ->> '$.record.id'),
            coalesce(stored ->> '$.record.business_day', '') || '/'
                || iif(stored ->> '$.record.is_refund', 'refund:', '')
                || order_number(stored ->> '$.record.id')
        );
        CREATE INDEX superseded_by_key ON superseded (kind, key);
        DELETE FROM superseded WHERE serial IN (SELECT serial FROM (
            SELECT serial,
                row_number() OVER (PARTITION BY kind, key ORDER BY serial) AS from_first,
                row_number() OVER (PARTITION BY kind, key ORDER BY serial DESC) AS from_last
            FROM superseded
        ) WHERE from_first > 1 AND from_last > 10);
    """)


def _bound_revisions(tx: Tx, table: str) -> None:
    sql = f"SELECT serial, revisions FROM {table} WHERE length(revisions) > 400"
    for serial, text in tx.execute(sql).fetchall():
        first, *later = sorted(json.loads(text).items(), key=lambda seen: int(seen[0]))
        kept = json.dumps(dict([first, *later[-10:]]))
        tx.execute(f"UPDATE {table} SET revisions = ? WHERE serial = ?", [kept, serial])
