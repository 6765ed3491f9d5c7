"""The running periods' verdicts, kept so that a page need not work one out."""

import threading
import time
from typing import Any, NamedTuple

from edge.core.errors import NotFound
from edge.core.wording import PLAIN, Phrasebook
from edge.db import Db, Tx, editions
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import AnyPeriod, BoardExperiment, Experiment, MenuExperiment
from edge.experiments.model.sentences import Sentences
from edge.experiments.model.verdict import Trial
from edge.menu.sql import menus
from edge.reports import verdicts
from edge.reports.blocks import Blocks
from edge.reports.sql import outcomes
from edge.reports.verdicts import Facts, Verdict
from edge.sales.sql import sales

# A page may leave out the latest hundredth of a long period's records, for ten minutes.
LONG_PERIOD, _SHARE_LEFT_OUT, _LONGEST_LAG_S = 1_000, 0.01, 600
_NEVER_LONGER_S = 3600  # since a session also ages
_AHEAD = 0.8  # the background renews it at this share of each limit


class _State(NamedTuple):
    commits: int
    setup: tuple[object, ...]
    serial: int
    when: float


class _Kept(NamedTuple):
    facts: Facts
    state: _State

    @property
    def is_long(self) -> bool:
        return self.facts.trial.count >= LONG_PERIOD

    def holds(self, now: _State, lag: float) -> bool:
        """`lag` is the share of the limits that is allowed."""
        then, age_s = self.state, now.when - self.state.when
        if now.commits == then.commits and age_s < lag * _NEVER_LONGER_S:
            return True
        if not (self.is_long and now.setup == then.setup):
            return False
        is_few = now.serial - then.serial <= lag * _SHARE_LEFT_OUT * self.facts.trial.count
        longest_s = _NEVER_LONGER_S if now.serial == then.serial else _LONGEST_LAG_S
        return is_few and age_s < lag * longest_s


class _Surface:
    def __init__(self, db: Db, kind: type[Any]) -> None:
        self._db, self._kind, self._blocks = db, kind, Blocks()
        self._lock = threading.Lock()
        self._kept: _Kept | None = None
        self._is_long = False

    def facts(self, lag: float) -> Facts:
        if (kept := self._kept) and lag and self._holds(kept, lag):  # without waiting for the lock
            return kept.facts
        with self._lock:
            commits = self._db.data_version()
            with self._db.read() as tx:
                period = experiments_sql.current_period(tx, self._kind)
                state = _state(tx, period, commits)
                if not (lag and self._kept and self._kept.holds(state, lag)):
                    self._kept = None  # or two would be held at once
                    self._kept = _Kept(verdicts.facts_of(tx, period, self._blocks), state)
            self._is_long = self._kept.is_long
            return self._kept.facts

    def renew(self) -> None:
        if self._is_long:
            self.facts(_AHEAD)

    def trial(self, period: AnyPeriod) -> Sentences[Trial]:
        with self._lock, self._db.read() as tx:
            words = verdicts.trial_of(tx, period, self._blocks)
            self._is_long = words.trial.count >= LONG_PERIOD
            return words

    def _holds(self, kept: _Kept, lag: float) -> bool:
        commits = self._db.data_version()
        with self._db.read() as tx:
            period = experiments_sql.current_period(tx, self._kind)
            return kept.holds(_state(tx, period, commits), lag)


class Verdicts:
    def __init__(self, db: Db) -> None:
        self._db = db
        self._surfaces = {k.surface: _Surface(db, k) for k in (MenuExperiment, BoardExperiment)}

    def of_period(
        self,
        kind: type[Experiment],
        period: int | None = None,
        phrasebook: Phrasebook = PLAIN,
        may_lag: bool = False,
    ) -> Verdict[Experiment]:
        """By default, the running one."""
        if not period:
            return verdicts.told(self._surfaces[kind.surface].facts(may_lag), phrasebook)
        with self._db.read() as tx:
            if not isinstance((found := experiments_sql.period_by_id(tx, period)).experiment, kind):
                raise NotFound(
                    "other_surfaces_period",
                    "period {period} is the {surface}'s",
                    field="period",
                    period=period,
                    surface=found.experiment.surface,
                )
            return verdicts.told(verdicts.facts_of(tx, found), phrasebook)

    def trial(self, period: AnyPeriod) -> Sentences[Trial]:
        """Of a running period: enough to find a winner or harm."""
        return self._surfaces[period.experiment.surface].trial(period)

    def run(self) -> None:
        for surface in self._surfaces.values():
            surface.renew()


def _state(tx: Tx, period: AnyPeriod, commits: int) -> _State:
    """Its `setup` is what must show at once. A sold-out mark or a new price is no reason."""
    costs = period.experiment.needs_costs and menus.digest(tx)
    setup = period, costs, menus.current_rules(tx).owners_order, editions.version(tx)
    serial = sales.last_serial(tx, outcomes.kind_of(period))
    return _State(commits, setup, serial, time.monotonic())
