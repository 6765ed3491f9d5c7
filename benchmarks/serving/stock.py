"""A restaurant with a model, and years of invented sessions and orders."""

import random
import shutil
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.dining_room import invented_menu
from edge.access import sql as access_sql
from edge.access.model import Role
from edge.core.settings import Settings, now
from edge.db import Db, Tx
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import (
    BoardArm,
    BoardExperiment,
    BoardShares,
    MenuArm,
    MenuExperiment,
    Period,
)
from edge.impressions.model import Exposure, Impression, Sequence
from edge.impressions.sql import exposures, pruning, sequences
from edge.menu.model.menu import Menu
from edge.menu.sql import menus
from edge.sales.model.records import Line, Order, Session
from edge.sales.model.uploads import Feedback
from edge.sales.sql import orders, sessions
from edge.sales.sql.sales import Arrival
from edge.suggesting import sql as suggesting_sql
from edge.suggesting.model.bundle import Bundle
from edge.suggesting.model.context import Context
from edge.suggesting.model.history import History, PastBasket
from edge.system import first_run

SESSIONS_A_DAY, DISHES = 100, 290


class Size(NamedTuple):
    sessions: int
    orders: int = 20_000  # the learners read no more than that
    dishes: int = DISHES
    # Then each order was a car's, in the default experiment. Otherwise the model has every car.
    has_cars: bool = False


@cache
def menu_of(dishes: int) -> Menu:
    return invented_menu(0, categories=dishes // 10, dishes=10)


MENU = menu_of(DISHES)


def picks(dice: random.Random, most: int, dishes: int = DISHES) -> list[str]:
    ids = menu_of(dishes).item_ids
    return dice.choices(ids, cum_weights=_popularity(dishes), k=dice.randint(2, most))


def copy_of(size: Size, scratch: Path, name: str) -> Path:
    """A fresh data folder. Each size is made once for each `scratch`."""
    if not (original := scratch / "-".join(map(str, ("stock", *size)))).exists():
        shutil.rmtree(draft := original.with_suffix(".draft"), ignore_errors=True)
        _make(draft, size)
        draft.rename(original)
    shutil.rmtree(scratch / name, ignore_errors=True)
    return shutil.copytree(original, scratch / name)


def manager_of(folder: Path) -> str:
    with Db(folder) as db, db.write() as tx:
        return access_sql.pair_device(tx, "manager", Role.MANAGER)


@cache
def _popularity(dishes: int) -> list[float]:
    shares = (1 / np.arange(5, dishes + 5))[np.random.default_rng(0).permutation(dishes)]
    return shares.cumsum().tolist()


def _make(folder: Path, size: Size) -> None:
    opened_at = now() - timedelta(days=size.sessions / SESSIONS_A_DAY + 30)
    first_run.create(folder, Settings.new("GBP", "UTC"), opened_at)
    with Db(folder) as db:
        with db.write() as tx:
            menus.publish(tx, menu_of(size.dishes).categories)
            if not size.has_cars:
                experiments_sql.start(tx, BoardExperiment(BoardShares(model=1)))
            _add_sessions(tx, size)
            _add_orders(tx, size)
            while pruning.has_old_sessions(tx):
                pruning.thin_old_sessions(tx)
            while pruning.has_old_impressions(tx):
                pruning.drop_old_impressions(tx)
        bundle = new_bundle(size.dishes)
        suggesting_sql.install(db, bundle.id, bundle.data)


def _add_sessions(tx: Tx, size: Size) -> None:
    """All in one period of the default experiment, which is the most that a verdict has to read."""
    dice, shuffler, end = random.Random(0), np.random.default_rng(0), now()
    tables = [access_sql.device_id(tx, f"Table {n}", Role.TABLET) for n in range(40)]
    period, menu = experiments_sql.current_period(tx, MenuExperiment), menu_of(size.dishes)
    arms = period.experiment.arms.in_use()
    for number in range(size.sessions):
        at = end - timedelta(days=(size.sessions - number) / SESSIONS_A_DAY)
        device, (arm,) = dice.choice(tables), dice.choices(list(arms), list(arms.values()))
        ranking = np.lexsort((shuffler.random(len(menu.listings)), menu.category_numbers))
        ranking = menu.owners_ranking if arm == MenuArm.OWNER else ranking
        id = dice.randbytes(12).hex()
        shown = Sequence(id, device, str(number), at, period.id, arm, menu, ranking, frozenset())
        session = Session(
            id=shown.session,
            lines=_lines(picks(dice, 14, size.dishes), menu),
            device=device,
            sequence_id=shown.id,
            started_at=at,
            duration_s=dice.randint(1200, 4800),
            covers=dice.randint(1, 6),
            hidden=(),
            feedback=Feedback(),
        )
        sequences.save(tx, shown)
        sessions.put(tx, session, Arrival(at, {0: dice.randbytes(8).hex()}), shown, None)


def _add_orders(tx: Tx, size: Size) -> None:
    dice, end, menu = random.Random(1), now(), menu_of(size.dishes)
    period, settings = (
        experiments_sql.current_period(tx, BoardExperiment),
        Settings.new("GBP", "UTC"),
    )
    for number in range(size.orders):
        at = end - timedelta(minutes=5 * (size.orders - number))
        lines = _lines(picks(dice, 6, size.dishes), menu)
        order = Order(id=str(number), lines=lines, at=at, business_day=settings.business_day(at))
        orders.put(tx, order, Arrival(at))
        if size.has_cars:
            _log_car(tx, order, at, period, dice, size.dishes)


def _log_car(
    tx: Tx,
    order: Order,
    at: datetime,
    period: Period[BoardExperiment],
    dice: random.Random,
    dishes: int,
) -> None:
    arms = period.experiment.arms.in_use()
    (arm,) = dice.choices(list(arms), list(arms.values()))
    car, first = Exposure(order.id, order.business_day, period.id, arm, None), order.lines[0]
    shown = () if arm == BoardArm.NONE else tuple(dice.sample(menu_of(dishes).item_ids, 3))
    exposures.save(tx, Impression(car, (first.item,), shown, arm, value=first.amount), at)


def _lines(items: list[str], menu: Menu) -> tuple[Line, ...]:
    return tuple(Line(item, 1, menu.items[item].price) for item in items)


def new_bundle(dishes: int) -> Bundle:
    """Untrained, since weights do not change the time taken."""
    from edge.training.examples import build_encoder
    from edge.training.network import TorchNetwork
    from edge.training.pipeline import pack
    from edge.training.txt import TxT

    dice, context = random.Random(2), Context(now())
    baskets = [PastBasket(tuple(set(picks(dice, 6, dishes))), context, True) for _ in range(10_000)]
    encoder = build_encoder(history := History(baskets, menu_of(dishes)))
    return pack(TorchNetwork(TxT(encoder).eval(), encoder, memory_weight=0.4), history)
