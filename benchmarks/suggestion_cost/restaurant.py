"""Run as a script by any commit's code. For each line of input, it times a round of new cars."""

import json
import random
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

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
_UPGRADED = 7  # in a category of mains, have a meal; of sides or drinks, a larger size
_LEFT_FOR_LATER = "noting what the control wants"


class Side(NamedTuple):
    arms: dict[str, int]
    upgrades: bool = False


def _meal_of(main: Item) -> Item:
    sides, drinks = (tuple(f"dish-{number}x{place}" for place in range(3)) for number in (1, 2))
    id = f"{main.id}-meal"
    return Item(id, id, main.price + 1_500, parts=((main.id,), sides, drinks))


def _larger(item: Item) -> Item:
    name, price = f"{item.name} (large)", item.price + 100
    return Item(f"{item.id}-large", name, price, size="Large", size_of=item.name)


def menu_of(size: int) -> Menu:
    def category(number: int) -> Category:
        dice, name = random.Random(number), f"{_HEADINGS[number % len(_HEADINGS)]} {number}"
        ids = (f"dish-{number}x{place}" for place in range(A_CATEGORY))
        is_main = name.startswith("Mains")
        items = [Item(id, id, dice.randint(200, 900) + 700 * is_main) for id in ids]
        if is_main:
            items[-_UPGRADED:] = map(_meal_of, items[:_UPGRADED])
        elif name.startswith(("Sides", "Drinks")):
            items[-_UPGRADED:] = map(_larger, items[:_UPGRADED])
        return Category(f"c{number}", name, tuple(items))

    return Menu(1, tuple(map(category, range(size // A_CATEGORY))))


def baskets(menu: Menu, count: int, seed: int) -> list[tuple[str, ...]]:
    """Of up to six items, whose popularity follows Zipf's law."""
    items, dice = random.Random(0).sample(menu.item_ids, len(menu.items)), random.Random(seed)
    weights = [1 / rank for rank in range(1, len(items) + 1)]
    drawn = iter(dice.choices(items, weights, k=6 * count))
    return [tuple({next(drawn): 0 for _ in range(dice.randint(2, 6))}) for _ in range(count)]


def stock(db: Db, menu: Menu, arms: dict[str, int], bundle: Bundle) -> None:
    suggesting_sql.install(db, bundle.id, bundle.data)
    with db.write() as tx:
        menus.publish(tx, menu.categories)
        experiments_sql.start(tx, BoardExperiment(BoardShares(**arms)).settled())
        for number, basket in enumerate(baskets(menu, ORDERS, 0)):
            lines = tuple(Line(item, 1, 100) for item in basket)
            order = Order(id=f"past{number}", lines=lines, at=now(), business_day=now().date())
            orders.put(tx, order, Arrival(now()))


def microseconds(appliance: Appliance, menu: Menu, side: Side, round: int) -> list[float]:
    """Of the processor, for each suggestion: in its request, and with what that leaves for later.

    A car asks again with each item that it adds.
    """
    cars = enumerate(baskets(menu, CARS_A_ROUND, round + 1))
    asks = [Ask(f"{round}x{car}", b[: n + 1]) for car, b in cars for n in range(len(b))]
    if side.upgrades:
        asks = [ask._replace(upgrades=True) for ask in asks]
    later = [task.run for task in appliance.runtime.tasks if task.name == _LEFT_FOR_LATER]
    start = time.thread_time()
    answers = list(map(appliance.suggester.suggest, asks))
    answered = time.thread_time()
    for run in later:
        run()
    completed = time.thread_time()
    if {answer.source for answer in answers} != side.arms.keys():
        raise RuntimeError(f"the suggestions did not come from {side.arms}")
    if side.upgrades and not any(item.replaces for answer in answers for item in answer.items):
        raise RuntimeError("no upgrade was offered")
    return [1e6 * (end - start) / len(asks) for end in (answered, completed)]


def main(size: str, as_json: str, bundle: str) -> None:
    menu, side = menu_of(int(size)), Side(*json.loads(as_json))
    with tempfile.TemporaryDirectory() as name:
        first_run.create(folder := Path(name), Settings.new("GBP", "UTC"))
        with Db(folder) as db:
            with db.write() as tx:  # so that the same cars are the control's on every side
                tx.execute("UPDATE restaurant SET secret = zeroblob(32)")
            stock(db, menu, side.arms, Bundle.read(Path(bundle)))
            (appliance := Appliance(db)).runtime.run_until_idle()
            for round, _ in enumerate(sys.stdin):
                print(*microseconds(appliance, menu, side, round), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
