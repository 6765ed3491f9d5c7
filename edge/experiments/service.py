"""The running experiments: reading them, and changing their settings."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from msgspec import structs

from edge.core.clock import Clock
from edge.core.errors import BadInput
from edge.db import Tx, changes, restaurant
from edge.experiments import sql
from edge.experiments.model.arms import (
    BoardExperiment,
    Experiment,
    MenuExperiment,
    Period,
    Step,
    are_alike,
)
from edge.menu import locks
from edge.menu.model.chain.terms import Setting
from edge.menu.sql import menus
from edge.runtime.snapshots import ConfigSnapshot


@dataclass(frozen=True)
class Periods:
    clock: Clock
    secret: bytes  # the key of the assignment
    menu: Period[MenuExperiment]
    board: Period[BoardExperiment]

    @classmethod
    def load(cls, clock: Clock, tx: Tx) -> Self:
        menu = sql.current_period(tx, MenuExperiment)
        return cls(clock, restaurant.secret(tx), menu, sql.current_period(tx, BoardExperiment))

    @property
    def step(self) -> Step:
        """What the menu's learners aim at just now."""
        return self.menu.experiment.step_after(self.clock.now() - self.menu.started_at)


class Experiments:
    def __init__(self, periods: ConfigSnapshot[Periods], relearn: Callable[[], None]) -> None:
        self._periods, self._relearn = periods, relearn

    def replace(self, who: str, experiment: Experiment) -> Experiment:
        """Returns the settings that are then in force."""
        return self.edit(who, type(experiment), lambda _: experiment).experiment

    def edit(
        self,
        who: str,
        kind: type[Experiment],
        edit: Callable[[Period[Experiment]], Experiment | None],
    ) -> Period[Experiment]:
        """`edit` gets the running period, inside the write. Returns the one that runs after it."""
        with self._periods.change() as tx:
            if edited := edit(running := sql.current_period(tx, kind)):
                if not are_alike(running.experiment, experiment := edited.settled()):
                    locks.require_open(tx, Setting.EXPERIMENTS)
                start(tx, who, experiment, self._periods.current.clock.now())
            period = sql.current_period(tx, kind)
        self._relearn()
        return period


def start(tx: Tx, who: str, experiment: Experiment, now: datetime) -> None:
    if experiment.needs_costs and not menus.current(tx).has_margins:
        raise BadInput(
            "margin_without_costs",
            "margin needs a cost for at least half of the items; import a menu with them",
            field=experiment.needs_costs,
        )
    if sql.change(tx, experiment, now):
        what = f"Started a new {experiment.surface} experiment: {described(experiment)}."
        changes.log(tx, now, who, what)


def described(experiment: Experiment) -> str:
    shares = ", ".join(f"{arm} {share:.0%}" for arm, share in experiment.arms.in_use().items())
    settings: Iterator[str] = (
        f"{name} {value}" if isinstance(value, str) or type(value) is int else name
        for name, value in structs.asdict(experiment).items()
        if name != "arms" and value is not None and value is not False
    )
    return "; ".join([shares, *settings]).replace("_", " ")
