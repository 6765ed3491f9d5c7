"""Takes from a damaged database whatever is newer than a copy of it, and can still be read."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sqlite_utils import Database

from edge.store import imports, spare, values
from edge.store.database import Store, translated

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
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMOPEN, sqlite3.SQLITE_IOERR_SHMSIZE)

_Record = tuple[sqlite3.Row, list[sqlite3.Row]]


class _Unreadable(Exception):
    pass


def into(copy: Store, damaged: Path) -> None:
    # SQLite would delete the log of a database that has no pages.
    if not (damaged.exists() and damaged.stat().st_size):
        return
    uri = f"{damaged.absolute().as_uri()}?mode=ro"
    with translated(damaged), closing(sqlite3.connect(uri, uri=True)) as old:
        old.row_factory = sqlite3.Row
        with suppress(_Unreadable), _reading():
            old.execute("PRAGMA writable_schema = ON")  # with it, a file that is cut short opens
        for tables in (spare.ACCESS, spare.SET_UP):
            with suppress(_Unreadable), _reading(), closing(sqlite3.connect(copy.path)) as new:
                spare.match(new, old, tables)
        with copy.write() as db:
            _follow_undoing(old, db)
            for table, parts in _HISTORY.items():
                last = db.execute(f"SELECT coalesce(max(rowid), 0) FROM {table}").fetchone()[0]
                for record in _newer(old, table, parts, last):
                    _put(db, table, parts, record)


def _follow_undoing(old: sqlite3.Connection, db: Database) -> None:
    with suppress(_Unreadable):
        with _reading():
            kept = {row[0] for row in old.execute("SELECT id FROM imports")}
        for id in {row[0] for row in db.execute("SELECT id FROM imports")} - kept:
            imports.undo(db, id)


def _newer(
    old: sqlite3.Connection, table: str, parts: tuple[str, str] | None, last: int
) -> Iterator[_Record]:
    """One row at a time, so that a bad page costs only the rows on it. A record is whole or not."""
    sql, missed = f"SELECT rowid AS place, * FROM {table} WHERE rowid > ? LIMIT 1", 0
    of_parts = parts and "SELECT * FROM {} WHERE {} = ?".format(*parts)
    while missed < _MOST_UNREADABLE:
        try:
            with _reading():
                if (row := old.execute(sql, [last]).fetchone()) is None:
                    return
                last = row["place"] - 1
                own = old.execute(of_parts, [row["place"]]).fetchall() if of_parts else []
        except _Unreadable:
            missed += 1
        else:
            missed = 0
            yield row, own
        last += 1


def _put(db: Database, table: str, parts: tuple[str, str] | None, record: _Record) -> None:
    row, own = record
    with suppress(sqlite3.IntegrityError), db.atomic():  # what it refers to was lost
        values.insert(db, table, dict(zip(row.keys()[1:], row[1:], strict=True)), "REPLACE")
        if parts:
            for part in own:
                values.insert(db, parts[0], dict(part))


@contextmanager
def _reading() -> Iterator[None]:
    """A full disk is no reason to give records up."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", None) in _NO_ROOM:
            raise
        raise _Unreadable from None
