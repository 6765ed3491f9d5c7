"""Guests whose number of dishes can depend on the ranking.

A party takes a number of looks at the menu, each at a category that it picks by overall appeal.
A look ends in a dish or in nothing. Categories that are rivals are looked at together.
"""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, islice
from statistics import fmean
from typing import NamedTuple

import numpy as np

from firmware_sim.worlds.guests.parties import COVERS, Guests, Order, Pick
from firmware_sim.worlds.guests.readings import Reading
from firmware_sim.worlds.guests.search import Paths, climb
from firmware_sim.worlds.menus import Categories, items_of
from firmware_sim.worlds.tastes import Floats, Meal

_KEPT = 4096  # categories, each in one order


class Appetite(NamedTuple):
    looks: float = 11.5  # of an average party
    sigma: float = 0.2  # of their logarithm, among parties of one size
    doubles: float = 0  # the share of picks that are for two portions
    feasts: float = 0  # the share of parties that are five times as hungry

    def looks_of(self, covers: int, dice: random.Random) -> float:
        hunger = dice.lognormvariate(-(self.sigma**2) / 2, self.sigma) * covers / COVERS
        feast = (5 if dice.random() < self.feasts else 1) / (1 + 4 * self.feasts)
        return 1 + (self.looks - 1) * hunger * feast


@dataclass(frozen=True)
class Manners:
    reading: Reading
    appetite: Appetite = field(default_factory=Appetite)
    rivals: int = 1  # each run of this many categories competes for the same looks
    has_budget: bool = False  # a party orders until its money is spent


class _Category(NamedTuple):
    items: Sequence[str]
    appeal: float  # of all its dishes, by which it and its pulls are weighted
    appeals: Floats
    prices: Floats
    pulls: Floats
    total: float  # with the pull of nothing
    plain_price: float  # of the mean pick, if position did not matter


class Browsers(Guests):
    def __init__(self, manners: Manners, menu: Categories, seed: int = 0) -> None:
        super().__init__(seed)
        self.manners = manners
        # A free dish would never use up a budget.
        self._prices = {id: max(item["price"], 1) for id, item in items_of(menu).items()}
        self._unlisted_price = fmean(self._prices.values() or [1])
        self._category = lru_cache(_KEPT)(self._read)

    def portions(self, order: Order, meal: Meal) -> list[Floats]:
        """With a budget the tab is exact, and the number of dishes is right to about 0.2."""
        groups, appetite = self._groups(order, meal), self.manners.appetite
        portions = appetite.looks * (1 + appetite.doubles) / sum(map(_appeal, groups))
        ordered = [
            portions * _appeal(group) * category.pulls / _total(group)
            for group in groups
            for category in group
        ]
        if not self.manners.has_budget:
            return ordered
        tab = np.concatenate(ordered) @ [self._price(i) for items in order for i in items]
        return [some * self._budget(groups, appetite.looks) / tab for some in ordered]

    def best_order(
        self, order: Order, meal: Meal, worth: Mapping[str, float], a_slot: float
    ) -> list[list[str]]:
        """By local search, and as if there were no budget."""
        best: list[list[str]] = []
        for group in self._groups(order, meal):
            tried = []
            while (shown := [list(category.items) for category in group]) not in tried:
                tried.append(shown)
                for number, category in enumerate(group):
                    rivals = group[:number] + group[number + 1 :]
                    items = self._best_beside(rivals, category, worth, a_slot)
                    group[number] = self._category(items, meal)
            best += shown
        return best

    def _best_beside(
        self, rivals: list[_Category], own: _Category, worth: Mapping[str, float], a_slot: float
    ) -> tuple[str, ...]:
        def worths(category: _Category) -> Floats:
            return np.array([worth[item] for item in category.items])

        theirs = sum(r.pulls @ (worths(r) + a_slot * np.arange(len(r.items))) for r in rivals)
        values, slots = worths(own), np.arange(len(own.items))

        def a_look(paths: Paths) -> Floats:
            pulls, nothing = self.manners.reading(own.appeals[paths], own.prices[paths])
            earned = theirs + own.appeal * (pulls * (values[paths] + a_slot * slots)).sum(axis=-1)
            return np.asarray(earned / (_total(rivals) + own.appeal * (pulls.sum(-1) + nothing)))

        starts = slots, np.argsort(-values), np.argsort(-values * own.appeals)
        return tuple(own.items[dish] for dish in climb(a_look, starts))

    def _picks(self, order: Order, meal: Meal, covers: int, dice: random.Random) -> list[Pick]:
        if not (groups := self._groups(order, meal)):
            return []
        wanted, looks = self.manners.appetite.looks_of(covers, dice), self._looks(groups, dice)
        if not self.manners.has_budget:
            return [pick for look in islice(looks, int(wanted + dice.random())) for pick in look]
        money, picks = self._budget(groups, wanted), []
        while money > 0:
            look = next(looks)
            price = sum(self._price(pick.item) for pick in look)
            if dice.random() * price < money:  # so that the mean tab is exactly the budget
                picks += look
            money -= price
        return picks

    def _looks(self, groups: list[list[_Category]], dice: random.Random) -> Iterator[list[Pick]]:
        appeals = list(accumulate(map(_appeal, groups)))
        while True:
            group = dice.choices(groups, cum_weights=appeals)[0]
            category = dice.choices(group, [category.total for category in group])[0]
            slot = int(category.pulls.cumsum().searchsorted(dice.random() * category.total))
            portions = 1 + (dice.random() < self.manners.appetite.doubles)
            yield [Pick(item, slot) for item in category.items[slot : slot + 1]] * portions

    def _budget(self, groups: list[list[_Category]], looks: float) -> float:
        categories = [category for group in groups for category in group]
        price = fmean([c.plain_price for c in categories], [c.appeal for c in categories])
        return looks * (1 + self.manners.appetite.doubles) * price

    def _groups(self, order: Order, meal: Meal) -> list[list[_Category]]:
        categories, size = [self._category(tuple(i), meal) for i in order], self.manners.rivals
        return [categories[first : first + size] for first in range(0, len(categories), size)]

    def _read(self, items: tuple[str, ...], meal: Meal) -> _Category:
        appeal = sum(math.exp(self.tastes[item].at(meal)) for item in items)
        appeals, prices = self.tastes.appeals(items, meal), np.array(list(map(self._price, items)))
        pulls, nothing = self.manners.reading(appeals, relative := prices / prices.mean())
        total, plain_price = float(appeal * (pulls.sum() + nothing)), fmean(appeals * prices)
        return _Category(items, appeal, appeals, relative, appeal * pulls, total, plain_price)

    def _price(self, item: str) -> float:
        return self._prices.get(item, self._unlisted_price)


def _appeal(group: list[_Category]) -> float:
    return sum(category.appeal for category in group)


def _total(group: list[_Category]) -> float:
    return sum(category.total for category in group)
