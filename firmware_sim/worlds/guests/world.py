"""Guests who order as many dishes from each category whatever the ranking.

A party picks categories by their overall appeal, and a dish in each by its habit.
"""

import math
import random
from collections.abc import Mapping, Sequence
from functools import cache
from statistics import fmean

import numpy as np

from firmware_sim.worlds.guests.habits import Habit
from firmware_sim.worlds.guests.parties import COVERS, Guests, Order, Party, Pick
from firmware_sim.worlds.guests.search import best_path, subsets
from firmware_sim.worlds.tastes import REGULARS, Floats, Meal

DISHES_A_GUEST = range(3, 8)
DISHES_A_PARTY = COVERS * fmean(DISHES_A_GUEST)
LARGEST_CATEGORY = 16  # the search for the best order doubles with each dish
_PARTIES_A_DRIFT = 50


class World(Guests):
    def __init__(self, habit: Habit, seed: int = 0, taste_half_life: float = math.inf) -> None:
        """After `taste_half_life` parties, appeals correlate with the old ones by a half."""
        super().__init__(seed)
        self.habit = habit
        self._kept_a_drift = 0.5 ** (_PARTIES_A_DRIFT / taste_half_life)
        self._parties = 0

    def party(self, order: Order, meal: Meal, dice: random.Random) -> Party:
        party = super().party(order, meal, dice)
        self._parties += 1
        if self._kept_a_drift < 1 and self._parties % _PARTIES_A_DRIFT == 0:
            self.tastes.drift(self._kept_a_drift)
        return party

    def portions(self, order: Order, meal: Meal) -> list[Floats]:
        shares = zip(order, self._category_shares(order), strict=True)
        return [DISHES_A_PARTY * share * self._shares(items, meal) for items, share in shares]

    def best_order(
        self, order: Order, meal: Meal, worth: Mapping[str, float], a_slot: float
    ) -> list[list[str]]:
        if max(map(len, order)) > LARGEST_CATEGORY:
            raise ValueError(f"the best order is known for up to {LARGEST_CATEGORY} dishes")
        return [self._best_category(items, meal, worth, a_slot) for items in order]

    def mean_pick(
        self, order: Order, meal: Meal, worth: Mapping[str, float], a_slot: float = 0
    ) -> float:
        """The exact mean, over all picks, of the dish's worth plus `a_slot` for each above it."""
        means = [
            self._shares(items, meal) @ [worth[i] + a_slot * slot for slot, i in enumerate(items)]
            for items in order
        ]
        return fmean(means, self._category_shares(order))

    def _picks(self, order: Order, meal: Meal, covers: int, dice: random.Random) -> list[Pick]:
        browsers, usuals = cache(self._browsers), cache(self._usuals)  # tastes drift only later
        wanted = sum(dice.choices(DISHES_A_GUEST, k=covers))
        regular = dice.randrange(REGULARS) if dice.random() < self.habit.regulars else None
        picks = []
        for items in dice.choices(order, self._category_shares(order), k=wanted) if order else ():
            if regular is None:
                slot = dice.choices(range(len(items)), browsers(items, meal).tolist())[0]
            else:
                slot = int(usuals(items, meal)[regular])
            picks.append(Pick(items[slot], slot))
        return picks

    def _category_shares(self, order: Order) -> list[float]:
        appeals = [sum(math.exp(self.tastes[item].log_appeal) for item in items) for items in order]
        total = sum(appeals)
        return [appeal / total for appeal in appeals]

    def _shares(self, items: Sequence[str], meal: Meal) -> Floats:
        shares = self._browsers(items, meal)
        if regulars := self.habit.regulars:
            return (1 - regulars) * shares + regulars * self._regulars_shares(items, meal)
        return shares

    def _regulars_shares(self, items: Sequence[str], meal: Meal) -> Floats:
        return np.bincount(self._usuals(items, meal), minlength=len(items)) / REGULARS

    def _browsers(self, items: Sequence[str], meal: Meal) -> Floats:
        appeals, depths = (
            self.tastes.appeals(items, meal),
            np.arange(len(items)) / max(len(items) - 1, 1),
        )
        pulls = self.habit.pull(appeals, depths, appeals.cumsum() - appeals)
        return np.asarray(pulls / pulls.sum())

    def _usuals(self, items: Sequence[str], meal: Meal) -> np.ndarray:
        tastes = (self.tastes[item] for item in items)
        return np.asarray(np.argmax([t.at(meal) + t.regulars_lean for t in tastes], axis=0))

    def _best_category(
        self, items: Sequence[str], meal: Meal, worth: Mapping[str, float], a_slot: float
    ) -> list[str]:
        """A dish's pull depends on which dishes are above it, but not on their order."""
        members = subsets(len(items))
        appeals, slots = self.tastes.appeals(items, meal), members.sum(axis=1, keepdims=True)
        depths = slots / max(len(items) - 1, 1)
        pulls = self.habit.pull(appeals[None], depths, (members @ appeals)[:, None])
        picks = np.array([worth[item] for item in items]) + a_slot * slots
        usual = self.habit.regulars * self._regulars_shares(items, meal) * picks

        def best_above(mean: float, total_pull: float) -> list[int]:
            return best_path(
                (1 - self.habit.regulars) * pulls * (picks - mean) / total_pull + usual
            )

        def browsers(path: list[int]) -> tuple[float, float]:
            cells = np.cumsum([0, *(1 << dish for dish in path[:-1])]), path
            return float(np.average(picks[cells], weights=pulls[cells])), float(pulls[cells].sum())

        path, tried = list(range(len(items))), []
        while path not in tried:
            tried.append(path)
            path = best_above(*browsers(path))
        orders = ([items[dish] for dish in path] for path in tried)
        return max(orders, key=lambda order: self.mean_pick([order], meal, worth, a_slot))
