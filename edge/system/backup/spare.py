"""The last good copy, in the data folder's `spare/`, which is a data folder in turn.

Copying the whole database takes time and wears the card, so that is rare. But a box that fell
back on yesterday's menu, allergens and tokens would do harm, so those follow every change,
and so do the tickets.
"""

import fcntl
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from edge.db import Db, Tx, files, integrity, registry, tables
from edge.db.database import DATABASE_NAME, translated
from edge.db.registry import Kind, Table
from edge.db.schema import FIRST_RELEASED
from edge.sales.sql import sales

FOLDER = "spare"


class State(NamedTuple):
    file: int  # that it is a copy of
    secret: bytes
    format: int
    setup_version: int
    records: int


def path_in(folder: Path) -> Path:
    return folder / FOLDER / DATABASE_NAME


def state_of_original(db: Db) -> State:
    with db.read() as tx:
        return _state(tx, _mark(db))


def state(folder: Path) -> State | None:
    """None if there is no copy that can be read."""
    try:
        with closing(_open(folder)) as connection:
            mark = connection.execute("PRAGMA user_version").fetchone()[0]
            found = _state(Database(connection, execute_plugins=False), mark)
    except (sqlite3.Error, TypeError):
        return None
    return found if found.format >= FIRST_RELEASED else None


def copy_whole(db: Db) -> None:
    """Checked page by page, so a damaged database never takes a good copy's place."""
    files.make_private_folder((target := path_in(db.folder)).parent)
    with files.scratch(target.parent) as scratch:
        (draft := scratch / DATABASE_NAME).touch(0o600)
        integrity.copy(db, draft)
        with translated(draft), closing(sqlite3.connect(draft)) as connection:
            connection.executescript(
                f"PRAGMA journal_mode = DELETE; PRAGMA user_version = {_mark(db)}"
            )
        with _alone(db.folder):
            target.with_name(f"{DATABASE_NAME}-journal").unlink(missing_ok=True)
            draft.replace(target)
    files.sync_folder(target.parent)


def copy_setup(db: Db) -> None:
    with _following(db) as (original, copy):
        thinned = copy.execute("SELECT thinned_until FROM restaurant").fetchone()
        for table in registry.having(Kind.SAFETY, Kind.SETUP):
            _match(original, copy, table)
        copy.execute("UPDATE restaurant SET thinned_until = ?", thinned)


def queues_state(tx: Tx) -> tuple[tuple[int, ...], ...]:
    """It changes when a row, such as a ticket, comes, is ticked off or is put back."""
    queries = (
        f"""SELECT coalesce(max(rowid), 0) FROM {table.name}
            UNION ALL SELECT rowid FROM {table.name} WHERE {table.done_column} IS NULL"""
        for table in registry.having(Kind.QUEUE)
    )
    return tuple(tuple(row[0] for row in tx.execute(sql)) for sql in queries)


def copy_queues(db: Db) -> None:
    with _following(db) as (original, copy):
        for table in registry.having(Kind.QUEUE):
            _match(original, copy, table)


def upgrade(folder: Path) -> None:
    """In place, so that it follows the set-up even while there is no room for a whole copy."""
    with _alone(folder):
        Db(folder / FOLDER).close()


@contextmanager
def _following(db: Db) -> Iterator[tuple[sqlite3.Connection, sqlite3.Connection]]:
    """All or nothing."""
    # Any damage is laid at the copy's door. If it is the original's, `copy_whole` finds that.
    with (
        _alone(db.folder),
        db.read() as tx,
        translated(path_in(db.folder)),
        closing(_open(db.folder)) as copy,
        copy,
    ):
        yield tx.conn, copy


def _match(original: sqlite3.Connection, copy: sqlite3.Connection, table: Table) -> None:
    """Only rows that differ are written."""
    name, key, columns = table.name, tables.key(copy, table.name), tables.columns(copy, table.name)
    sql = f"SELECT {tables.listed(key)}, {table.identified_by or table.done_column or '*'}"
    ours, theirs = ({*map(tuple, side.execute(f"{sql} FROM {name}"))} for side in (original, copy))
    row_of = f"FROM {name} WHERE ({tables.listed(key)}) = ({', '.join('?' * len(key))})"
    if not table.identified_by:
        copy.executemany(f"DELETE {row_of}", [row[: len(key)] for row in theirs - ours])
    for row in ours - theirs:
        whole = original.execute(f"SELECT {tables.listed(columns)} {row_of}", row[: len(key)])
        copy.execute(tables.replacing(name, columns), whole.fetchone())


def _alone(folder: Path) -> AbstractContextManager[None]:
    """A command brings the copy up to date too, and must not undo what the server has copied."""
    return files.locked_folder(folder / FOLDER, fcntl.LOCK_EX)


def _open(folder: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path_in(folder).absolute().as_uri()}?mode=rw", uri=True)


def _mark(db: Db) -> int:
    """A restore brings another file, whose history the old copy's must not be mixed with."""
    return db.inode % 2**31


def _state(tx: Tx, mark: int) -> State:
    secret, version = tx.execute("SELECT secret, setup_version FROM restaurant").fetchone()
    records = sales.last_serial(tx, "session") + sales.last_serial(tx, "order")
    return State(mark, secret, tx.table("_sqlite_migrations").count, version, records)
