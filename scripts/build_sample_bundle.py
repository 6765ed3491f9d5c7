"""Train the demo's model on simulated drive-thru orders. `make sample-bundle` runs this."""

import random
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from edge import sample
from edge.core.money import Currency
from edge.importing.catalogue import Catalogue
from edge.importing.menu.menu_file import read_menu
from edge.importing.tabular.options import NO_OPTIONS
from edge.menu.model.menu import NO_MENU, Menu
from edge.suggesting.model.context import Context
from edge.suggesting.model.history import History, PastBasket
from edge.training.pipeline import train
from firmware_sim.worlds.drivers.casual import Drivers

DAYS, CARS_A_DAY = 60, 100


def simulated_history() -> History:
    file = read_menu(
        sample.MENU, Currency.named(sample.CURRENCY), Catalogue(NO_MENU, {}), NO_OPTIONS
    )
    menu = Menu(1, file.menu.categories)
    drivers, dice = Drivers(**sample.tastes()), random.Random(0)
    opening = datetime(2026, 1, 5, 6, tzinfo=ZoneInfo(sample.TIMEZONE))
    baskets = []
    for day in range(DAYS):
        for minute in sorted(dice.sample(range(17 * 60), CARS_A_DAY)):
            at = opening + timedelta(days=day, minutes=minute)
            basket: list[str] = []
            while item := drivers.next_item(menu.item_ids, basket, (), at.hour, dice):
                basket.append(item)
            baskets.append(
                PastBasket(tuple(basket), Context(at), in_adding_order=True, placed_by=at)
            )
    return History(baskets, menu)


if __name__ == "__main__":
    bundle = train(simulated_history())
    sample.BUNDLE.write_bytes(bundle.data)
    print(f"Wrote model {bundle.id} to {sample.BUNDLE}: {bundle.manifest.evaluation}")
