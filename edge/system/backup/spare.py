"""The last good copy, in the data folder's `spare/`, which is a data folder in turn.

Checking and comparing the whole history takes time, so that is rare. But a box that fell back on
yesterday's menu, allergens and tokens would do harm, so those follow every change, and so do the
tickets and the bills.
"""

import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
from sqlite_utils import Database

from edge.db import Db, Tx, files, integrity, registry, restaurant, revocations, tables
from edge.db.database import DATABASE_NAME, translated
from edge.db.registry import Kind, Table
from edge.db.schema import FIRST_RELEASED
from edge.sales.sql import sales

FOLDER = "spare"
_TALLY_NAME, _TALLY_BYTES = "tally", 4096
_MOST_REVOCATIONS = 140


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


def catch_up(db: Db) -> None:
    """As `copy_whole`, for a copy in the same format. It writes only what has changed."""
    path = path_in(db.folder)
    with _alone(db.folder), translated(path), closing(_open(db.folder)) as copy, copy:
        copy.execute("ATTACH ? AS original", [f"{db.path.absolute().as_uri()}?mode=ro"])
        copy.execute("BEGIN")
        integrity.check(copy, path, may_lack_parents=True)
        integrity.check(copy, db.path, schema="original")
        with tables.without_triggers(copy):
            tables.match_all(copy, "original")


def copy_setup(db: Db) -> None:
    with _following(db) as (original, copy):
        thinned = copy.execute("SELECT thinned_until FROM restaurant").fetchone()
        for table in registry.having(Kind.SAFETY, Kind.SETUP):
            _match(original, copy, table)
        copy.execute("UPDATE restaurant SET thinned_until = ?", thinned)


def queues_state(tx: Tx) -> tuple[int, ...]:
    """It changes when a row, such as a ticket, comes or changes."""
    queries = (
        f"SELECT coalesce(max({table.version_column or 'rowid'}), 0) FROM {table.name}"
        for table in registry.having(Kind.QUEUE)
    )
    return tuple(tx.execute(sql).fetchone()[0] for sql in queries)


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
    sql = f"SELECT {tables.listed(key)}, {table.identified_by or table.version_column or '*'}"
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


class Tally(msgspec.Struct, frozen=True):
    """One block beside the copy that says how far the database itself had got.

    It is overwritten in place, which works on a full disk. With it a repair knows what the copy
    lacks, even if nothing is left of the database.
    """

    setup_version: int
    serials: dict[str, int]  # the last of each table of sales
    revoked: list[bytes]


def tally_of(tx: Tx) -> Tally:
    last = "SELECT coalesce(max(serial), 0) FROM {}"
    sales = registry.lines_and_sales().values()
    serials = {table: tx.execute(last.format(table)).fetchone()[0] for table in sales}
    return Tally(restaurant.setup_version(tx), serials, revocations.latest(tx, _MOST_REVOCATIONS))


def write_tally(folder: Path, tally: Tally) -> None:
    """Not synced, so a busy hour costs the card one block for each of the kernel's flushes."""
    descriptor = os.open(folder / _TALLY_NAME, os.O_WRONLY | os.O_CREAT, 0o600)
    try:
        os.pwrite(descriptor, msgspec.json.encode(tally).ljust(_TALLY_BYTES), 0)
    finally:
        os.close(descriptor)


def read_tally(folder: Path) -> Tally | None:
    with suppress(OSError, ValueError, msgspec.DecodeError):
        return msgspec.json.decode((folder / _TALLY_NAME).read_bytes(), type=Tally)
    return None
