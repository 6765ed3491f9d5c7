"""Stops an arm as soon as it is shown to do harm."""

import logging
import time

from edge.appliance import verdicts
from edge.appliance.setup import LiveSetup
from edge.experiments.arms import AnyPeriod
from edge.experiments.verdict import Finding
from edge.store import periods, sales
from edge.store.database import Store
from edge.store.sales import Kind

# A look reads the whole period. Waiting for it to grow by a share keeps the cost a record flat.
_GROWTH_BETWEEN_LOOKS = 0.01
_LONGEST_WAIT_S = 600

log = logging.getLogger(__name__)


class Referee:
    def __init__(self, store: Store, setup: LiveSetup) -> None:
        self._store, self._setup = store, setup
        self._looks: dict[int, tuple[int, int, float]] = {}  # by period: serial, rows, when
        self._to_stop: dict[tuple[int, str], str] = {}  # kept until the disk takes them

    def catch_up(self) -> None:
        setup = self._setup.current
        self._watch(setup.menu_period, "session")
        self._watch(setup.board_period, "order")
        for (period, arm), reason in self._to_stop.copy().items():
            with self._setup.change() as db:
                periods.stop(db, period, arm, reason)
            del self._to_stop[period, arm]
            log.warning("Stopped the %s arm for doing harm: %s", arm, reason)

    def _watch(self, period: AnyPeriod, kind: Kind) -> None:
        arms = period.experiment.arms
        if not arms.control or not arms.in_use().keys() - {arms.control, *period.stops}:
            return
        seen, rows, when = self._looks.get(period.id, (0, 0, 0.0))
        waited = time.monotonic() - when > _LONGEST_WAIT_S
        with self._store.read() as db:
            serial = sales.last_serial(db, kind)
            if serial - seen <= (0 if waited else rows * _GROWTH_BETWEEN_LOOKS):
                return
            words = verdicts.trial_of(db, period)
        for found in words.trial.judgements:
            if found.finding is Finding.HARMFUL and found.arm not in period.stops:
                self._to_stop[period.id, found.arm] = words.harm(found)
        self._looks[period.id] = serial, len(words.trial.ledger), time.monotonic()
