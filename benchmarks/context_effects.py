"""Whether TxT recovers effects that were planted in a simulated chain's orders."""

import random
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import click
import numpy as np

from benchmarks.report import print_table
from edge.menu.model.menu import Category, Item, Menu
from edge.suggesting.model.context import Context
from edge.suggesting.model.history import History, PastBasket
from edge.suggesting.model.inference import Model
from edge.suggesting.model.ranker import Network
from edge.training.pipeline import train

TIMES_THE_ODDS = 4
ORDINARY = [f"item-{number}" for number in range(24)]
REGIONS = {"a": "north", "b": "north", "c": "north", "d": "south", "e": "south", "f": "south"}
MONDAY = datetime(2026, 1, 5, tzinfo=UTC)


class Effect(NamedTuple):
    item: str
    applies: Callable[[Context], bool]
    # The same context with the cause, and without it.
    pair: Callable[[Context], tuple[Context, Context]]


def _either(
    field: str, yes: object, no: object, **both: object
) -> Callable[[Context], tuple[Context, Context]]:
    return lambda context: tuple(replace(context, **{field: v}, **both) for v in (yes, no))


def _at(**shift: float) -> datetime:
    return MONDAY + timedelta(**shift)


EFFECTS = {
    "Rain": Effect("soup", lambda c: c.weather == "rain", _either("weather", "rain", "clear")),
    "20 °C or more": Effect(
        "ice", lambda c: c.temperature_c >= 20, _either("temperature_c", 22, 7)
    ),
    "Before 11:00": Effect(
        "coffee", lambda c: c.hour < 11, _either("local_time", _at(hours=9), _at(hours=15))
    ),
    "Weekend": Effect(
        "pancakes",
        lambda c: c.local_time.weekday() >= 5,
        _either("local_time", _at(days=5, hours=13), _at(days=1, hours=13)),
    ),
    "One store": Effect(
        "special", lambda c: c.store == "a", _either("store", "a", "b", region="north")
    ),
    "Region, at an unseen store": Effect(
        "pie", lambda c: c.region == "north", _either("region", "north", "south", store="unseen")
    ),
}
ITEMS = [*ORDINARY, *(effect.item for effect in EFFECTS.values())]
MENU = Menu(1, (Category("all", "All", tuple(Item(id, id, 100) for id in ITEMS)),))


def contexts(count: int, dice: random.Random) -> Iterator[Context]:
    for number in range(count):
        at = _at(days=number * 364 // count, hours=dice.randrange(8, 18))
        store, weather = dice.choice(list(REGIONS)), dice.choice(["clear", "cloudy", "rain"])
        yield Context(at, weather, dice.uniform(0, 30), store, REGIONS[store])


def simulated(orders: int, seed: int = 0) -> History:
    dice, baskets = random.Random(seed), []
    for context in contexts(orders, dice):
        pulls = dict.fromkeys(ITEMS, 1)
        pulls |= {e.item: TIMES_THE_ODDS for e in EFFECTS.values() if e.applies(context)}
        # Sorting by exponential waits draws without replacement, in proportion to the pulls.
        drawn = sorted(ITEMS, key=lambda item: dice.expovariate(pulls[item]))[: dice.randint(2, 4)]
        baskets.append(PastBasket(tuple(drawn), context, True, context.local_time))
    return History(baskets, MENU)


def recovered(network: Network, effect: Effect) -> float:
    """How many times the cause raises the item's odds against the ordinary items."""
    numbers, dice = network.encoder.item_numbers, random.Random(1)

    def lead(basket: str, context: Context) -> float:
        scores = network.scores([basket], context)
        others = [numbers[item] for item in ORDINARY if item != basket]
        return float(scores[numbers[effect.item]] - scores[others].mean())

    asked = [(dice.choice(ORDINARY), effect.pair(context)) for context in contexts(200, dice)]
    return float(np.exp(np.mean([lead(item, yes) - lead(item, no) for item, (yes, no) in asked])))


@click.command()
@click.argument("sizes", nargs=-1, type=click.IntRange(100))
def main(sizes: tuple[int, ...]) -> None:
    def row(orders: int) -> list[str]:
        history, start = simulated(orders), time.perf_counter()
        model = Model(train(history))
        took = f"{time.perf_counter() - start:.0f} s"
        return [f"{orders:,}", *(f"{recovered(model, e):.1f}" for e in EFFECTS.values()), took]

    rows = [row(orders) for orders in sizes or (1_000, 10_000, 150_000)]
    print_table(["Orders", *EFFECTS, "Training"], rows)


if __name__ == "__main__":
    main()
