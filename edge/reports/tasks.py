"""Stops an arm as soon as it is shown to do harm, and starts it again if that evidence goes."""

import logging
import time
from typing import NamedTuple

from edge.db import Db, changes, editions
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import AnyPeriod, Stop
from edge.experiments.model.judgement import Finding
from edge.experiments.service import Periods
from edge.reports.latest import Verdicts
from edge.reports.sql import outcomes
from edge.runtime.snapshots import ConfigSnapshot
from edge.sales.sql import sales

# A look reads thousands of records, so it waits for the period to grow by a share.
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
    def __init__(self, db: Db, periods: ConfigSnapshot[Periods], verdicts: Verdicts) -> None:
        self._db, self._periods, self._verdicts = db, periods, verdicts
        self._looks: dict[int, _Look] = {}  # by period
        # By period and arm, until the disk takes them: any stop, and the entry for Changes.
        self._rulings: dict[tuple[int, str], tuple[Stop | None, str]] = {}

    def run(self) -> None:
        periods = self._periods.current
        self._watch(periods.menu)
        self._watch(periods.board)
        for (period, arm), (stop, entry) in self._rulings.copy().items():
            with self._periods.change() as tx:
                changes.log(tx, periods.clock.now(), _WHO, entry)
                if stop:
                    experiments_sql.stop(tx, period, arm, stop)
                else:
                    experiments_sql.resume(tx, period, arm)
            del self._rulings[period, arm]
            log.warning("%s", entry)

    def _watch(self, period: AnyPeriod) -> None:
        if not period.experiment.arms.is_comparing:
            return
        kind = outcomes.kind_of(period)
        with self._db.read() as tx:
            serial = sales.last_serial(tx, kind)
            version = editions.version(tx) if kind == "order" else 0
            if not self._looks.get(period.id, _Look()).is_outdated(serial, version):
                return
            # A stop that a restore brought into a new period has its evidence elsewhere.
            stopped_here = {arm for arm in period.stops if outcomes.has_served(tx, period, arm)}
        words = self._verdicts.trial(period)
        for found in words.trial.judgements:
            if found.finding is Finding.HARMFUL and found.arm not in period.stops:
                measure, _ = words.harmed(found)
                stop = Stop(self._periods.current.clock.now(), words.harm(found), measure)
                self._rulings[period.id, found.arm] = stop, words.stop_entry(found)
            elif found.arm in stopped_here and not words.trial.hints_at_harm(found):
                self._rulings[period.id, found.arm] = None, words.resume_entry(found)
        self._looks[period.id] = _Look(serial, version, words.trial.count, time.monotonic())
