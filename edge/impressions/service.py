"""What was suggested waits in memory, so that a suggestion never costs a disk write."""

import threading
from datetime import datetime

from edge.db import Db, Tx
from edge.impressions.model import AnyImpression
from edge.impressions.sql import exposures
from edge.runtime.snapshots import SAVE_WAIT_S

_MANY = 1_000
_MOST_WAITING = 5_000  # beyond this, while the disk fails, cars go unlogged in every arm alike


class ImpressionLog:
    def __init__(self, db: Db) -> None:
        self._db = db
        self._lock = threading.Lock()
        self._waiting: dict[AnyImpression, datetime] = {}

    def note(self, impression: AnyImpression, seen_at: datetime) -> None:
        with self._lock:
            if len(self._waiting) < _MOST_WAITING:
                self._waiting.setdefault(impression, seen_at)

    def save_if_many(self) -> None:
        if len(self._waiting) >= _MANY:
            self.save()

    def save(self) -> None:
        if self._waiting:
            with self._db.write(SAVE_WAIT_S) as tx:
                written = self.write(tx)
            self.forget(written)

    def write(self, tx: Tx) -> list[AnyImpression]:
        """Within another write. Pass the result to `forget` once that has been committed."""
        with self._lock:
            waiting = self._waiting.copy()
        for impression, seen_at in waiting.items():
            exposures.save(tx, impression, seen_at)
        return list(waiting)

    def forget(self, written: list[AnyImpression]) -> None:
        with self._lock:
            for impression in written:
                self._waiting.pop(impression, None)
