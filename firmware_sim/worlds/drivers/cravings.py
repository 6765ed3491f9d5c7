"""What drivers order when no board sways them. All of it is assumed."""

import random
from functools import cache
from operator import add
from typing import NamedTuple

import numpy as np

from firmware_sim.worlds.drivers.stock import (
    DESSERT,
    DRINK,
    EXTRA,
    MAIN,
    ROLES,
    SIDE,
    Counts,
    Stock,
)
from firmware_sim.worlds.tastes import Floats, Meal, Tastes

STYLES = 3
_STYLE_SIGMA = 0.7  # of the log appeal
_MOST = 3  # of one role
_LARGE, _MEAL = 0.5, 0.35  # their appeal, beside the regular size and the main alone


class Hunger(NamedTuple):
    """The odds of ordering one of these next, against ending the order."""

    main: float = 0.45  # a second one
    side: float = 1.0
    drink: float = 0.9
    dessert: float = 0.15
    extra: float = 0.2
    spare: float = 0.06  # times these, once everyone in the car has one
    filling: float = 1  # a dessert cuts the odds of a side or a drink by this, and they cut its

    def odds(self, counts: Counts) -> Floats:
        mains, odds = counts[MAIN], np.array(self[: len(ROLES)])
        odds[MAIN] = self.main * 0.5 ** (mains - 1) if mains else 1.5 if any(counts) else 10
        odds[[SIDE, DRINK]] *= self.filling ** counts[DESSERT]
        odds[DESSERT] *= self.filling ** min(counts[SIDE] + counts[DRINK], 1)
        for role in (SIDE, DRINK, DESSERT, EXTRA):
            odds[role] *= 1 if has_room(counts, role) else self.spare
        return np.where(np.less(counts, _MOST), odds, 0)


def has_room(counts: Counts, role: int) -> bool:
    """For a first main, or for one of anything else beside each main."""
    return counts[role] < (1 if role == MAIN else max(counts[MAIN], 1))


class Mood(NamedTuple):
    """All that the rest of an unswayed order depends on."""

    meal: Meal
    style: int | None = None  # of the first item. Each style has its own favourites.
    counts: Counts = (0,) * len(ROLES)

    def plus(self, fills: Counts) -> "Mood":
        return Mood(self.meal, self.style, tuple(map(add, self.counts, fills)))


class Cravings:
    def __init__(self, stock: Stock, hunger: Hunger, seed: int) -> None:
        self.stock, self._odds, self._tastes = stock, cache(hunger.odds), Tastes(seed)
        self._dishes = [self._dish_of(item) for item in stock.ids]
        dice = [random.Random(f"{seed} style {dish}") for dish in self._dishes]
        self.styles = {id: one.randrange(STYLES) for id, one in zip(stock.ids, dice, strict=True)}
        self._leans = [[one.gauss(0, _STYLE_SIGMA) for one in dice] for _ in range(STYLES)]
        self.fills = sorted(set(stock.fills.values()))
        self.kinds = np.array([self.fills.index(stock.fills[id]) for id in stock.ids], int)
        self.shares, self.next_chances = cache(self._shares), cache(self._next_chances)
        self.spend_to_come = cache(self._spend_to_come)

    def _shares(self, meal: Meal, style: int | None) -> Floats:
        """Each item's share of its role."""
        stock = self.stock
        log_appeals = np.array([self._tastes[dish].at(meal) for dish in self._dishes])
        appeals = np.exp(log_appeals + (0 if style is None else self._leans[style]))
        for number, id in enumerate(stock.ids):
            is_large = any(
                stock.dish[other] == stock.dish[id] and price < stock.price[id]
                for other, price in stock.price.items()
            )
            appeals[number] *= _MEAL if stock.parts[id] else _LARGE if is_large else 1
        return np.asarray(appeals / np.bincount(stock.roles, appeals)[stock.roles])

    def _next_chances(self, mood: Mood) -> Floats:
        """Each item's chance of coming next. What is left is the chance that the order ends."""
        odds = self._odds(mood.counts)[self.stock.roles] * self.shares(mood.meal, mood.style)
        return np.asarray(odds / (odds.sum() + any(mood.counts)))

    def _spend_to_come(self, mood: Mood) -> float:
        """The exact mean, once the order has begun."""
        chances = self.next_chances(mood)
        by_kind = zip(self.fills, np.bincount(self.kinds, chances).tolist(), strict=True)
        later = sum(p * self.spend_to_come(mood.plus(fills)) for fills, p in by_kind if p)
        return float(chances @ self.stock.prices) + later

    def _dish_of(self, item: str) -> str:
        """A meal is liked as its main is."""
        stock = self.stock
        return stock.dish.get(next((p[0] for p in stock.parts[item] if p), item), item)
