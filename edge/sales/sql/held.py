"""The orders that are held back. One that several files hold is listed once."""

from typing import NamedTuple

from edge.db import Tx
from edge.sales.model.roads import Doubt
from edge.sales.sql import copies
from edge.sales.sql.copies import Copy, Key
from edge.sales.sql.sales import Totals

_HELD = """(SELECT min(serial), * FROM booked_order_copies WHERE doubt NOT NULL
    GROUP BY number, order_number, order_day)"""
_IN_GROUP = "doubt = ? AND coalesce(import_id, -device) = ? AND serial <= ?"


class Group(NamedTuple):
    """Those from one file or device, for one reason, up to the serial `last`."""

    doubt: Doubt
    origin: int  # an import's id, or minus a device's
    last: int


class Summary(NamedTuple):
    group: Group
    name: str
    totals: Totals


class Held(NamedTuple):
    copy: Copy
    rival: Key  # the order that it may be


def totals(tx: Tx) -> Totals:
    sql = f"SELECT count(*), coalesce(sum(revenue), 0) FROM {_HELD}"
    return Totals(*tx.execute(sql).fetchone())


def groups(tx: Tx) -> list[Summary]:
    rows = tx.execute(
        f"""SELECT doubt, coalesce(import_id, -device) AS origin, max(serial),
                coalesce(file, name), count(*), sum(revenue)
            FROM {_HELD} LEFT JOIN imports ON imports.id = import_id
                LEFT JOIN devices ON devices.id = device
            GROUP BY doubt, origin ORDER BY min(serial)"""
    )
    return [
        Summary(Group(Doubt(doubt), origin, last), name, Totals(count, revenue))
        for doubt, origin, last, name, count, revenue in rows
    ]


def serials(tx: Tx, group: Group, limit: int = -1) -> list[int]:
    sql = f"SELECT serial FROM {_HELD} WHERE {_IN_GROUP} ORDER BY serial LIMIT ?"
    return [row[0] for row in tx.execute(sql, [*group, limit])]


def by_serial(tx: Tx, serial: int) -> Held | None:
    sql = "SELECT * FROM booked_order_copies WHERE serial = ? AND doubt NOT NULL"
    row = tx.execute(sql, [serial]).fetchone()
    return Held(copies.unpacked(row), Key(row["order_number"], row["order_day"])) if row else None


def like(tx: Tx, copy: Copy, most: int) -> list[Copy]:
    """From the same file or device, for the same reason and with the same total."""
    sql = """SELECT * FROM booked_order_copies
             WHERE doubt = ? AND revenue = ? AND import_id IS ? AND device IS ? LIMIT ?"""
    rows = tx.execute(sql, [copy.doubt, copy.order.revenue, copy.import_id, copy.device, most])
    return list(map(copies.unpacked, rows))
