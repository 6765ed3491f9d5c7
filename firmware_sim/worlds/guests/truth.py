"""What a world knows and a learner must find out: any order's true value, and the best order."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from firmware_sim.worlds.guests.parties import SCROLL_S, SEATED_S, Guests, Order
from firmware_sim.worlds.tastes import Floats, Meal


class Lift(NamedTuple):
    """In the tab, as shares of the tab under the other order."""

    mix: float  # from which dishes of each category are picked
    number: float  # from how many are picked in each

    @property
    def total(self) -> float:
        return self.mix + self.number


@dataclass(frozen=True)
class Truth:
    """Targets have the appliance's names. `revenue_rate` is the mean tab over the mean stay."""

    world: Guests
    prices: Mapping[str, int]
    costs: Mapping[str, int]

    def value(self, order: Order, meal: Meal, target: str) -> float:
        """The mean for a party that is shown this order. `feedback` is the mean over dishes."""
        if target == "revenue_rate":
            tab, stay = (self.value(order, meal, part) for part in ("tab_value", "duration"))
            return 60 * tab / stay
        portions = np.concatenate(self.world.portions(order, meal))
        worth = float(portions @ list(map(self._worth(target), chain(*order))))
        if target == "duration":
            slots = [slot for items in order for slot in range(len(items))]
            return SEATED_S + worth + SCROLL_S * float(portions @ slots)
        return worth / float(portions.sum()) if target == "feedback" else worth

    def lift(self, order: Order, over: Order, meal: Meal) -> Lift:
        """Mix is what the picks cost beyond their categories' mean picks under `over`."""
        (counts, tabs), (old_counts, old_tabs) = (self._sales(o, meal) for o in (order, over))
        at_old_prices, old_tab = counts @ (old_tabs / old_counts), old_tabs.sum()
        return Lift((tabs.sum() - at_old_prices) / old_tab, at_old_prices / old_tab - 1)

    def order_with_mix(self, over: Order, meal: Meal, mix: float) -> list[list[str]]:
        """An order near the way from `over` to the best, whose lift in mix is about `mix`."""
        orders = list(_steps(over, self.best_order(over, meal, "tab_value")))
        mixes = np.array([self.lift(order, over, meal).mix for order in orders])
        if mixes.max() < mix:
            raise ValueError(f"these guests' mix can be raised by only {mixes.max():.1%}")
        near = orders[np.abs(mixes - mix).argmin()]
        for _ in range(2):
            near = min(_nudges(near), key=lambda order: abs(self.lift(order, over, meal).mix - mix))
        return near

    def best_order(self, order: Order, meal: Meal, target: str) -> list[list[str]]:
        """The shortest stay, or the most of any other target."""

        def best(worth: Callable[[str], float], a_second: float = 0) -> list[list[str]]:
            tastes = self.world.tastes
            net = {item: worth(item) - a_second * tastes[item].seconds for item in chain(*order)}
            return self.world.best_order(order, meal, net, -a_second * SCROLL_S)

        def ratio(order: Order) -> float:
            return self.value(order, meal, target)

        if target == "duration":
            return best(lambda item: 0, a_second=1)
        if target == "revenue_rate":
            return _best_ratio(order, ratio, lambda rate: best(self.prices.__getitem__, rate / 60))
        worth = self._worth(target)
        if target == "feedback":
            return _best_ratio(order, ratio, lambda stars: best(lambda item: worth(item) - stars))
        return best(worth)

    def _worth(self, target: str) -> Callable[[str], float]:
        tastes = self.world.tastes
        worth: dict[str, Callable[[str], float]] = {
            "tab_value": self.prices.__getitem__,
            "margin": lambda item: self.prices[item] - self.costs[item],
            "duration": lambda item: tastes[item].seconds,
            "feedback": lambda item: 1 + 4 * tastes[item].quality,
        }
        return worth[target]

    def _sales(self, order: Order, meal: Meal) -> tuple[Floats, Floats]:
        """For each category, the dishes and the money of an average party."""
        portions = self.world.portions(order, meal)
        tabs = [
            n @ [self.prices[i] for i in items] for n, items in zip(portions, order, strict=True)
        ]
        return np.array([n.sum() for n in portions]), np.array(tabs)


def _steps(start: Order, end: Order) -> Iterator[list[list[str]]]:
    """From one order to another, a dish at a time: every category's first slot, then its second."""
    order = [list(items) for items in start]
    for slot in range(max(map(len, end))):
        for items, wanted in zip(order, end, strict=True):
            if slot < len(items):
                items.insert(slot, items.pop(items.index(wanted[slot])))
                yield [list(items) for items in order]


def _nudges(order: list[list[str]]) -> Iterator[list[list[str]]]:
    """The order itself, and each with two neighbours swapped."""
    yield order
    for number, items in enumerate(order):
        for slot in range(len(items) - 1):
            swapped = [*items[:slot], items[slot + 1], items[slot], *items[slot + 2 :]]
            yield [*order[:number], swapped, *order[number + 1 :]]


def _best_ratio(
    start: Order, ratio: Callable[[Order], float], best_at: Callable[[float], list[list[str]]]
) -> list[list[str]]:
    """Dinkelbach's method: maximise the top less the ratio so far times the bottom, and repeat."""
    order = [list(items) for items in start]
    while ratio(better := best_at(ratio(order))) > ratio(order):
        order = better
    return order
