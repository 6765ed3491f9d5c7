"""What managers and staff ask of a running appliance, through the API and the console alike."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar

from edge.core.errors import BadInput, NotFound
from edge.db import Tx, changes, restaurant
from edge.db.database import Db
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import BoardExperiment, Experiment, MenuExperiment, Period
from edge.experiments.model.sentences import described
from edge.menu.service import Editor
from edge.reports import verdicts
from edge.runtime.snapshots import REQUEST_WAIT_S, LiveSetup
from edge.sales.sql import refused
from edge.weather import sql as weather_sql
from edge.weather.model import Reading

T = TypeVar("T")


class Managing:
    def __init__(self, db: Db, setup: LiveSetup, relearn: Callable[[], None]) -> None:
        self._db, self._setup, self._clock = db, setup, setup.current.clock
        self._relearn = relearn

    def edit(self, who: str, change: Callable[[Editor], T]) -> T:
        with self._setup.change() as tx:
            return change(Editor(tx, who, self._clock.now()))

    def set_weather(self, reading: Reading, valid_for: timedelta) -> None:
        moment = self._clock.now()
        with self._setup.change() as tx:
            weather_sql.set_current(tx, weather_sql.Current(reading, moment, moment + valid_for))

    def run_experiment(self, who: str, experiment: Experiment) -> Experiment:
        """Replace the settings, and return those that are then in force."""
        return self.edit_experiment(who, type(experiment), lambda _: experiment).experiment

    def edit_experiment(
        self,
        who: str,
        kind: type[Experiment],
        edit: Callable[[Period[Experiment]], Experiment | None],
    ) -> Period[Experiment]:
        """`edit` gets the running period, inside the write. Returns the one that runs after it."""
        with self._setup.change() as tx:
            if experiment := edit(experiments_sql.current_period(tx, kind)):
                self._start(tx, who, experiment.settled())
            period = experiments_sql.current_period(tx, kind)
        self._relearn()
        return period

    def _start(self, tx: Tx, who: str, experiment: Experiment) -> None:
        if experiment.needs_costs and not self._setup.current.menu.has_margins:
            message = "margin needs a cost for at least half of the items; import a menu with them"
            raise BadInput(message, experiment.needs_costs)
        if experiments_sql.change(tx, experiment, self._clock.now()):
            what = f"Started a new {experiment.surface} experiment: {described(experiment)}."
            changes.log(tx, self._clock.now(), who, what)

    def verdict(
        self, kind: type[MenuExperiment | BoardExperiment], period: int | None
    ) -> verdicts.Verdict[Any]:
        setup = self._setup.current
        current = setup.menu_period if kind is MenuExperiment else setup.board_period
        with self._db.read() as tx:
            found = experiments_sql.period_by_id(tx, period or current.id)
            if not isinstance(found.experiment, kind):
                raise NotFound(f"period {period} is the {found.experiment.surface}'s", "period")
            return verdicts.verdict(tx, found)

    def refused_uploads(self, before: int | None, limit: int) -> list[refused.Refused]:
        with self._db.read() as tx:
            return refused.newest(tx, before, limit)

    def latest_changes(self, before: int | None, limit: int) -> list[changes.Change]:
        with self._db.read() as tx:
            return changes.newest(tx, before, limit)

    def note_backup(self, who: str) -> None:
        with self._db.write(REQUEST_WAIT_S) as tx:
            restaurant.set_backed_up_at(tx, moment := self._clock.now())
            changes.log(tx, moment, who, "Downloaded a backup.")
