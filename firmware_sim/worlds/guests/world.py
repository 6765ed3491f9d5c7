"""A dining room of invented guests. It shares no code with any learner.

A party picks categories by their overall appeal, and a dish in each by its habit. So the order
changes which dishes are picked, and never how many.
"""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean

import numpy as np

from firmware_sim.worlds.guests.habits import Floats, Habit
from firmware_sim.worlds.tastes import REGULARS, Meal, Tastes

Order = Sequence[Sequence[str]]  # each category's items, as shown

PARTY_SIZES = {1: 0.22, 2: 0.49, 3: 0.14, 4: 0.11, 6: 0.04}
DISHES_A_GUEST = range(3, 8)
DISHES_A_PARTY = fmean(PARTY_SIZES, PARTY_SIZES.values()) * fmean(DISHES_A_GUEST)
SEATED_S = 1200
SCROLL_S = 4  # for each dish passed on the way to a pick
_DURATION_SIGMA = 0.2
_GIVE_STARS = 0.25
_PARTIES_A_DRIFT = 50


@dataclass(frozen=True)
class Party:
    covers: int
    items: list[str]
    duration_s: int
    feedback: dict[str, int] | None


class World:
    def __init__(self, habit: Habit, seed: int = 0, taste_half_life: float = math.inf) -> None:
        """After `taste_half_life` parties, appeals correlate with the old ones by a half."""
        self.habit, self.tastes = habit, Tastes(seed)
        self._kept_a_drift = 0.5 ** (_PARTIES_A_DRIFT / taste_half_life)
        self._parties = 0

    def party(self, order: Order, meal: Meal, dice: random.Random) -> Party:
        order = [tuple(items) for items in order if items]
        browsers, usuals = cache(self._browsers), cache(self._usuals)  # tastes drift only later
        covers = dice.choices(list(PARTY_SIZES), list(PARTY_SIZES.values()))[0]
        wanted = sum(dice.choices(DISHES_A_GUEST, k=covers))
        regular = dice.randrange(REGULARS) if dice.random() < self.habit.regulars else None
        picked, scrolled = [], 0
        for items in dice.choices(order, self.category_shares(order), k=wanted) if order else ():
            if regular is None:
                slot = dice.choices(range(len(items)), browsers(items, meal).tolist())[0]
            else:
                slot = int(usuals(items, meal)[regular])
            picked.append(items[slot])
            scrolled += slot
        seconds = SEATED_S + SCROLL_S * scrolled + sum(self.tastes[i].seconds for i in picked)
        seconds *= dice.lognormvariate(-(_DURATION_SIGMA**2) / 2, _DURATION_SIGMA)
        self._pass_time()
        return Party(covers, picked, round(seconds), self._stars(picked, dice))

    def category_shares(self, order: Order) -> list[float]:
        appeals = [sum(math.exp(self.tastes[item].log_appeal) for item in items) for items in order]
        total = sum(appeals)
        return [appeal / total for appeal in appeals]

    def appeals(self, items: Sequence[str], meal: Meal) -> Floats:
        appeals = np.exp([self.tastes[item].at(meal) for item in items])
        return np.asarray(appeals * (len(items) / appeals.sum()))

    def regulars_shares(self, items: Sequence[str], meal: Meal) -> Floats:
        return np.bincount(self._usuals(items, meal), minlength=len(items)) / REGULARS

    def mean_pick(
        self, order: Order, meal: Meal, worth: Mapping[str, float], a_slot: float = 0
    ) -> float:
        """The exact mean, over all picks, of the dish's worth plus `a_slot` for each above it."""
        means = []
        for items in order:
            shares = self._browsers(items, meal)
            if regulars := self.habit.regulars:
                shares = (1 - regulars) * shares + regulars * self.regulars_shares(items, meal)
            means.append(shares @ [worth[item] + a_slot * slot for slot, item in enumerate(items)])
        return fmean(means, self.category_shares(order))

    def _browsers(self, items: Sequence[str], meal: Meal) -> Floats:
        appeals, depths = self.appeals(items, meal), np.arange(len(items)) / max(len(items) - 1, 1)
        pulls = self.habit.pull(appeals, depths, appeals.cumsum() - appeals)
        return np.asarray(pulls / pulls.sum())

    def _usuals(self, items: Sequence[str], meal: Meal) -> np.ndarray:
        tastes = (self.tastes[item] for item in items)
        return np.asarray(np.argmax([t.at(meal) + t.regulars_lean for t in tastes], axis=0))

    def _stars(self, picked: list[str], dice: random.Random) -> dict[str, int] | None:
        if not picked or dice.random() >= _GIVE_STARS:
            return None
        quality = fmean(self.tastes[item].quality for item in picked)
        parts = ("food", "drinks", "service", "menu")
        return {part: 1 + sum(dice.random() < quality for _ in range(4)) for part in parts}

    def _pass_time(self) -> None:
        self._parties += 1
        if self._kept_a_drift < 1 and self._parties % _PARTIES_A_DRIFT == 0:
            self.tastes.drift(self._kept_a_drift)
