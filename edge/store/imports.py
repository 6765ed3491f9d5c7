"""Which file each imported order came from, and how that file was read."""

from typing import NamedTuple

from sqlite_utils import Database

from edge.restaurant.settings import now
from edge.store import values


class Import(NamedTuple):
    id: int
    options: str
    built_menu: int | None  # the menu version, if this file had to supply one


def record(db: Database, name: str, sha256: str, options: str, built_menu: int | None) -> int:
    row = {"file": name, "sha256": sha256, "options": options, "built_menu": built_menu}
    return values.insert(db, "imports", row | {"imported_at": values.time_text(now())})


def of_file(db: Database, sha256: str) -> Import | None:
    sql = "SELECT id, options, built_menu FROM imports WHERE sha256 = ?"
    row = db.execute(sql, [sha256]).fetchone()
    return Import(*row) if row else None


def undo(db: Database, id: int) -> int:
    """Remove an import and its orders, except those that a till has revised since."""
    removed = db.execute("DELETE FROM orders WHERE import_id = ?", [id]).rowcount
    db.execute("DELETE FROM imports WHERE id = ?", [id])
    return removed


def last_id(db: Database) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM imports").fetchone()[0])
