"""Joins what was suggested to what was sold, and publishes the `uplift` arm's policy."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from edge.db import Db, Tx, editions
from edge.experiments.model.arms import RankBy
from edge.experiments.service import Periods
from edge.impressions.sql import outcomes
from edge.impressions.sql.outcomes import Mark, Outcome
from edge.menu.model.menu import NO_MENU, Menu
from edge.menu.snapshot import MenuConfig
from edge.runtime.snapshots import ConfigSnapshot
from edge.sales.sql import sales
from edge.suggesting.learners import Learned
from edge.suggesting.model.counts import Counts
from edge.suggesting.model.uplift.layout import Layout
from edge.suggesting.model.uplift.policy import Uplift
from edge.suggesting.model.uplift.visits import Evidence, Visit, visit_of

WINDOW = 10_000  # cars or parties
# A fit reads the whole window, so it waits for this share to be new, or for this long.
_NEWS, _PATIENCE_S = 0.03, 600
_PREPARED = 40  # situations. The common ones are among the first to be met.
_UNREAD = Mark(0, 0)


class Log(NamedTuple):
    kind: sales.Kind
    last: Callable[[Tx], int]
    outcomes: Callable[[Tx, Mark, int], Iterator[Outcome]]


CARS = Log("order", outcomes.last_car, outcomes.of_cars)
TABLES = Log("session", outcomes.last_at_tables, outcomes.of_parties)


class UpliftLearner:
    def __init__(
        self,
        db: Db,
        config: ConfigSnapshot[MenuConfig],
        periods: ConfigSnapshot[Periods],
        log: Log,
        learned: Callable[[], Learned],
    ) -> None:
        self.learned = learned
        self._db, self._config, self._periods, self._log = db, config, periods, log
        self._policy = self._stopgap = Uplift.assumed(Layout(NO_MENU), Counts.empty(()))
        self._visits: dict[int, Visit] = {}
        self._layout, self._edition, self._mark = self._policy.layout, -1, _UNREAD
        self._news, self._fitted_at, self._baskets = 0, 0.0, 0

    def policy(self, menu: Menu, rank_by: RankBy) -> Uplift:
        """For any thread. Until the next fit, the last one is carried over to a changed menu."""
        by_margin, latest = rank_by is RankBy.MARGIN, self._policy
        for policy in (latest, self._stopgap):
            if _is_for(policy, menu, by_margin):
                return policy
        self._stopgap = policy = latest.moved(Layout(menu), self.learned().counts, by_margin)
        return policy

    def run(self) -> None:
        menu, counts = self._config.current.menu, self.learned().counts
        by_margin = self._periods.current.board.experiment.rank_by is RankBy.MARGIN
        is_current = _is_for(self._policy, menu, by_margin)
        layout = self._policy.layout if is_current else Layout(menu)
        with self._db.read() as tx:
            is_afresh = self._read(tx, layout)
        is_overdue = self._news and time.monotonic() - self._fitted_at > _PATIENCE_S
        has_news = self._news > _NEWS * len(self._visits)
        has_sales = abs(counts.baskets - self._baskets) > _NEWS * self._baskets
        if is_afresh or not is_current or is_overdue or has_news or has_sales:
            self._publish(self._fitted(layout, counts, by_margin))
            self._news, self._fitted_at, self._baskets = 0, time.monotonic(), counts.baskets

    def _read(self, tx: Tx, layout: Layout) -> bool:
        """True if it had to read everything again, as after an import or a new dish."""
        edition = editions.version(tx)
        mark = Mark(sales.last_serial(tx, self._log.kind), self._log.last(tx))
        is_alike = layout is self._layout or layout.is_like(self._layout)
        if is_afresh := edition != self._edition or not is_alike:
            self._visits, self._mark = {}, _UNREAD
        if mark != self._mark and mark.logged:
            for key, period, shown, sold in self._log.outcomes(tx, self._mark, WINDOW):
                if sold is None or layout.is_repriced(sold):
                    self._take(key, None)
                else:
                    self._take(key, visit_of(layout, shown, sold, period))
            for key in sorted(self._visits)[:-WINDOW] if len(self._visits) > WINDOW else ():
                del self._visits[key]
        self._layout, self._edition, self._mark = layout, edition, mark
        return is_afresh

    def _take(self, key: int, visit: Visit | None) -> None:
        self._news += self._visits.pop(key, None) != visit
        if visit:
            self._visits[key] = visit

    def _fitted(self, layout: Layout, counts: Counts, by_margin: bool) -> Uplift:
        if not (self._visits and len(layout)):
            return Uplift.assumed(layout, counts, by_margin)
        evidence = Evidence.of([self._visits[key] for key in sorted(self._visits)])
        return self._policy.moved(layout, counts, by_margin).refitted(evidence)

    def _publish(self, policy: Uplift) -> None:
        if len(policy.layout):
            policy.prepare(self._policy.situations_met[:_PREPARED])
        self._policy = self._stopgap = policy


def _is_for(policy: Uplift, menu: Menu, by_margin: bool) -> bool:
    return policy.layout.menu.version == menu.version and policy.displacement.by_margin == by_margin
