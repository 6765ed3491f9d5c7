"""What cars were shown waits in memory, so that a suggestion never costs a disk write."""

import threading
import time
from datetime import datetime

from sqlite_utils import Database

from edge.appliance.setup import SAVE_WAIT_S
from edge.restaurant.offers import Offer
from edge.store import cars
from edge.store.database import Store

SAVE_EVERY_S = 30
_MANY = 1_000
_MOST_WAITING = 5_000  # beyond this, while the disk fails, cars go unlogged in every arm alike


class OfferLog:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._waiting: dict[Offer, datetime] = {}
        self._saved_at = time.monotonic()

    def note(self, offer: Offer, seen_at: datetime) -> None:
        with self._lock:
            if len(self._waiting) < _MOST_WAITING:
                self._waiting.setdefault(offer, seen_at)

    def save_if_due(self) -> None:
        if len(self._waiting) >= _MANY or time.monotonic() - self._saved_at >= SAVE_EVERY_S:
            self.save()

    def save(self) -> None:
        if self._waiting:
            with self._store.write(SAVE_WAIT_S) as db:
                written = self.write(db)
            self.forget(written)
        self._saved_at = time.monotonic()

    def write(self, db: Database) -> list[Offer]:
        """Within another write. Pass the result to `forget` once that has been committed."""
        with self._lock:
            waiting = self._waiting.copy()
        for offer, seen_at in waiting.items():
            cars.save(db, offer, seen_at)
        return list(waiting)

    def forget(self, written: list[Offer]) -> None:
        with self._lock:
            for offer in written:
                self._waiting.pop(offer, None)
