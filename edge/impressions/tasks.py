"""Keeps the logs of what was shown within their bounds, a short write at a time."""

from edge.db import Db
from edge.impressions.sql import pruning
from edge.impressions.sql.pruning import STEP

LOGGED_BETWEEN_LOOKS = 2_000  # looking for what was never closed reads a whole index
_WRITE_WAIT_S = 5
_AGEING = (
    (pruning.has_old_sessions, pruning.thin_old_sessions),
    (pruning.has_old_impressions, pruning.drop_old_impressions),
    (pruning.has_old_table_impressions, pruning.drop_old_table_impressions),
)


class Pruner:
    def __init__(self, db: Db) -> None:
        self._db, self._looked_at = db, 0
        self._sequences: list[int] = []
        self._exposures: list[int] = []
        self._last_period = 0

    def run(self) -> None:
        self._prune_logs()
        self._prune_periods()

    def _prune_periods(self) -> None:
        with self._db.read() as tx:
            last = pruning.last_period(tx)
            has_surplus = last != self._last_period and pruning.surplus_periods(tx)
        if has_surplus:
            with self._db.write(_WRITE_WAIT_S, background=True) as tx:
                pruning.forget_periods(tx)
        else:
            self._last_period = last

    def _prune_logs(self) -> None:
        with self._db.read() as tx:
            steps = [step for is_due, step in _AGEING if is_due(tx)]
            is_busy, logged = self._sequences or self._exposures, pruning.logged(tx)
            if not is_busy and logged - self._looked_at >= LOGGED_BETWEEN_LOOKS:
                self._sequences = pruning.surplus_sequences(tx)
                self._exposures = pruning.surplus_exposures(tx)
                self._looked_at = logged
        if steps or self._sequences or self._exposures:
            with self._db.write(_WRITE_WAIT_S, background=True) as tx:
                for step in steps:
                    step(tx)
                pruning.forget_sequences(tx, self._sequences[:STEP])
                pruning.forget_exposures(tx, self._exposures[:STEP])
            del self._sequences[:STEP], self._exposures[:STEP]
