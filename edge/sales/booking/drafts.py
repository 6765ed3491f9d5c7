"""A long change to the sales: short batches that give way to the service, shown all at once.

One draft is open at a time. Whatever a draft leaves behind, even if it is killed, is cleared away
by the next one or by the serving appliance.
"""

import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from itertools import chain, groupby, islice
from typing import TypeVar

from edge.core.errors import MaitreError, TryAgain
from edge.db import Db, Tx, editions, files, item_ids
from edge.db.database import connect, translated
from edge.runtime import jobs

T = TypeVar("T")

LOCK = "import.lock"
BATCH_S = 0.05  # how long a ticket may have to wait, apart from the commit
_LOCK_WAIT_S = 30
_TRIES = 3
_JOBS_CACHE_KIB = 20_000
_STEPS_A_ROUND = 20
_CLEARED_AT_ONCE, _CLEARED_A_ROUND = 500, 50_000


class Draft:
    def __init__(self, db: Db, ahead: Tx) -> None:
        self._db, self._ahead = db, ahead

    @contextmanager
    def read(self) -> Iterator[Tx]:
        """The sales as they will be. It holds no writer up."""
        with translated(self._db.path), self._ahead.atomic():
            yield self._ahead

    @contextmanager
    def batch(self) -> Iterator[Tx]:
        with self._db.write(background=True) as tx, editions.drafting(tx):
            yield tx

    def each(self, items: Iterable[T], work: Callable[[Tx, T], object]) -> None:
        in_batches(self.batch, items, work)


def in_batches(
    batch: Callable[[], AbstractContextManager[Tx]],
    items: Iterable[T],
    work: Callable[[Tx, T], object],
) -> None:
    rest = iter(items)
    for first in rest:
        with batch() as tx:
            deadline = time.monotonic() + BATCH_S
            for item in chain([first], rest):
                work(tx, item)
                if time.monotonic() > deadline:
                    break


def run(db: Db, change: Callable[[Draft], T], dry_run: bool = False) -> T:
    """`change` must end with a batch that calls `editions.publish`. It may be run again."""
    if dry_run:
        with _stand_in(db) as copy:
            return run(copy, change)
    with excluded(db):
        for _ in range(_TRIES):
            with suppress(editions.Outdated), _opened(db) as draft:
                return change(draft)
    raise TryAgain(
        "orders_kept_changing",
        "devices kept changing the same orders meanwhile, so nothing was changed; try again",
    )


@contextmanager
def excluded(db: Db) -> Iterator[None]:
    """No other import books anything meanwhile."""
    busy = TryAgain("import_running", "another import is running; try again when it has finished")
    with files.holding(db.folder / LOCK, _LOCK_WAIT_S, busy):
        item_ids.finish(db)  # or a stored order would differ from the file's
        yield


def clear_up(db: Db) -> None:
    """A little at a time, after a draft or a change of items' ids whose process is gone."""
    item_ids.finish(db, _STEPS_A_ROUND)
    with db.read() as tx:
        is_open = editions.is_open(tx)
    if is_open and (lock := files.lock(db.folder / LOCK, 0)) is not None:
        try:
            _clear_some(db)
        finally:
            os.close(lock)


@contextmanager
def _stand_in(db: Db) -> Iterator[Db]:
    """A copy to try a change on, since a dry run must not hold the service up either."""
    with files.scratch(db.folder) as scratch:
        with db.read() as tx, closing(sqlite3.connect(scratch / db.path.name)) as copy:
            tx.conn.backup(copy)
        with Db(scratch) as opened:
            yield opened


@contextmanager
def _opened(db: Db) -> Iterator[Draft]:
    _clear_all(db)
    with db.write(background=True) as tx:
        editions.set_open(tx, True)
        if jobs.is_running():  # long random ids touch all of an index, and its process will end
            tx.execute(f"PRAGMA cache_size = -{_JOBS_CACHE_KIB}")
    try:
        with closing(connect(db.path, "ro")) as ahead:
            editions.look_ahead(ahead)
            yield Draft(db, ahead)
    finally:
        with suppress(MaitreError):  # what is left is out of sight, and is cleared later
            _clear_all(db)


def _clear_all(db: Db) -> None:
    while _clear_some(db):
        pass


def _clear_some(db: Db) -> bool:
    """False once nothing is left."""
    with db.read() as tx:
        if not editions.is_open(tx):
            return False
        leftovers = editions.leftovers(tx, _CLEARED_A_ROUND)
    for table, rows in groupby(leftovers, key=lambda leftover: leftover[0]):
        while part := [row for _, row in islice(rows, _CLEARED_AT_ONCE)]:
            with db.write(background=True) as tx:
                editions.clear(tx, table, part)
    if not leftovers:
        with db.write(background=True) as tx:
            editions.set_open(tx, False)
    return bool(leftovers)
