"""What is worked out once for a world and kept on disk: its model, and its best board's worth."""

import hashlib
import os
import random
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

from benchmarks.drive_thru.restaurant import Sale
from benchmarks.menus import menu_of
from edge.suggesting.model.context import Context
from edge.suggesting.model.history import History, PastBasket
from firmware_sim.worlds.catalogue import DRIVERS
from firmware_sim.worlds.drivers.best import BestBoard
from firmware_sim.worlds.drivers.truth import extra_spend
from firmware_sim.worlds.tastes import Meal

OPENING = datetime(2026, 3, 2, tzinfo=UTC)  # of the experiment
EARLIER_ORDERS, CARS_A_DAY = 3_000, 200
_ROOT = Path(__file__).parents[2]
_DRIVERS, _TRAINING = "firmware_sim/worlds", "edge/training"


def arrival(car: int) -> tuple[datetime, Meal]:
    """Half of each day's cars come from 11:00 and half from 17:00, two minutes apart."""
    day, number = divmod(car, CARS_A_DAY)
    is_dinner, place = divmod(number, CARS_A_DAY // 2)
    at = OPENING + timedelta(days=day, hours=17 if is_dinner else 11, minutes=2 * place)
    return at, "dinner" if is_dinner else "lunch"


@cache
def earlier_sales(world: str) -> list[Sale]:
    """From before the restaurant had a board."""
    traffic, dice = DRIVERS[world].traffic(0), random.Random(f"{world} earlier")

    def sales() -> Iterator[Sale]:
        for car in range(-EARLIER_ORDERS, 0):
            at, meal = arrival(car)
            *_, last = traffic.visit(lambda car: (), meal, dice)
            yield Sale(str(car + EARLIER_ORDERS + 1), at, last.car.basket)

    return list(sales())


def trained_bundle(world: str, folder: Path) -> bytes:
    def work() -> bytes:
        from edge.training.pipeline import Trainer  # PyTorch takes seconds to import
        from edge.training.recipe import Recipe

        baskets = [
            PastBasket(tuple(dict.fromkeys(sale.basket)), Context(sale.at), True, sale.at)
            for sale in earlier_sales(world)
        ]
        trainer = Trainer(Recipe(short_run=0))  # it would also try four times as many steps
        return trainer.bundle(History(baskets, menu_of(DRIVERS[world].menu))).data

    return _kept(folder / f"{world}-{_digest(_DRIVERS, _TRAINING)}.bundle", work)


def best_extra(world: str, seed: int, folder: Path) -> float:
    def work() -> bytes:
        traffic = DRIVERS[world].traffic(seed)
        return str(extra_spend(traffic, BestBoard(traffic)).mean).encode()

    if not DRIVERS[world].responds:
        return 0
    return float(_kept(folder / f"{world}-{_digest(_DRIVERS)}-{seed}.best", work))


def _kept(path: Path, work: Callable[[], bytes]) -> bytes:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        (draft := path.with_suffix(f".{os.getpid()}")).write_bytes(work())
        draft.replace(path)
    return path.read_bytes()


@cache
def _digest(*packages: str) -> str:
    """A change to the code leaves what was kept unused."""
    files = (file for package in packages for file in sorted((_ROOT / package).rglob("*.py")))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
