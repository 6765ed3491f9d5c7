"""A restaurant with 290 dishes, a model, and years of invented sessions and orders."""

import random
import shutil
from datetime import timedelta
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.dining_room import invented_menu
from edge.access import sql as access_sql
from edge.access.model import Role
from edge.core.settings import Settings, now
from edge.db import Db, Tx
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import BoardExperiment, BoardShares, MenuArm, MenuExperiment
from edge.impressions.model import Sequence
from edge.impressions.sql import pruning, sequences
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

MENU = invented_menu(0, categories=29, dishes=10)
SESSIONS_A_DAY, MOST_ORDERS = 100, 20_000  # the learners read no more orders than that
_POPULARITY = (1 / np.arange(5, len(MENU.items) + 5))[np.random.default_rng(0).permutation(290)]
_SUMS = _POPULARITY.cumsum().tolist()


def picks(dice: random.Random, most: int) -> list[str]:
    return dice.choices(MENU.item_ids, cum_weights=_SUMS, k=dice.randint(2, most))


def copy_of(count: int, scratch: Path, name: str) -> Path:
    """A fresh data folder with this many sessions. Each size is made once for each `scratch`."""
    if not (original := scratch / f"stock-{count}").exists():
        _make(original, count)
    shutil.rmtree(scratch / name, ignore_errors=True)
    return shutil.copytree(original, scratch / name)


def manager_of(folder: Path) -> str:
    with Db(folder) as db, db.write() as tx:
        return access_sql.pair_device(tx, "manager", Role.MANAGER)


def _make(folder: Path, count: int) -> None:
    opened_at = now() - timedelta(days=count / SESSIONS_A_DAY + 30)
    first_run.create(folder, Settings.new("GBP", "UTC"), opened_at)
    with Db(folder) as db:
        with db.write() as tx:
            menus.publish(tx, MENU.categories)
            experiments_sql.start(tx, BoardExperiment(BoardShares(model=1)))
            _add_sessions(tx, count)
            _add_orders(tx, MOST_ORDERS if count else 0)
            while pruning.has_old_sessions(tx):
                pruning.thin_old_sessions(tx)
        suggesting_sql.install(db, _bundle().id, _bundle().data)


def _add_sessions(tx: Tx, count: int) -> None:
    """All in one period of the default experiment, which is the most that a verdict has to read."""
    dice, shuffler, end = random.Random(0), np.random.default_rng(0), now()
    tables = [access_sql.device_id(tx, f"Table {n}", Role.TABLET) for n in range(40)]
    period = experiments_sql.current_period(tx, MenuExperiment)
    arms = period.experiment.arms.in_use()
    for number in range(count):
        at, device = end - timedelta(days=(count - number) / SESSIONS_A_DAY), dice.choice(tables)
        (arm,) = dice.choices(list(arms), list(arms.values()))
        ranking = np.lexsort((shuffler.random(len(MENU.listings)), MENU.category_numbers))
        ranking = MENU.owners_ranking if arm == MenuArm.OWNER else ranking
        shown = Sequence(
            dice.randbytes(12).hex(),
            device,
            str(number),
            at,
            period.id,
            arm,
            MENU,
            ranking,
            frozenset(),
        )
        session = Session(
            id=shown.session,
            lines=_lines(picks(dice, 14)),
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


def _add_orders(tx: Tx, count: int) -> None:
    dice, end = random.Random(1), now()
    for number in range(count):
        at = end - timedelta(minutes=5 * (count - number))
        order = Order(id=str(number), lines=_lines(picks(dice, 6)), at=at, business_day=at.date())
        orders.put(tx, order, Arrival(at))


def _lines(items: list[str]) -> tuple[Line, ...]:
    return tuple(Line(item, 1, MENU.items[item].price) for item in items)


@cache
def _bundle() -> Bundle:
    """Untrained, since weights do not change the time taken."""
    from edge.training.examples import build_encoder
    from edge.training.network import TorchNetwork
    from edge.training.pipeline import pack
    from edge.training.txt import TxT

    dice = random.Random(2)
    baskets = [PastBasket(tuple(set(picks(dice, 6))), Context(now()), True) for _ in range(10_000)]
    encoder = build_encoder(history := History(baskets, MENU))
    return pack(TorchNetwork(TxT(encoder).eval(), encoder, memory_weight=0.4), history)
