"""What the owner has set up, held in memory, so that a request needs no lock and no query."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from edge.db import Db, Tx, restaurant

T = TypeVar("T")

# How long a request waits for another writer, such as an import, before it gets a 503.
REQUEST_WAIT_S = 5.0
SAVE_WAIT_S = 2.0  # for what can be saved later instead


class Snapshots:
    """Every feature's snapshot. They load in the order of adding, so add the urgent ones first."""

    def __init__(self, db: Db) -> None:
        self.db = db
        self.on_change: Callable[[], None] = lambda: None
        self.members: list[ConfigSnapshot[Any]] = []

    def refresh(self) -> None:
        if sum(snapshot.refresh() for snapshot in self.members):
            self.on_change()


class ConfigSnapshot(Generic[T]):
    """One feature's configuration. `current` is replaced whole, and never changed in place.

    It loads again whenever a commit has called `restaurant.setup_changed`.
    """

    def __init__(self, group: Snapshots, load: Callable[[Tx], T]) -> None:
        self._group, self._load, self._lock = group, load, threading.Lock()
        with group.db.read() as tx:
            self.version, self.current = restaurant.setup_version(tx), load(tx)
        group.members.append(self)

    def refresh(self) -> bool:
        with self._lock, self._group.db.read() as tx:
            if (version := restaurant.setup_version(tx)) == self.version:
                return False
            self.current = self._load(tx)
            self.version = version
        return True

    @contextmanager
    def change(self) -> Iterator[Tx]:
        """A write that the very next request sees, in every snapshot."""
        with self._group.db.write(REQUEST_WAIT_S, urgent=True) as tx:
            yield tx
        self._group.refresh()
