"""Connections and transactions: any number of readers, and one writer across all processes.

Before 3.51.3, SQLite can lose a commit when two connections write and checkpoint a WAL at once.
Checkpoints run inside a commit or a close, so holding one lock around both rules that out.
"""

import logging
import os
import shutil
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from queue import Empty, LifoQueue
from typing import Self, TypeVar

from sqlite_utils import Database, Migrations

from edge.core.errors import NeedsRepair, TryAgain
from edge.db import files, read_only, turns
from edge.db.group_commit import GroupCommit
from edge.db.schema import FIRST_RELEASED, migrations
from edge.db.turns import Priority, Turn
from edge.db.values import Tx

T = TypeVar("T")
log = logging.getLogger(__name__)

DATABASE_NAME = "maitre.db"
WRITE_LOCK, SERVE_LOCK = "write.lock", "serve.lock"
WRITE_WAIT_S = 30.0

_CACHE_KIB = {"rw": 1000, "ro": 200}  # readers are many, and the system caches the file too
_IDLE_READERS = 4
_LOG_KEPT_BYTES = 2**23  # an import or a long read swells the log, which would never shrink again
_CHECKPOINT_PAGES = 1000
_BACKLOG_PAGES = 4000  # what one checkpoint may have to copy while every writer waits
_READER_WAIT_S = 30.0
_MIGRATION_WAIT_S = 2 * 3600.0  # another process may be at it already
_ROOM_TO_MIGRATE = 3  # times its size: a table may be made anew, in the log and then in the file
_PASSING = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
}
_DAMAGE = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}


class WrongFormat(NeedsRepair):
    """The file is sound, and another version of Maitre opens it."""


def too_new(path: Path) -> WrongFormat:
    return WrongFormat(
        "database_too_new", "{path} was written by a newer Maitre; upgrade to open it", path=path
    )


def too_old(path: Path) -> WrongFormat:
    return WrongFormat(
        "database_too_old",
        "{path} is from before Maitre 0.1.0; open it once with that release, which upgrades it",
        path=path,
    )


class Damaged(NeedsRepair):
    def __init__(self, path: Path, finding: str) -> None:
        super().__init__(
            "database_damaged",
            "{path} is damaged ({finding}); it was left as it is",
            path=path,
            finding=finding,
        )
        self.path, self.finding = path, finding


def no_restaurant(folder: Path) -> NeedsRepair:
    return NeedsRepair("folder_without_restaurant", "{folder} holds no restaurant", folder=folder)


def has_restaurant(folder: Path) -> bool:
    return (folder / DATABASE_NAME).exists()


def is_served(folder: Path) -> bool:
    if (free := files.lock(folder / SERVE_LOCK, wait_s=0)) is not None:
        os.close(free)
    return free is None


def connect(path: Path, mode: str) -> Tx:
    options, locking = f"mode={mode}", "NORMAL"
    if read_only.is_so(path):
        options, locking = read_only.open_options(path)
    connection = sqlite3.connect(
        f"{path.absolute().as_uri()}?{options}",
        uri=True,
        isolation_level=None,
        check_same_thread=False,  # lent to one thread at a time
    )
    connection.row_factory = sqlite3.Row
    connection.execute(f"PRAGMA locking_mode = {locking}")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = FULL")  # acknowledged means on disk
    connection.execute(f"PRAGMA journal_size_limit = {_LOG_KEPT_BYTES}")
    connection.execute(f"PRAGMA cache_size = -{_CACHE_KIB[mode]}")
    return Database(connection, execute_plugins=False)


@contextmanager
def translated(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _PASSING:
            raise TryAgain(
                "disk_trouble",
                "{why}; check the data folder's disk and permissions",
                why=str(error),
            ) from error
        if code in _DAMAGE:
            raise Damaged(path, str(error)) from error
        raise


def _size(tx: Tx) -> int:
    sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return int(tx.execute(sql).fetchone()[0])


class Db:
    def __init__(
        self, folder: Path, name: str = DATABASE_NAME, schema: Migrations = migrations
    ) -> None:
        self.folder = folder
        self.path = folder / name
        if not self.path.exists():
            raise no_restaurant(folder)
        self._file = self.path.stat()
        if not self._file.st_size:  # SQLite would delete its log
            raise Damaged(self.path, "it is empty")
        self.on_commit: list[Callable[[], None]] = []  # called in the thread that committed
        self._poller: Tx | None = None
        self._polling = threading.Lock()
        self._turns = turns.Turns(folder / WRITE_LOCK)
        self._shared = GroupCommit(partial(self._transaction, Priority.ORDINARY), self._translated)
        self._urgent = GroupCommit(
            partial(self._transaction, Priority.URGENT), self._translated, self._shared
        )
        self._backlog_since: float | None = None
        self._damage: str | None = None
        self._readers: LifoQueue[Tx] = LifoQueue()  # so that few have a warm cache
        self._opened_read_only = read_only.is_so(self.path)
        self._read_from = self.path
        with translated(self.path), ExitStack() as opened:
            self._writer = opened.enter_context(connect(self.path, "rw"))
            self._migrate(schema, opened)
            self._opened = opened.pop_all()

    @property
    def is_read_only(self) -> bool:
        return self._opened_read_only or read_only.is_so(self.path)

    @property
    def needs_new_process(self) -> bool:
        """The disk takes writes again, but a process's connections share how a file was opened."""
        return self._opened_read_only and not read_only.is_so(self.path)

    @property
    def is_replaced(self) -> bool:
        """By a restore. What is written to the old file would be lost."""
        try:
            return not os.path.samestat(self._file, self.path.stat())
        except FileNotFoundError:
            return True

    @property
    def inode(self) -> int:
        return self._file.st_ino

    def damage(self) -> str | None:
        """Why the file is suspect, unless another has taken its place."""
        known = self._file  # before the look, since another thread may note a later size
        try:
            now = self.path.stat()
        except FileNotFoundError:
            return None  # a restore is under way
        if not os.path.samestat(known, now):
            return None
        if now.st_size < known.st_size:  # nothing of ours ever shrinks it
            self._damage = "it was cut short"
        self._file = now
        return self._damage

    def forget_damage(self) -> None:
        self._damage = None

    def data_version(self) -> int:
        """Differs from the last answer if any process has committed since. It never waits."""
        with self._polling, self._translated():
            self._poller = self._poller or connect(self._read_from, "ro")
            return int(self._poller.execute("PRAGMA data_version").fetchone()[0])

    @contextmanager
    def read(self) -> Iterator[Tx]:
        """One consistent view. It never waits for the writer."""
        with self._translated():
            try:
                tx = self._readers.get_nowait()
            except Empty:
                tx = connect(self._read_from, "ro")
            try:
                with tx.atomic():
                    yield tx
            finally:
                if self._readers.qsize() < _IDLE_READERS:
                    self._readers.put(tx)
                else:
                    tx.close()

    @contextmanager
    def write(
        self,
        wait_s: float = WRITE_WAIT_S,
        *,
        dry_run: bool = False,
        urgent: bool = False,
        background: bool = False,
    ) -> Iterator[Tx]:
        """All or nothing, and on disk when the block ends. A dry run is always nothing.

        `urgent` goes before the other writers that wait, and `background` after them.
        """
        priority = Priority.URGENT if urgent else Priority.ORDINARY
        if background:
            priority = Priority.BACKGROUND
            self._wait_for_long_readers(wait_s)
        with self._transaction(priority, wait_s) as (tx, _):
            yield tx
            if dry_run:
                tx.rollback()

    def submit(
        self, work: Callable[[Tx], T], wait_s: float = WRITE_WAIT_S, *, urgent: bool = False
    ) -> Future[T]:
        """Like `write`, but it shares its sync with others. `work` must be safe to run again."""
        return (self._urgent if urgent else self._shared).submit(work, wait_s)

    def close(self) -> None:
        self._urgent.close()
        self._shared.close()
        while not self._readers.empty():
            self._readers.get().close()
        with self._polling:
            if self._poller:
                self._poller.close()
        # If another process is writing, it has the database open, so this close won't checkpoint.
        with suppress(TryAgain), self._turn(wait_s=0):
            self._writer.close()
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _migrate(self, schema: Migrations, opened: ExitStack) -> None:
        applied = {migration.name for migration in schema.applied(self._writer)}
        if not applied:
            raise Damaged(self.path, "it is empty or not Maitre's")
        with Database(memory=True) as blank:
            known = {migration.name for migration in schema.pending(blank)}
        if applied - known:
            raise too_new(self.path)
        if schema is migrations and len(applied) < FIRST_RELEASED:
            raise too_old(self.path)
        if known - applied and self._opened_read_only:
            self._read_from = opened.enter_context(self._migrated_copy(schema))
        elif known - applied:
            self._migrate_in_place(schema)

    def _migrate_in_place(self, schema: Migrations) -> None:
        """A commit that could not be checkpointed would leave the disk full, with no way back."""
        size, free = self._file.st_size, shutil.disk_usage(self.folder).free
        no_room = TryAgain(
            "no_room_to_upgrade",
            "upgrading {path} needs up to {needed:,.0f} MB free, and there are {free:,.0f}; "
            "it was left as it is, so make room and try again",
            path=self.path,
            needed=_ROOM_TO_MIGRATE * size / 1e6,
            free=free / 1e6,
        )
        with self.write(_MIGRATION_WAIT_S) as tx:
            try:
                schema.apply(tx)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode == sqlite3.SQLITE_FULL:
                    raise no_room from error
                raise
            unwritten = _size(tx) - size + _CACHE_KIB["rw"] * 1024
            if unwritten > shutil.disk_usage(self.folder).free:
                raise no_room

    @contextmanager
    def _migrated_copy(self, schema: Migrations) -> Iterator[Path]:
        with files.scratch(read_only.place_with_room(2 * _size(self._writer))) as scratch:
            (path := scratch / self.path.name).touch(0o600)
            with connect(path, "rw") as copy:
                self._writer.conn.backup(copy.conn)
                copy.execute("PRAGMA journal_mode = MEMORY")
                with copy.atomic():
                    schema.apply(copy)
            yield path

    def _turn(
        self, wait_s: float, priority: Priority = Priority.ORDINARY
    ) -> AbstractContextManager[Turn]:
        if self.is_read_only:
            raise read_only.refusal()
        return self._turns.take(wait_s, priority)

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            with translated(self.path):
                yield
        except Damaged as error:
            if error.path == self.path:
                self._damage = error.finding
            raise

    @contextmanager
    def _transaction(self, priority: Priority, wait_s: float) -> Iterator[tuple[Tx, Turn]]:
        with self._turn(wait_s, priority) as turn, self._translated():
            if self.is_replaced:
                raise TryAgain(
                    "database_replaced",
                    "{path} was restored or removed meanwhile; try again",
                    path=self.path,
                )
            pages = 0 if priority is Priority.URGENT else _CHECKPOINT_PAGES  # left to the next
            self._writer.execute(f"PRAGMA wal_autocheckpoint = {pages}")
            self._writer.execute("BEGIN IMMEDIATE")
            try:
                yield self._writer, turn
                commits = self._writer.conn.in_transaction  # a dry run has rolled back
                self._writer.commit()
            finally:
                self._writer.rollback()
        if commits:
            self._announce_commit()

    def _announce_commit(self) -> None:
        for listener in tuple(self.on_commit):
            try:
                listener()
            except Exception:  # the write is on disk, so it must not seem to have failed
                log.exception("a listener failed after a commit")

    def _wait_for_long_readers(self, wait_s: float) -> None:
        """No checkpoint gets past a reader. Bulk writes would pile up, to be copied at once."""
        while self._backlog(wait_s) > _BACKLOG_PAGES:
            self._backlog_since = self._backlog_since or time.monotonic()
            if time.monotonic() - self._backlog_since > _READER_WAIT_S:
                return
            time.sleep(0.1)
        self._backlog_since = None

    def _backlog(self, wait_s: float) -> int:
        """The pages of a swollen log that a checkpoint cannot copy yet."""
        wal = self.path.with_name(f"{self.path.name}-wal")
        with suppress(FileNotFoundError):
            if wal.stat().st_size > _LOG_KEPT_BYTES:
                with self._turn(wait_s, Priority.BACKGROUND), self._translated():
                    _, pages, copied = self._writer.execute("PRAGMA wal_checkpoint").fetchone()
                    return int(pages - copied)
        return 0
