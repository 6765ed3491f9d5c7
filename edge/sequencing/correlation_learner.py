"""Follows the stored sessions, and publishes the `correlation` policy's sort key for each dish."""

import threading
from functools import partial

import numpy as np

from edge.db import Db
from edge.experiments.model.arms import Step
from edge.experiments.model.targets import Coefficient, Scope, Target
from edge.experiments.service import Periods
from edge.impressions.model import ABSENT, Positions, TodaysPositions
from edge.menu.model.lineage import places_in
from edge.menu.model.menu import NO_MENU, Listing, Menu
from edge.menu.snapshot import MenuConfig
from edge.runtime.snapshots import ConfigSnapshot
from edge.sales.sql import sales, sessions
from edge.sequencing.model.by_category import CategoryWindow, picks_of
from edge.sequencing.model.running_sums import Values
from edge.sequencing.model.window import WINDOW_SESSIONS, Correlations, settling

_MANY_SESSIONS = 50


class CorrelationLearner:
    def __init__(
        self, db: Db, config: ConfigSnapshot[MenuConfig], periods: ConfigSnapshot[Periods]
    ) -> None:
        self.sort_keys: dict[Listing, float] = {}
        self._last_keys = NO_MENU, self.sort_keys, np.zeros(0)
        self._db, self._config, self._periods = db, config, periods
        self._lock = threading.RLock()
        self._published: tuple[Step, Scope] | None = None
        self._start_over(NO_MENU)

    def run(self) -> None:
        with self._lock:
            config = self._config.current
            if (config.menu.listings, config.is_moving_ids) != self._learning_for:
                self._start_over(config.menu, config.is_moving_ids)
            self._take_new_sessions()
            periods = self._periods.current
            wanted = periods.step, periods.menu.experiment.scope
            if self._menu.listings and self._published != wanted:
                keys = self._window.sort_keys(*wanted).tolist()
                self.sort_keys = dict(zip(self._menu.listings, keys, strict=True))
                self._published = wanted

    def keys_for(self, menu: Menu) -> Values:
        """Never blocks."""
        learned, (for_menu, of_learned, keys) = self.sort_keys, self._last_keys
        if menu is not for_menu or learned is not of_learned:
            keys = np.array([learned.get(dish, 0.0) for dish in menu.listings])
            self._last_keys = menu, learned, keys
        return keys

    def correlations(
        self, target: Target, coefficient: Coefficient, scope: Scope
    ) -> tuple[tuple[Listing, ...], Correlations]:
        with self._lock:
            self.run()
            window = self._window if scope is Scope.CATEGORY else self._window.sessions
            return self._menu.listings, window.correlations(target, coefficient)

    def settling(
        self, category: str, target: Target, scope: Scope
    ) -> tuple[list[str], list[dict[Coefficient, Correlations]]]:
        """One category's items, and their coefficients at several points through the window."""
        with self._lock:
            self.run()
            ids = [listed.id for listed in self._menu.categories]
            if category not in ids:  # it was removed a moment ago
                return [], []
            span = self._menu.spans[number := ids.index(category)]
            items = [dish.item for dish in self._menu.listings[span]]
            if scope is Scope.CATEGORY:
                (sample,) = self._window.samples(target, number)
                positions, values = sample.positions, sample.values
            else:
                positions, values = self._window.sessions.excerpt(target, span)
        return items, settling(positions, values)

    def _start_over(self, menu: Menu, is_moving_ids: bool = False) -> None:
        self._menu, self._learning_for = menu, (menu.listings, is_moving_ids)
        self._window = CategoryWindow(menu)
        self._todays_positions = TodaysPositions(partial(places_in, menu))
        self._serial = 0
        self._published = None

    def _take_new_sessions(self) -> None:
        with self._db.read() as tx:
            if (newest := sales.last_serial(tx, "session")) == self._serial:
                return
            if newest - self._serial > _MANY_SESSIONS:
                self._window.sessions.drop_sums()
            for served in sessions.to_correlate(tx, self._serial, WINDOW_SESSIONS):
                if served.outcome is None:
                    self._window.discard(served.key)
                else:
                    lines = sales.lines(tx, "session", served.serial)
                    picks = picks_of(lines, self._menu, served.sequence.menu)
                    self._window.put(served.key, self._positions(served), served.outcome, picks)
            self._serial, self._published = newest, None

    def _positions(self, served: sessions.Served) -> Positions:
        """The positions first served, for today's dishes."""
        menu, then = served.sequence.menu, served.sequence.first_positions()
        then[list(served.sequence.held)] = ABSENT
        if hidden := set(served.hidden):
            then[[dish.item in hidden for dish in menu.listings]] = ABSENT
        return self._todays_positions.of(then, menu)
