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

from sqlite_utils import Database

from edge.core.errors import MaitreError, TryAgain
from edge.db import editions, files, item_ids
from edge.db.database import Db, connect, translated

T = TypeVar("T")

LOCK = "import.lock"
BATCH_S = 0.05  # how long a ticket may have to wait, apart from the commit
_LOCK_WAIT_S = 30
_TRIES = 3
_STEPS_A_ROUND = 20
_CLEARED_AT_ONCE, _CLEARED_A_ROUND = 500, 50_000
_ANOTHER = "another import is running; try again when it has finished"
_OUTDATED = "devices kept changing the same orders meanwhile, so nothing was changed; try again"


class Draft:
    def __init__(self, store: Db, ahead: Database) -> None:
        self._store, self._ahead = store, ahead

    @contextmanager
    def read(self) -> Iterator[Database]:
        """The sales as they will be. It holds no writer up."""
        with translated(self._store.path), self._ahead.atomic():
            yield self._ahead

    @contextmanager
    def batch(self) -> Iterator[Database]:
        with self._store.write(background=True) as db, editions.drafting(db):
            yield db

    def each(self, items: Iterable[T], work: Callable[[Database, T], object]) -> None:
        in_batches(self.batch, items, work)


def in_batches(
    batch: Callable[[], AbstractContextManager[Database]],
    items: Iterable[T],
    work: Callable[[Database, T], object],
) -> None:
    rest = iter(items)
    for first in rest:
        with batch() as db:
            deadline = time.monotonic() + BATCH_S
            for item in chain([first], rest):
                work(db, item)
                if time.monotonic() > deadline:
                    break


def run(store: Db, change: Callable[[Draft], T], dry_run: bool = False) -> T:
    """`change` must end with a batch that calls `editions.publish`. It may be run again."""
    if dry_run:
        with _stand_in(store) as copy:
            return run(copy, change)
    with files.holding(store.folder / LOCK, _LOCK_WAIT_S, TryAgain(_ANOTHER)):
        item_ids.finish(store)  # or a stored order would differ from the file's
        for _ in range(_TRIES):
            with suppress(editions.Outdated), _opened(store) as draft:
                return change(draft)
    raise TryAgain(_OUTDATED)


def clear_up(store: Db) -> None:
    """A little at a time, after a draft or a change of items' ids whose process is gone."""
    item_ids.finish(store, _STEPS_A_ROUND)
    with store.read() as db:
        is_open = editions.is_open(db)
    if is_open and (lock := files.lock(store.folder / LOCK, 0)) is not None:
        try:
            _clear_some(store)
        finally:
            os.close(lock)


@contextmanager
def _stand_in(store: Db) -> Iterator[Db]:
    """A copy to try a change on, since a dry run must not hold the service up either."""
    with files.scratch(store.folder) as scratch:
        with store.read() as db, closing(sqlite3.connect(scratch / store.path.name)) as copy:
            db.conn.backup(copy)
        with Db(scratch) as opened:
            yield opened


@contextmanager
def _opened(store: Db) -> Iterator[Draft]:
    _clear_all(store)
    with store.write(background=True) as db:
        editions.set_open(db, True)
    try:
        with closing(connect(store.path, "ro")) as ahead:
            editions.look_ahead(ahead)
            yield Draft(store, ahead)
    finally:
        with suppress(MaitreError):  # what is left is out of sight, and is cleared later
            _clear_all(store)


def _clear_all(store: Db) -> None:
    while _clear_some(store):
        pass


def _clear_some(store: Db) -> bool:
    """False once nothing is left."""
    with store.read() as db:
        if not editions.is_open(db):
            return False
        leftovers = editions.leftovers(db, _CLEARED_A_ROUND)
    for table, rows in groupby(leftovers, key=lambda leftover: leftover[0]):
        while some := [row for _, row in islice(rows, _CLEARED_AT_ONCE)]:
            with store.write(background=True) as db:
                editions.clear(db, table, some)
    if not leftovers:
        with store.write(background=True) as db:
            editions.set_open(db, False)
    return bool(leftovers)
