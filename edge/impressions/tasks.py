"""Keeps the logs of what was shown within their bounds, a short write at a time."""

from edge.db.database import Db
from edge.impressions.sql import pruning
from edge.impressions.sql.pruning import STEP

LOGGED_BETWEEN_LOOKS = 2_000  # looking for what was never closed reads a whole index
_WRITE_WAIT_S = 5


class Pruner:
    def __init__(self, store: Db) -> None:
        self._store, self._looked_at = store, 0
        self._sequences: list[int] = []
        self._cars: list[int] = []
        self._last_period = 0

    def catch_up(self) -> None:
        self._prune_logs()
        self._prune_periods()

    def _prune_periods(self) -> None:
        with self._store.read() as db:
            last = pruning.last_period(db)
            has_surplus = last != self._last_period and pruning.surplus_periods(db)
        if has_surplus:
            with self._store.write(_WRITE_WAIT_S, background=True) as db:
                pruning.forget_periods(db)
        else:
            self._last_period = last

    def _prune_logs(self) -> None:
        with self._store.read() as db:
            has_sessions, has_offers = pruning.has_old_sessions(db), pruning.has_old_offers(db)
            is_busy = bool(self._sequences or self._cars)
            if (
                not is_busy
                and (logged := sum(pruning.logged(db))) - self._looked_at >= LOGGED_BETWEEN_LOOKS
            ):
                self._sequences, self._cars = (
                    pruning.surplus_sequences(db),
                    pruning.surplus_cars(db),
                )
                self._looked_at = logged
        if has_sessions or has_offers or self._sequences or self._cars:
            with self._store.write(_WRITE_WAIT_S, background=True) as db:
                if has_sessions:
                    pruning.thin_old_sessions(db)
                if has_offers:
                    pruning.drop_old_offers(db)
                pruning.forget_sequences(db, self._sequences[:STEP])
                pruning.forget_cars(db, self._cars[:STEP])
            del self._sequences[:STEP], self._cars[:STEP]
