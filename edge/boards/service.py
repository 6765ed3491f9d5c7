"""Answers a board's polls, and moves it on to the learned order between dayparts.

Nothing here is logged as shown, so a board's order enters no verdict.
"""

import hashlib
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple, Self

from edge.boards import sql
from edge.boards.model.learned import LearnedOrder
from edge.boards.model.setup import BoardSetup, DishOrder
from edge.boards.model.view import Showing
from edge.db import Tx
from edge.experiments.model.arms import MenuArm
from edge.experiments.service import Periods
from edge.menu.snapshot import MenuConfig
from edge.runtime.snapshots import ConfigSnapshot, Snapshots
from edge.sequencing.model.choice.policy import RankingPlan


class Stored(NamedTuple):
    setup: BoardSetup
    learned: LearnedOrder | None

    @classmethod
    def load(cls, tx: Tx) -> Self:
        return cls(sql.setup(tx), sql.learned_order(tx))


class Boards:
    def __init__(
        self,
        group: Snapshots,
        config: ConfigSnapshot[MenuConfig],
        periods: ConfigSnapshot[Periods],
        plan: Callable[[], RankingPlan | None],
    ) -> None:
        self._stored = ConfigSnapshot(group, Stored.load)
        self._config, self._periods, self._plan = config, periods, plan
        self._rules: tuple[object, str] = None, ""

    @property
    def setup(self) -> BoardSetup:
        return self._stored.current.setup

    def showing(self, screen: int, now: datetime, setup: BoardSetup | None = None) -> Showing:
        """Never blocks. `setup` is for a preview."""
        config, stored = self._config.current, self._stored.current
        setup = setup or stored.setup
        is_learned = setup.order is DishOrder.LEARNED and not config.stored_rules.owners_order
        learned = stored.learned if is_learned else None
        return Showing(setup, learned, config.cache, config.availability(now), screen, now)

    def tag(self, showing: Showing) -> str:
        """Changes whenever the view may. The day is in it, so that the outlook never runs out."""
        cache, learned = showing.cache, showing.learned
        if self._rules[0] is not cache:  # too slow to write out for each poll
            self._rules = cache, _digest(cache.menu.digest, cache.rules, cache.settings)
        own = showing.screen, showing.setup.digest, learned and learned.fixed_at
        day = cache.settings.business_day(showing.now)
        return _digest(*own, self._rules[1], showing.availability.digest, day)

    def follow_dayparts(self) -> None:
        """The order is stored before it is shown, so a restart moves no dish."""
        config, (setup, learned) = self._config.current, self._stored.current
        now = config.clock.now()
        if setup.order is DishOrder.OWNER or (learned and learned.holds(now, config.settings)):
            return
        if plan := self._plan():
            did_harm = MenuArm.CHOICE in self._periods.current.menu.stops
            ranking = plan.menu.owners_ranking if did_harm else plan.ranking
            with self._stored.change() as tx:
                sql.put_learned_order(tx, LearnedOrder.of(plan.menu, ranking, now))


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:24]
