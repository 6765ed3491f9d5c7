"""Which file each imported order came from, and how that file was read."""

from datetime import datetime
from typing import NamedTuple

import msgspec
from sqlite_utils import Database

from edge.core.errors import NotFound
from edge.db import editions, revocations, values
from edge.sales.sql.copies import Key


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


def record(db: Database, name: str, sha256: str, at: datetime) -> int:
    row = {"file": name, "sha256": sha256, "options": "{}", "since": editions.since(db)}
    return values.insert(db, "imports", row | {"imported_at": values.time_text(at)})


def note_reading(db: Database, id: int, options: str, built_menu: int | None) -> None:
    sql = "UPDATE imports SET options = ?, built_menu = ? WHERE id = ?"
    db.execute(sql, [options, built_menu, id])


def of_file(db: Database, sha256: str) -> Import | None:
    sql = "SELECT id, options, built_menu FROM booked_imports WHERE sha256 = ?"
    row = db.execute(sql, [sha256]).fetchone()
    return Import(*row) if row else None


def name(db: Database, id: int) -> str:
    if row := db.execute("SELECT file FROM booked_imports WHERE id = ?", [id]).fetchone():
        return str(row[0])
    raise NotFound(f"there is no import {id}; it may have been undone already")


def newest(db: Database, before: int | None = None, limit: int = -1) -> list[Listed]:
    rows = db.execute(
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


def orders_of(db: Database, id: int) -> list[Key]:
    """Every order for which it speaks, whether alone or beside other roads."""
    rows = db.execute(
        """SELECT number, business_day FROM booked_orders WHERE import_id = ?1
           UNION SELECT order_number, order_day FROM booked_order_copies WHERE import_id = ?1""",
        [id],
    )
    return [Key(*row) for row in rows]


def remove(db: Database, id: int) -> None:
    """No restore brings it back."""
    row = db.execute("SELECT sha256, imported_at FROM imports WHERE id = ?", [id]).fetchone()
    revocations.add(db, [mark(*row)])
    editions.remove(db, "imports", "id = ?", [id])


def mark(sha256: str, imported_at: str) -> bytes:
    """With its time, since the file may be imported again."""
    return revocations.mark(f"{sha256} {imported_at}")


def has_any_since(db: Database, moment: datetime) -> bool:
    sql = "SELECT 1 FROM booked_imports WHERE imported_at >= ?"
    return bool(db.execute(sql, [values.time_text(moment)]).fetchone())
