"""What all invented guests share: the size of a party, its stay and its stars."""

import random
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from firmware_sim.worlds.tastes import Floats, Meal, Tastes

Order = Sequence[Sequence[str]]  # each category's items, as shown

PARTY_SIZES = {1: 0.22, 2: 0.49, 3: 0.14, 4: 0.11, 6: 0.04}
COVERS = fmean(PARTY_SIZES, PARTY_SIZES.values())
SEATED_S = 1200
SCROLL_S = 4  # for each dish passed on the way to a pick
_DURATION_SIGMA = 0.2
_GIVE_STARS = 0.25


@dataclass(frozen=True)
class Party:
    covers: int
    items: list[str]
    duration_s: int
    feedback: dict[str, int] | None


class Pick(NamedTuple):
    item: str
    slot: int


class Guests(ABC):
    def __init__(self, seed: int) -> None:
        self.tastes = Tastes(seed)

    def party(self, order: Order, meal: Meal, dice: random.Random) -> Party:
        covers = dice.choices(list(PARTY_SIZES), list(PARTY_SIZES.values()))[0]
        picks = self._picks([tuple(items) for items in order if items], meal, covers, dice)
        picked, scrolled = [pick.item for pick in picks], sum(pick.slot for pick in picks)
        seconds = SEATED_S + SCROLL_S * scrolled + sum(self.tastes[i].seconds for i in picked)
        seconds *= dice.lognormvariate(-(_DURATION_SIGMA**2) / 2, _DURATION_SIGMA)
        return Party(covers, picked, round(seconds), self._stars(picked, dice))

    @abstractmethod
    def portions(self, order: Order, meal: Meal) -> list[Floats]:
        """For each category, how many of each dish a party orders on average."""

    @abstractmethod
    def best_order(
        self, order: Order, meal: Meal, worth: Mapping[str, float], a_slot: float
    ) -> list[list[str]]:
        """The most worth a party, where each pick also earns `a_slot` for each dish above it."""

    @abstractmethod
    def _picks(self, order: Order, meal: Meal, covers: int, dice: random.Random) -> list[Pick]: ...

    def _stars(self, picked: list[str], dice: random.Random) -> dict[str, int] | None:
        if not picked or dice.random() >= _GIVE_STARS:
            return None
        quality = fmean(self.tastes[item].quality for item in picked)
        parts = ("food", "drinks", "service", "menu")
        return {part: 1 + sum(dice.random() < quality for _ in range(4)) for part in parts}
