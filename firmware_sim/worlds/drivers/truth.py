"""What a board truly earns."""

import random
from statistics import fmean, stdev
from typing import NamedTuple

from firmware_sim.worlds.drivers.cravings import Mood
from firmware_sim.worlds.drivers.traffic import Board, Traffic
from firmware_sim.worlds.tastes import Meal

MEALS: tuple[Meal, ...] = ("lunch", "dinner")


class Extra(NamedTuple):
    """The mean spend of a car beyond that with no board, in minor units."""

    mean: float
    error: float


def plain_spend(traffic: Traffic) -> float:
    """The exact mean order with no board, where half the cars come at each meal."""
    cravings, stock = traffic.cravings, traffic.stock

    def at(start: Mood) -> float:
        later = [cravings.spend_to_come(traffic.mood_with(start, item)) for item in stock.ids]
        return float(cravings.next_chances(start) @ (stock.prices + later))

    return fmean(at(Mood(meal)) for meal in MEALS)


def extra_spend(traffic: Traffic, board: Board, cars: int = 2000) -> Extra:
    """Each car has dice of its own, so every board meets the same cars."""
    gains = [
        sum(stop.gain for stop in traffic.visit(board, MEALS[car % 2], random.Random(car)))
        for car in range(cars)
    ]
    return Extra(fmean(gains), stdev(gains) / cars**0.5)
