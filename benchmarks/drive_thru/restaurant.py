"""A real appliance in this process, with one lane, and its background work run in turn."""

import hashlib
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from edge.app.appliance import Appliance
from edge.core.settings import Settings
from edge.db import Db
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import DEFAULT_BOARD_EXPERIMENT, BoardExperiment, BoardShares
from edge.experiments.model.assignment import arm_for
from edge.menu.model.menu import Menu
from edge.menu.sql import menus
from edge.sales.model.records import Line, Order
from edge.sales.sql import orders
from edge.sales.sql.sales import Arrival
from edge.suggesting.service import Ask
from edge.system import first_run
from firmware_sim.worlds.drivers.stock import Basket, Offer

# They take time, and have no bearing on what is suggested.
_NEEDLESS = {"keeping a spare copy", "pruning the logs", "watching for harm"}
_IN_MEMORY = "/dev/shm" if Path("/dev/shm").is_dir() else None


class Sale(NamedTuple):
    order: str
    at: datetime
    basket: Basket


class Restaurant:
    def __init__(self, db: Db) -> None:
        self.appliance = Appliance(db)
        for task in self.appliance.runtime.tasks:
            if task.name in _NEEDLESS:
                task.run = lambda: None

    def is_control(self, order: str, at: datetime) -> bool:
        periods, day = self.appliance.periods.current, self.appliance.settings.business_day(at)
        return arm_for(periods.board, periods.secret, str(day), order)[0] == "none"

    def offers(self, order: str, at: datetime, basket: Basket) -> list[Offer]:
        suggestion = self.appliance.suggester.suggest(Ask(order, basket, at, upgrades=True))
        return [Offer(item.id, item.replaces) for item in suggestion.items]

    def store(self, sales: Sequence[Sale]) -> None:
        """Straight into the table, since an upload's search for duplicates would take longest."""
        items = self.appliance.config.current.menu.items
        with self.appliance.db.write() as tx:
            for number, at, basket in sales:
                lines = tuple(Line(id, n, n * items[id].price) for id, n in Counter(basket).items())
                day = self.appliance.settings.business_day(at)
                orders.put(tx, Order(id=number, lines=lines, at=at, business_day=day), Arrival(at))

    def catch_up(self) -> None:
        self.appliance.runtime.run_until_idle()
        if faults := self.appliance.faults:
            raise RuntimeError(", ".join(faults))


@contextmanager
def opened(menu: Menu, arm: str, since: datetime, seed: int) -> Iterator[Restaurant]:
    """`none` has its default share of the cars, and `arm` the rest."""
    control = DEFAULT_BOARD_EXPERIMENT.arms.none
    experiment = BoardExperiment(BoardShares(none=control, **{arm: 1 - control}))
    with tempfile.TemporaryDirectory(dir=_IN_MEMORY) as name:
        first_run.create(folder := Path(name), Settings.new("GBP", "UTC"), since)
        with Db(folder) as db:
            with db.write() as tx:
                secret = hashlib.sha256(str(seed).encode()).digest()
                tx.execute("UPDATE restaurant SET secret = ?", [secret])
                menus.publish(tx, menu.categories)
                experiments_sql.change(tx, experiment, since)
            yield Restaurant(db)
