"""Takes from a damaged database whatever is newer than a copy of it, and can still be read."""

import sqlite3
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

from sqlite_utils import Database

from edge.store import values

# Each table, after those that it refers to, with the rows that belong to one of its own.
_HISTORY: dict[str, tuple[str, str] | None] = {
    "imports": None,
    "sequences": None,
    "sessions": ("session_lines", "serial"),
    "cars": ("offers", "car"),
    "orders": ("order_lines", "serial"),
    **dict.fromkeys(("reductions", "superseded", "refused", "changes", "tickets")),
}
_MOST_UNREADABLE = 5_000  # in a row


def newer_records(damaged: Path, db: Database) -> None:
    # SQLite would delete the log of a database that has no pages.
    if not (damaged.exists() and damaged.stat().st_size):
        return
    uri = f"{damaged.absolute().as_uri()}?mode=ro"
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(uri, uri=True)) as old:
        old.row_factory = sqlite3.Row
        old.execute("PRAGMA writable_schema = ON")  # with it, a file that is cut short opens
        for table, parts in _HISTORY.items():
            _copy_newer(old, db, table, parts)


def _copy_newer(
    old: sqlite3.Connection, db: Database, table: str, parts: tuple[str, str] | None
) -> None:
    """One row at a time, so that a bad page costs only the rows on it. A record is whole or not."""
    last = db.execute(f"SELECT coalesce(max(rowid), 0) FROM {table}").fetchone()[0]
    missed = count()
    while True:
        try:
            sql = f"SELECT rowid AS place, * FROM {table} WHERE rowid > ? LIMIT 1"
            if (row := old.execute(sql, [last]).fetchone()) is None:
                return
            last = row["place"] - 1
            sql = "SELECT * FROM {} WHERE {} = ?"
            own = old.execute(sql.format(*parts), [row["place"]]).fetchall() if parts else []
        except sqlite3.DatabaseError:
            if next(missed) == _MOST_UNREADABLE:
                return
        else:
            missed = count()
            with suppress(sqlite3.IntegrityError), db.atomic():
                values.insert(db, table, dict(zip(row.keys()[1:], row[1:], strict=True)), "REPLACE")
                for part in own if parts else ():
                    values.insert(db, parts[0] if parts else "", dict(part))
        last += 1
