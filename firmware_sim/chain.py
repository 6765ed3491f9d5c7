"""An invented chain's order history, in which each region and store has tastes of its own.

A car's next item is drawn by its appeal, which adds up on a log scale: the item's own, its
region's and its store's lean, the morning's, and a pull towards partners of the item before.
"""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

REGIONS = ("north", "south", "east", "west")
CATEGORIES = ("Burgers", "Chicken", "Sides", "Drinks", "Desserts", "Breakfast")
BASKET_SIZES = {1: 0.12, 2: 0.2, 3: 0.24, 4: 0.2, 5: 0.14, 6: 0.1}

_APPEAL_SIGMA, _REGION_SIGMA, _STORE_SIGMA, _MORNING_SIGMA = 0.8, 0.7, 0.25, 0.5
_PARTNERS, _PARTNER_PULL = 3, 2.5
_FAVOURITES, _FAVOURITE_PULL = 3, 1.5
_OPENS_S, _MORNING_ENDS_S, _CLOSES_S = 6 * 3600, 11 * 3600, 23 * 3600


@dataclass(frozen=True)
class Day:
    """One store's lines, order after order, each in the order of adding."""

    numbers: NDArray[np.int64]  # from 1 each day, as on many tills
    times: NDArray[np.datetime64]
    items: NDArray[np.intp]
    quantities: NDArray[np.int64]


class Chain:
    def __init__(self, items: int, seed: int) -> None:
        dice, self._seed = np.random.default_rng(seed), seed
        self.categories = [CATEGORIES[item % len(CATEGORIES)] for item in range(items)]
        self.names = [
            f"{name} {n // len(CATEGORIES) + 1}" for n, name in enumerate(self.categories)
        ]
        self.prices = 10 * dice.integers(10, 90, items) + 9
        self._appeal = dice.normal(0, _APPEAL_SIGMA, items)
        self._morning = dice.normal(0, _MORNING_SIGMA, items)
        self._regions = dice.normal(0, _REGION_SIGMA, (len(REGIONS), items))
        favourites = np.argsort(-self._regions, axis=1)[:, :_FAVOURITES]
        self._regions[np.arange(len(REGIONS))[:, None], favourites] += _FAVOURITE_PULL
        self.favourites = dict(zip(REGIONS, favourites.tolist(), strict=True))
        self._pulls = np.zeros((items, items))
        partners = dice.integers(items, size=(items, _PARTNERS))
        self._pulls[np.arange(items)[:, None], partners] = _PARTNER_PULL

    def region_of(self, store: int) -> str:
        return REGIONS[store % len(REGIONS)]

    def day(self, store: int, day: date, orders: int) -> Day:
        lean = np.random.default_rng([self._seed, store]).normal(0, _STORE_SIGMA, len(self.names))
        dice = np.random.default_rng([self._seed, store, day.toordinal()])
        seconds = np.sort(dice.integers(_OPENS_S, _CLOSES_S, orders))
        appeals = self._appeal + self._regions[store % len(REGIONS)] + lean
        picks = self._picks(appeals + np.outer(seconds < _MORNING_ENDS_S, self._morning), dice)
        sizes = dice.choice(list(BASKET_SIZES), orders, p=list(BASKET_SIZES.values()))
        cars, places = np.nonzero(np.arange(picks.shape[1]) < sizes[:, None])
        times = np.datetime64(day, "s") + seconds[cars]
        return Day(cars + 1, times, picks[cars, places], 1 + (dice.random(len(cars)) < 0.15))

    def _picks(self, appeals: NDArray[Any], dice: np.random.Generator) -> NDArray[np.intp]:
        """For each car, as many different items as the longest basket has."""
        odds, cars, picks = np.exp(appeals), np.arange(len(appeals)), list[NDArray[np.intp]]()
        pulls = np.exp(self._pulls)
        for _ in range(max(BASKET_SIZES)):
            sums = (odds * pulls[picks[-1]] if picks else odds).cumsum(axis=1)
            picks.append((sums > dice.random((len(cars), 1)) * sums[:, -1:]).argmax(axis=1))
            odds[cars, picks[-1]] = 0
        return np.column_stack(picks)
