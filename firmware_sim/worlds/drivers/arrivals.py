"""Drivers as a lane meets them, at a real board and on whatever is on sale."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

from firmware_sim.worlds.drivers.stock import Offer
from firmware_sim.worlds.drivers.traffic import Car, Traffic, is_second_helping
from firmware_sim.worlds.menus import Categories
from firmware_sim.worlds.tastes import meal_at

Show = Callable[[list[str]], Sequence[Offer]]  # puts a basket on the board, and gives its offers


class Arrivals(Protocol):
    def baskets(
        self, menu: Categories, show: Show, hour: int, dice: random.Random
    ) -> Iterator[list[str]]:
        """One car's, each just after it was shown. The last is the order."""


class TrafficArrivals:
    def __init__(self, traffic_on: Callable[[Categories], Traffic]) -> None:
        self._traffic_on = traffic_on
        self._latest: tuple[Categories, Traffic] | None = None

    def baskets(
        self, menu: Categories, show: Show, hour: int, dice: random.Random
    ) -> Iterator[list[str]]:
        if not any(category["items"] for category in menu):
            return
        if not (latest := self._latest) or latest[0] != menu:
            self._latest = latest = menu, self._traffic_on(menu)
        traffic = latest[1]

        def board(car: Car) -> list[Offer]:
            offers = show(list(car.basket))  # the appliance's menu may be newer than the lane's
            return [
                offer
                for offer in offers
                if offer.item in traffic.stock.items and set(offer.replaces) <= set(car.basket)
            ]

        for stop in traffic.visit(board, meal_at(hour), dice):
            if is_second_helping(stop.car):
                show(list(stop.car.basket))
            yield list(stop.car.basket)
