"""Which file each imported order came from, and how that file was read."""

from datetime import datetime
from typing import NamedTuple

import msgspec

from edge.core.errors import NotFound
from edge.db import Tx, editions, revocations, values
from edge.sales.sql.copies import Key

_LINK = "link "


class Import(NamedTuple):
    id: int
    options: str
    built_menu: int | None  # the menu version, if this file had to supply one


class Listed(msgspec.Struct, frozen=True):
    """`orders` and `revenue` are what counts because of it. `held` orders wait for a manager."""

    id: int
    file: str
    orders: int
    revenue: int
    held: int
    imported_at: datetime


def record(tx: Tx, name: str, sha256: str, at: datetime) -> int:
    row = {"file": name, "sha256": sha256, "options": "{}", "since": editions.since(tx)}
    return values.insert(tx, "imports", row | {"imported_at": values.time_text(at)})


def note_reading(tx: Tx, id: int, options: str, built_menu: int | None) -> None:
    sql = "UPDATE imports SET options = ?, built_menu = ? WHERE id = ?"
    tx.execute(sql, [options, built_menu, id])


def of_file(tx: Tx, sha256: str) -> Import | None:
    sql = "SELECT id, options, built_menu FROM booked_imports WHERE sha256 = ?"
    row = tx.execute(sql, [sha256]).fetchone()
    return Import(*row) if row else None


def of_a_link(tx: Tx, account: str) -> set[int]:
    sql = "SELECT id FROM booked_imports WHERE sha256 BETWEEN ?1 AND ?1 || '~'"
    return {row[0] for row in tx.execute(sql, [links_month(account, "")])}


def links_month(account: str, month: str) -> str:
    """What stands in place of a file's hash, for the orders that a link has fetched."""
    return f"{_LINK}{account} {month}"


def is_a_links(sha256: str) -> bool:
    return sha256.startswith(_LINK)


def name(tx: Tx, id: int) -> str:
    if row := tx.execute("SELECT file FROM booked_imports WHERE id = ?", [id]).fetchone():
        return str(row[0])
    raise NotFound(
        "unknown_import", "there is no import {id}; it may have been undone already", id=id
    )


def newest(tx: Tx, before: int | None = None, limit: int = -1) -> list[Listed]:
    rows = tx.execute(
        """SELECT listed.id, file, imported_at,
               count(*) FILTER (WHERE NOT abandoned AND NOT is_refund) AS orders,
               coalesce(sum(revenue) FILTER (WHERE NOT abandoned), 0) AS revenue,
               (SELECT count(*) FROM booked_order_copies
                WHERE doubt NOT NULL AND +import_id = listed.id) AS held
           FROM (
               SELECT * FROM booked_imports WHERE id < coalesce(?, id + 1) ORDER BY id DESC LIMIT ?
           ) AS listed LEFT JOIN booked_orders ON import_id = listed.id
           GROUP BY listed.id ORDER BY listed.id DESC""",
        [before, limit],
    )
    return [msgspec.convert(dict(row), Listed) for row in rows]


def orders_of(tx: Tx, id: int) -> list[Key]:
    """Every order for which it speaks, whether alone or beside other roads."""
    rows = tx.execute(
        """SELECT number, business_day FROM booked_orders WHERE import_id = ?1
           UNION SELECT order_number, order_day FROM booked_order_copies WHERE import_id = ?1""",
        [id],
    )
    return [Key(*row) for row in rows]


def remove(tx: Tx, id: int) -> None:
    """No restore brings it back."""
    row = tx.execute("SELECT sha256, imported_at FROM imports WHERE id = ?", [id]).fetchone()
    revocations.add(tx, [mark(*row)])
    editions.remove(tx, "imports", "id = ?", [id])


def mark(sha256: str, imported_at: str) -> bytes:
    """With its time, since the file may be imported again."""
    return revocations.mark(f"{sha256} {imported_at}")


def has_any_since(tx: Tx, moment: datetime) -> bool:
    sql = "SELECT 1 FROM booked_imports WHERE imported_at >= ?"
    return bool(tx.execute(sql, [values.time_text(moment)]).fetchone())
