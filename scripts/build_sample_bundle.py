"""Train the demo's model on simulated drive-thru orders. `make sample-bundle` runs this."""

import csv
import random
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from edge import sample
from edge.restaurant.menu import slug
from edge.suggesting.context import Context
from edge.training.examples import PastBasket
from edge.training.fitting import Recipe
from edge.training.pipeline import History, train
from firmware_sim.drivers import Drivers

DAYS, CARS_A_DAY = 60, 100


def simulated_history() -> History:
    with sample.MENU.open(encoding="utf-8") as file:
        items = [slug(row["Name"]) for row in csv.DictReader(file)]
    drivers, dice = Drivers(**sample.tastes()), random.Random(0)
    opening = datetime(2026, 1, 5, 6, tzinfo=ZoneInfo(sample.TIMEZONE))
    baskets = []
    for day in range(DAYS):
        for minute in sorted(dice.sample(range(17 * 60), CARS_A_DAY)):
            at = opening + timedelta(days=day, minutes=minute)
            basket: list[str] = []
            while item := drivers.next_item(items, basket, (), at.hour, dice):
                basket.append(item)
            baskets.append(PastBasket(tuple(basket), Context(at), in_adding_order=True))
    return History(baskets, items, until=at)


if __name__ == "__main__":
    bundle = train(simulated_history(), Recipe())
    sample.BUNDLE.write_bytes(bundle.data)
    print(f"Wrote model {bundle.id} to {sample.BUNDLE}: {bundle.manifest.evaluation}")
