"""What was suggested waits in memory, so that a suggestion never costs a disk write."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from edge.db import Db, Tx
from edge.impressions.model import AnyImpression
from edge.impressions.sql import exposures
from edge.runtime.snapshots import SAVE_WAIT_S

_MANY = 1_000
_MOST_WAITING = 5_000  # beyond this, while the disk fails, cars go unlogged in every arm alike


@dataclass(slots=True)
class _Entry:
    seen_at: datetime
    affinities: bytes | None
    work_out: Callable[[], bytes | None] | None

    def complete(self) -> None:
        """Two threads may do it at once, since both get the same."""
        if work_out := self.work_out:
            self.affinities, self.work_out = work_out(), None


class ImpressionLog:
    def __init__(self, db: Db) -> None:
        self._db = db
        self._lock = threading.Lock()
        self._waiting: dict[AnyImpression, _Entry] = {}

    def note(
        self,
        impression: AnyImpression,
        seen_at: datetime,
        affinities: Callable[[], bytes | None] | None = None,
    ) -> None:
        """`affinities` works out the impression's own in the background, before it is saved."""
        entry = _Entry(seen_at, impression.affinities, affinities)
        with self._lock:
            if len(self._waiting) < _MOST_WAITING:
                self._waiting.setdefault(impression, entry)

    def complete(self) -> None:
        """Soon, since the work still to do keeps old counts and an old memory alive."""
        for entry in self._copy().values():
            entry.complete()

    def save_if_many(self) -> None:
        if len(self._waiting) >= _MANY:
            self.save()

    def save(self) -> None:
        if self._waiting:
            self.complete()
            with self._db.write(SAVE_WAIT_S) as tx:
                written = self.write(tx)
            self.forget(written)

    def write(self, tx: Tx) -> list[AnyImpression]:
        """Within another write. Pass the result to `forget` once that has been committed."""
        for impression, entry in (waiting := self._copy()).items():
            entry.complete()
            exposures.save(tx, impression._replace(affinities=entry.affinities), entry.seen_at)
        return list(waiting)

    def forget(self, written: list[AnyImpression]) -> None:
        with self._lock:
            for impression in written:
                self._waiting.pop(impression, None)

    def _copy(self) -> dict[AnyImpression, _Entry]:
        with self._lock:
            return self._waiting.copy()
