"""What invented guests think of each dish. It follows from a seed and the id, so any menu fits."""

import math
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Meal = Literal["lunch", "dinner"]

APPEAL_SIGMA = 0.8
REGULARS = 60
_MEAL_SIGMA = 0.3
_LUNCH_HOURS = range(5, 16)


def meal_at(hour: int) -> Meal:
    return "lunch" if hour in _LUNCH_HOURS else "dinner"


@dataclass
class Taste:
    log_appeal: float
    dinner_lean: float  # how much higher the log appeal is at dinner than at lunch
    seconds: float  # that it adds to a visit
    quality: float  # the chance of earning each star beyond the first
    regulars_lean: Floats  # Gumbel noise: each regular's usual is the dish that tops the sum

    def at(self, meal: Meal) -> float:
        return self.log_appeal + self.dinner_lean * (0.5 if meal == "dinner" else -0.5)


class Tastes(dict[str, Taste]):
    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._fashion = random.Random(f"{seed} fashion")

    def __missing__(self, item: str) -> Taste:
        dice = random.Random(f"{self._seed} {item}")
        self[item] = Taste(
            log_appeal=dice.gauss(0, APPEAL_SIGMA),
            dinner_lean=dice.gauss(0, _MEAL_SIGMA * math.sqrt(2)),
            seconds=130 * dice.lognormvariate(0, 0.6),
            quality=dice.betavariate(4.5, 1.5),
            regulars_lean=np.random.default_rng(dice.getrandbits(64)).gumbel(size=REGULARS),
        )
        return self[item]

    def appeals(self, items: Sequence[str], meal: Meal) -> Floats:
        """Their mean is 1."""
        appeals = np.exp([self[item].at(meal) for item in items])
        return np.asarray(appeals * (len(items) / appeals.sum()))

    def drift(self, kept: float) -> None:
        """Move every appeal met so far. `kept` is the correlation of the new with the old."""
        self._move(kept, self._fashion)

    def localise(self, items: Iterable[str], place: str, kept: float) -> None:
        """Make these the tastes of one of a chain's stores, before any guest has come."""
        for item in items:
            self.__missing__(item)
        self._move(kept, random.Random(f"{self._seed} {place}"))

    def _move(self, kept: float, dice: random.Random) -> None:
        for _, taste in sorted(self.items()):
            fresh = dice.gauss(0, APPEAL_SIGMA)
            taste.log_appeal = kept * taste.log_appeal + math.sqrt(1 - kept**2) * fresh
