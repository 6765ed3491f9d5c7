"""The board of someone who knows the drivers' habits, but not what a car is about to order.

It keeps the appliance's promises: three offers, each of another dish, and none already in the
basket unless as an upgrade. It values an offer by what it adds to the whole order, with what later
boards can still earn. Those later boards are worked out by dynamic programming, for a car of
which only the roles in the basket and the numbers of boards and offers taken are known.
"""

from functools import cache
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from firmware_sim.worlds.drivers.cravings import Mood
from firmware_sim.worlds.drivers.stock import Offer
from firmware_sim.worlds.drivers.traffic import MOST_TAKEN, PLACES, Car, Traffic
from firmware_sim.worlds.tastes import Floats

_SHORTLIST = 6  # dishes, of which every possible board is tried
_HORIZON = 5  # boards. Few cars see more.


class BestBoard:
    def __init__(self, traffic: Traffic) -> None:
        self._traffic, self._stock = traffic, traffic.stock
        self._plain = [Offer(item) for item in self._stock.ids]
        self._ahead, self._after_no = cache(self._earned_ahead), cache(self._earned_after_no)
        self._offers = cache(self._work_out)

    def __call__(self, car: Car) -> list[Offer]:
        return self._offers(car)

    def _work_out(self, car: Car) -> list[Offer]:
        allowed = np.flatnonzero(self._stock.may_add(car.basket))
        offers = [self._plain[number] for number in allowed] + self._stock.upgrades(car.basket)
        return self._best_of(offers, car)[0] if offers else []

    def _best_of(self, offers: list[Offer], car: Car) -> tuple[list[Offer], float]:
        """With what that board and the later ones earn."""
        traffic, boards = self._traffic, car.boards + 1
        otherwise = self._after_no(car.mood, boards, car.taken)
        odds, gains = traffic.odds(car, offers), self._gains(offers, car) - otherwise
        by_dish: dict[str, int] = {}
        for number in np.argsort(-odds / (1 + odds) * gains, kind="stable").tolist():
            by_dish.setdefault(self._stock.dish[offers[number].item], number)
            if len(by_dish) == _SHORTLIST:
                break
        tried = np.array(list(by_dish.values()))[_boards(len(by_dish))]
        earned = (traffic.temper.glance(odds[tried]) * gains[tried]).sum(axis=1)
        return [offers[number] for number in tried[earned.argmax()]], otherwise + earned.max()

    def _gains(self, offers: list[Offer], car: Car) -> Floats:
        """Of taking each, with what later boards then earn."""
        traffic, stock, known, gains = self._traffic, self._stock, {}, []
        for offer in offers:
            replaced = traffic.replaced(car, offer)
            if (kind := (stock.fills[offer.item], replaced)) not in known:
                mood = traffic.mood_with(car.mood, offer.item, replaced)
                later = self._ahead(mood, car.boards + 1, car.taken + 1)
                known[kind] = traffic.gain(car, offer) - stock.price[offer.item] + later
            gains.append(stock.price[offer.item] + known[kind])
        return np.array(gains)

    def _earned_ahead(self, mood: Mood, boards: int, taken: int) -> float:
        if boards >= _HORIZON or taken >= MOST_TAKEN:
            return 0
        return self._best_of(self._plain, Car(mood, (), boards, taken))[1]

    def _earned_after_no(self, mood: Mood, boards: int, taken: int) -> float:
        cravings = self._traffic.cravings
        chances = np.bincount(cravings.kinds, cravings.next_chances(mood)).tolist()
        by_kind = zip(cravings.fills, chances, strict=True)
        return float(sum(p * self._ahead(mood.plus(f), boards, taken) for f, p in by_kind if p))


@cache
def _boards(offers: int) -> NDArray[np.intp]:
    return np.array(list(permutations(range(offers), min(offers, PLACES))))
