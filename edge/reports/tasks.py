"""Stops an arm as soon as it is shown to do harm, and starts it again if that evidence goes."""

import logging
import time
from typing import NamedTuple

from edge.db import Db, changes, editions
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import AnyPeriod, Stop
from edge.experiments.model.judgement import Finding
from edge.experiments.service import Periods
from edge.reports import verdicts
from edge.reports.sql import outcomes
from edge.runtime.snapshots import ConfigSnapshot
from edge.sales.sql import sales
from edge.sales.sql.sales import Kind

# A look reads the whole period. Waiting for it to grow by a share keeps the cost a record flat.
_GROWTH_BETWEEN_LOOKS = 0.01
_LONGEST_WAIT_S = 600
_ROWS_A_SECOND = 1_000  # after an import or an undo, a larger period waits longer
_WHO = "Maitre"

log = logging.getLogger(__name__)


class _Look(NamedTuple):
    serial: int = 0
    version: int = 0  # an import's orders take their serials before they appear
    rows: int = 0
    when: float = 0

    def is_outdated(self, serial: int, version: int) -> bool:
        age = time.monotonic() - self.when
        if age > _LONGEST_WAIT_S:
            return (serial, version) != (self.serial, self.version)
        has_grown = serial - self.serial > self.rows * _GROWTH_BETWEEN_LOOKS
        return has_grown or (version != self.version and age > self.rows / _ROWS_A_SECOND)


class GuardrailMonitor:
    def __init__(self, db: Db, periods: ConfigSnapshot[Periods]) -> None:
        self._db, self._periods = db, periods
        self._looks: dict[int, _Look] = {}  # by period
        # By period and arm, until the disk takes them: any stop, and the entry for Changes.
        self._rulings: dict[tuple[int, str], tuple[Stop | None, str]] = {}

    def run(self) -> None:
        periods = self._periods.current
        self._watch(periods.menu, "session")
        self._watch(periods.board, "order")
        for (period, arm), (stop, entry) in self._rulings.copy().items():
            with self._periods.change() as tx:
                changes.log(tx, periods.clock.now(), _WHO, entry)
                if stop:
                    experiments_sql.stop(tx, period, arm, stop)
                else:
                    experiments_sql.resume(tx, period, arm)
            del self._rulings[period, arm]
            log.warning("%s", entry)

    def _watch(self, period: AnyPeriod, kind: Kind) -> None:
        arms = period.experiment.arms
        if not arms.control or len(arms.in_use()) == 1:
            return
        with self._db.read() as tx:
            serial = sales.last_serial(tx, kind)
            version = editions.version(tx) if kind == "order" else 0
            if not self._looks.get(period.id, _Look()).is_outdated(serial, version):
                return
            words = verdicts.trial_of(tx, period)
            # A stop that a restore brought into a new period has its evidence elsewhere.
            stopped_here = {arm for arm in period.stops if outcomes.has_served(tx, period, arm)}
        for found in words.trial.judgements:
            if found.finding is Finding.HARMFUL and found.arm not in period.stops:
                measure, _ = words.harmed(found)
                stop = Stop(self._periods.current.clock.now(), words.harm(found), measure)
                self._rulings[period.id, found.arm] = stop, words.stop_entry(found)
            elif found.arm in stopped_here and not words.trial.hints_at_harm(found):
                self._rulings[period.id, found.arm] = None, words.resume_entry(found)
        self._looks[period.id] = _Look(serial, version, len(words.trial.outcomes), time.monotonic())
