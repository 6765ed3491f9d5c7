"""Reading a whole database to see that it is sound."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from edge.core.errors import NeedsRepair
from edge.db import Db
from edge.db.database import Damaged, connect, translated


def require_sound(path: Path, may_lack_parents: bool = False) -> None:
    """Of a file that nothing else has open. A spare's history may refer to rows that are gone."""
    with translated(path), closing(sqlite3.connect(path)) as connection:
        check(connection, path, may_lack_parents)


def finding_in(path: Path) -> str | None:
    """What is wrong with a database that may be in use, which this changes in no way."""
    if not (path.exists() and path.stat().st_size):
        return "it is empty or gone"
    try:
        with translated(path), connect(path, "ro") as tx:
            check(tx.conn, path)
            return None if tx.table_names() else "it is empty"
    except Damaged as damage:
        return damage.finding


def copy(db: Db, target: Path) -> None:
    """The database as it stood at one moment, checked. Writers carry on meanwhile."""
    with db.read() as tx, new_copy(target) as connection:
        tx.conn.backup(connection)
        check(connection, db.path)


@contextmanager
def new_copy(target: Path) -> Iterator[sqlite3.Connection]:
    """In a scratch folder."""
    with closing(sqlite3.connect(target)) as connection:
        # No journal and no shared memory, which a stick or a network disk may not offer.
        connection.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = OFF")
        try:
            yield connection
        except sqlite3.Error as error:
            if error.sqlite_errorcode not in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE):
                raise
            raise NeedsRepair(
                "copy_not_written",
                "cannot write to {folder}: {why}",
                folder=target.parent.parent,
                why=str(error),
            ) from None


def check(
    connection: sqlite3.Connection, path: Path, may_lack_parents: bool = False, schema: str = "main"
) -> None:
    (finding,) = connection.execute(f"PRAGMA {schema}.integrity_check(1)").fetchone()
    checks_keys = finding == "ok" and not may_lack_parents
    if checks_keys and (row := connection.execute(f"PRAGMA {schema}.foreign_key_check").fetchone()):
        finding = f"a row of {row[0]} refers to one of {row[2]} that is gone"
    if finding != "ok":
        raise Damaged(path, finding.splitlines()[-1])
