"""The last good copy, in the data folder's `spare/`, which is a data folder in turn.

Copying the whole database takes time and wears the card, so that is rare. But a box that fell
back on yesterday's menu, allergens and tokens would do harm, so those follow every change.
"""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from edge.store import files, integrity, sales
from edge.store.database import DATABASE_NAME, Store, translated

FOLDER = "spare"

ACCESS = ("devices", "logins", "sign_ins")
SET_UP = (
    *ACCESS,
    *("restaurant", "items", "menus", "photos", "periods", "stops", "models"),
    *("quotes", "reviews", "neighbours", "fleet_notes"),
)
_ONLY_ADDED_TO = {"menus": "version", "photos": "id"}  # and large, so only their keys are compared


class State(NamedTuple):
    origin: tuple[int, bytes, int]  # the file that it is a copy of, its secret and its format
    setup_version: int
    records: int


def path_in(folder: Path) -> Path:
    return folder / FOLDER / DATABASE_NAME


def state_of_original(store: Store) -> State:
    with store.read() as db:
        return _state(db, _mark(store))


def state(folder: Path) -> State | None:
    """None if there is no copy that can be read."""
    try:
        with closing(_open(folder)) as connection:
            mark = connection.execute("PRAGMA user_version").fetchone()[0]
            return _state(Database(connection, execute_plugins=False), mark)
    except (sqlite3.Error, TypeError):
        return None


def copy_whole(store: Store) -> None:
    """Checked page by page, so a damaged database never takes a good copy's place."""
    files.make_private_folder((target := path_in(store.folder)).parent)
    with files.scratch(target.parent) as scratch:
        (draft := scratch / DATABASE_NAME).touch(0o600)
        integrity.copy(store, draft)
        with translated(draft), closing(sqlite3.connect(draft)) as connection:
            connection.executescript(
                f"PRAGMA journal_mode = DELETE; PRAGMA user_version = {_mark(store)}"
            )
        target.with_name(f"{DATABASE_NAME}-journal").unlink(missing_ok=True)
        draft.replace(target)
    files.sync_folder(target.parent)


def copy_setup(store: Store) -> None:
    # Any damage is laid at the copy's door. If it is the original's, `copy_whole` finds that.
    with (
        store.read() as db,
        translated(path_in(store.folder)),
        closing(_open(store.folder)) as copy,
    ):
        match(copy, db.conn, SET_UP)


def match(copy: sqlite3.Connection, original: sqlite3.Connection, tables: Iterable[str]) -> None:
    """All or nothing. Only rows that differ are written."""
    with copy:
        thinned = copy.execute("SELECT thinned_until FROM restaurant").fetchone()
        for table in tables:
            sql = f"SELECT rowid, {_ONLY_ADDED_TO.get(table, '*')} FROM {table}"
            ours, theirs = ({*map(tuple, one.execute(sql))} for one in (original, copy))
            if table not in _ONLY_ADDED_TO:
                gone = [row[:1] for row in theirs - ours]
                copy.executemany(f"DELETE FROM {table} WHERE rowid = ?", gone)
            for place, *_ in ours - theirs:
                found = original.execute(f"SELECT * FROM {table} WHERE rowid = ?", [place])
                names = ["rowid", *(column[0] for column in found.description)]
                marks = ", ".join("?" * len(names))
                sql = f"REPLACE INTO {table} ({', '.join(names)}) VALUES ({marks})"
                copy.execute(sql, [place, *found.fetchone()])
        copy.execute("UPDATE restaurant SET thinned_until = ?", thinned)


def _open(folder: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path_in(folder).absolute().as_uri()}?mode=rw", uri=True)


def _mark(store: Store) -> int:
    """A restore brings another file, whose history the old copy's must not be mixed with."""
    return store.inode % 2**31


def _state(db: Database, mark: int) -> State:
    secret, version = db.execute("SELECT secret, setup_version FROM restaurant").fetchone()
    records = sales.last_serial(db, "session") + sales.last_serial(db, "order")
    return State((mark, secret, db.table("_sqlite_migrations").count), version, records)
