"""Run as a script by any commit's code. For each line of input, it times a round of new cars."""

import random
import sys
import tempfile
import time
from pathlib import Path

from edge.app.appliance import Appliance
from edge.core.settings import Settings, now
from edge.db import Db
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import BoardExperiment, BoardShares
from edge.menu.model.menu import Category, Item, Menu
from edge.menu.sql import menus
from edge.sales.model.records import Line, Order
from edge.sales.sql import orders
from edge.sales.sql.sales import Arrival
from edge.suggesting import sql as suggesting_sql
from edge.suggesting.model.bundle import Bundle
from edge.suggesting.service import Ask
from edge.system import first_run

ORDERS, CARS_A_ROUND, A_CATEGORY = 12_000, 50, 20
_HEADINGS = "Mains", "Sides", "Drinks", "Mains", "Desserts"


def menu_of(size: int) -> Menu:
    def category(number: int) -> Category:
        dice, name = random.Random(number), f"{_HEADINGS[number % len(_HEADINGS)]} {number}"
        ids = (f"dish-{number}x{place}" for place in range(A_CATEGORY))
        return Category(f"c{number}", name, tuple(Item(i, i, dice.randint(200, 900)) for i in ids))

    return Menu(1, tuple(map(category, range(size // A_CATEGORY))))


def baskets(menu: Menu, count: int, seed: int) -> list[tuple[str, ...]]:
    """Of up to six items, whose popularity follows Zipf's law."""
    items, dice = random.Random(0).sample(menu.item_ids, len(menu.items)), random.Random(seed)
    weights = [1 / rank for rank in range(1, len(items) + 1)]
    drawn = iter(dice.choices(items, weights, k=6 * count))
    return [tuple({next(drawn): 0 for _ in range(dice.randint(2, 6))}) for _ in range(count)]


def stock(db: Db, menu: Menu, arm: str, bundle: Bundle) -> None:
    suggesting_sql.install(db, bundle.id, bundle.data)
    with db.write() as tx:
        menus.publish(tx, menu.categories)
        experiments_sql.start(tx, BoardExperiment(BoardShares(**{arm: 1})))
        for number, basket in enumerate(baskets(menu, ORDERS, 0)):
            lines = tuple(Line(item, 1, 100) for item in basket)
            order = Order(id=f"past{number}", lines=lines, at=now(), business_day=now().date())
            orders.put(tx, order, Arrival(now()))


def microseconds(appliance: Appliance, menu: Menu, arm: str, round: int) -> float:
    """Of the processor, for each suggestion. A car asks again with each item that it adds."""
    cars = enumerate(baskets(menu, CARS_A_ROUND, round + 1))
    asks = [Ask(f"{round}x{car}", b[: n + 1]) for car, b in cars for n in range(len(b))]
    start = time.thread_time()
    answers = list(map(appliance.suggester.suggest, asks))
    spent = time.thread_time() - start
    if {answer.source for answer in answers} != {arm}:
        raise RuntimeError(f"not every suggestion came from {arm}")
    return 1e6 * spent / len(asks)


def main(size: str, arm: str, bundle: str) -> None:
    menu = menu_of(int(size))
    with tempfile.TemporaryDirectory() as name:
        first_run.create(folder := Path(name), Settings.new("GBP", "UTC"))
        with Db(folder) as db:
            stock(db, menu, arm, Bundle.read(Path(bundle)))
            (appliance := Appliance(db)).runtime.run_until_idle()
            for round, _ in enumerate(sys.stdin):
                print(microseconds(appliance, menu, arm, round), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
