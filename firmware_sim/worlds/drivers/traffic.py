"""Drivers who order an item at a time, and see the board after each.

At a board a driver takes one offer or none. With none, the order goes on or ends as it would have
without a board. An offer that is taken fills its role, so it may cost a later sale.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

import numpy as np

from firmware_sim.worlds.drivers.cravings import Cravings, Hunger, Mood, has_room
from firmware_sim.worlds.drivers.responses import Glance, Sight, Temptation
from firmware_sim.worlds.drivers.stock import MAIN, ROLES, Basket, Offer
from firmware_sim.worlds.tastes import Floats, Meal

PLACES = 3
MOST_TAKEN = 3  # offers, by one car


@dataclass(frozen=True)
class Temper:
    temptation: Temptation
    glance: Glance
    hunger: Hunger = field(default_factory=Hunger)
    swaps: bool = False  # an offer for which there is no room replaces the latest of its role
    item_sigma: float = 0.5  # of the log charm
    role_sigma: float = 0.3


class Car(NamedTuple):
    mood: Mood
    basket: Basket = ()
    boards: int = 0
    taken: int = 0
    declined: frozenset[str] = frozenset()


class Stop(NamedTuple):
    """One look at the board."""

    car: Car
    offers: Sequence[Offer]
    chances: Floats  # that each is taken
    gain: float  # in the mean spend, over no board from here on


Board = Callable[[Car], Sequence[Offer]]  # a real one goes by the basket alone


class Traffic:
    def __init__(self, temper: Temper, cravings: Cravings, seed: int = 0) -> None:
        """`seed` decides how well each item sells from a board."""
        self.temper, self.cravings, self.stock = temper, cravings, (stock := cravings.stock)
        self._charm = np.array([self._charm_of(item, seed) for item in stock.ids])
        mains = stock.prices[stock.roles == MAIN].tolist()
        self._usual_main = max(median(mains or [1]), 1)
        self._rivals = np.bincount(stock.roles)[stock.roles]

    def visit(self, board: Board, meal: Meal, dice: random.Random) -> Iterator[Stop]:
        """The last stop's basket is the order. The sum of the gains is an unbiased estimate of
        what the board adds to it, with far less noise than the order itself."""
        car = self._goes_on(Car(Mood(meal)), dice)
        while car:
            offers = () if is_second_helping(car) else board(car)[:PLACES]
            stop = self.stop(car, offers)
            yield stop
            if (place := _draw(stop.chances, dice)) is not None:
                car = self.taking(car, offers, offers[place])
            else:
                car = self._goes_on(self.declining(car, offers), dice)

    def stop(self, car: Car, offers: Sequence[Offer]) -> Stop:
        if not offers:
            return Stop(car, offers, np.zeros(0), 0)
        chances = self.temper.glance(self.odds(car, offers))
        return Stop(car, offers, chances, float(chances @ [self.gain(car, o) for o in offers]))

    def odds(self, car: Car, offers: Sequence[Offer]) -> Floats:
        stock, mood = self.stock, car.mood
        items = np.array([stock.numbers[offer.item] for offer in offers])
        replaced = [self.replaced(car, offer) for offer in offers]
        is_upgrade = np.array([bool(offer.replaces) for offer in offers])
        sight = Sight(
            role=stock.roles[items],
            wanted=self.cravings.next_chances(mood)[items],
            liking=(self.cravings.shares(mood.meal, mood.style) * self._rivals)[items],
            charm=self._charm[items],
            extra=(stock.prices[items] - list(map(stock.spend, replaced))) / self._usual_main,
            has_room=np.take(
                [has_room(mood.counts, r) for r in range(len(ROLES))], stock.roles[items]
            ),
            is_upgrade=is_upgrade,
            is_swap=np.array(list(map(bool, replaced))) & ~is_upgrade,
            was_declined=np.array([offer.item in car.declined for offer in offers]),
            boards=car.boards,
            taken=car.taken,
        )
        return self.temper.temptation(sight) * (car.taken < MOST_TAKEN)

    def gain(self, car: Car, offer: Offer) -> float:
        """What taking it adds to the mean spend, if no board follows."""
        replaced, to_come = self.replaced(car, offer), self.cravings.spend_to_come
        extra = self.stock.price[offer.item] - self.stock.spend(replaced)
        return extra + to_come(self.mood_with(car.mood, offer.item, replaced)) - to_come(car.mood)

    def replaced(self, car: Car, offer: Offer) -> Basket:
        stock, role = self.stock, self.stock.role[offer.item]
        if offer.replaces or not self.temper.swaps or has_room(car.mood.counts, role):
            return offer.replaces
        fills = stock.fills[offer.item]
        return tuple(item for item in car.basket if stock.fills[item] == fills)[-1:]

    def mood_with(self, mood: Mood, item: str, replaced: Basket = ()) -> Mood:
        for gone in replaced:
            mood = mood.plus(tuple(-count for count in self.stock.fills[gone]))
        if mood.style is None:
            mood = mood._replace(style=self.cravings.styles[item])
        return mood.plus(self.stock.fills[item])

    def taking(self, car: Car, offers: Sequence[Offer], taken: Offer) -> Car:
        basket, replaced = list(car.basket), self.replaced(car, taken)
        for item in replaced:
            basket.remove(item)
        return self.declining(car, offers)._replace(
            mood=self.mood_with(car.mood, taken.item, replaced),
            basket=(*basket, taken.item),
            taken=car.taken + 1,
        )

    def declining(self, car: Car, offers: Sequence[Offer]) -> Car:
        declined = car.declined.union(offer.item for offer in offers)
        return car._replace(boards=car.boards + 1, declined=declined)

    def adding(self, car: Car, item: str) -> Car:
        return car._replace(mood=self.mood_with(car.mood, item), basket=(*car.basket, item))

    def _goes_on(self, car: Car, dice: random.Random) -> Car | None:
        number = _draw(self.cravings.next_chances(car.mood), dice)
        return None if number is None else self.adding(car, self.stock.ids[number])

    def _charm_of(self, item: str, seed: int) -> float:
        def draw(key: object, sigma: float) -> float:
            return random.Random(f"{seed} charm {key}").lognormvariate(-(sigma**2) / 2, sigma)

        role, dish = self.stock.role[item], self.stock.dish[item]
        return draw(role, self.temper.role_sigma) * draw(dish, self.temper.item_sigma)


def is_second_helping(car: Car) -> bool:
    """The board stays as it was, so the driver does not look at it again."""
    return car.basket[-1] in car.basket[:-1]


def _draw(chances: Floats, dice: random.Random) -> int | None:
    number = int(chances.cumsum().searchsorted(dice.random(), side="right"))
    return number if number < len(chances) else None
