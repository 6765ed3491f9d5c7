"""What a world knows and a learner must find out: any order's true value, and the best order."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from firmware_sim.worlds.guests.habits import Floats
from firmware_sim.worlds.guests.world import DISHES_A_PARTY, SCROLL_S, SEATED_S, Order, World
from firmware_sim.worlds.tastes import Meal

LARGEST_CATEGORY = 16  # the search doubles with each dish


@dataclass(frozen=True)
class Truth:
    """Targets have the appliance's names. `revenue_rate` is the mean tab over the mean stay."""

    world: World
    prices: Mapping[str, int]
    costs: Mapping[str, int]

    def value(self, order: Order, meal: Meal, target: str) -> float:
        """The mean for a party that is shown this order."""
        if target == "revenue_rate":
            tab, stay = (self.value(order, meal, part) for part in ("tab_value", "duration"))
            return 60 * tab / stay
        a_slot = SCROLL_S if target == "duration" else 0
        pick = self.world.mean_pick(order, meal, self._worth(target), a_slot)
        if target == "feedback":
            return pick
        return DISHES_A_PARTY * pick + (SEATED_S if target == "duration" else 0)

    def best_order(self, order: Order, meal: Meal, target: str) -> list[list[str]]:
        """The shortest stay, or the most of any other target."""
        if max(map(len, order)) > LARGEST_CATEGORY:
            raise ValueError(f"the best order is known for up to {LARGEST_CATEGORY} dishes")
        if target in ("tab_value", "margin", "feedback"):
            return [self._best_category(items, meal, self._worth(target), 0) for items in order]
        if target == "duration":
            return self._best_when_time_costs(order, meal, dict.fromkeys(self.prices, 0), 1)
        return _best_ratio(
            [list(items) for items in order],
            lambda order: self.value(order, meal, target) / 60,
            lambda rate: self._best_when_time_costs(order, meal, self.prices, rate),
        )

    def _worth(self, target: str) -> Mapping[str, float]:
        tastes = self.world.tastes
        worth: dict[str, Callable[[str], float]] = {
            "tab_value": self.prices.__getitem__,
            "margin": lambda item: self.prices[item] - self.costs[item],
            "duration": lambda item: tastes[item].seconds,
            "feedback": lambda item: 1 + 4 * tastes[item].quality,
        }
        return dict(zip(self.prices, map(worth[target], self.prices), strict=True))

    def _best_when_time_costs(
        self, order: Order, meal: Meal, takings: Mapping[str, int], a_second: float
    ) -> list[list[str]]:
        tastes = self.world.tastes
        worth = {item: takings[item] - a_second * tastes[item].seconds for item in chain(*order)}
        return [self._best_category(items, meal, worth, -a_second * SCROLL_S) for items in order]

    def _best_category(
        self, items: Sequence[str], meal: Meal, worth: Mapping[str, float], a_slot: float
    ) -> list[str]:
        """A dish's pull depends on which dishes are above it, but not on their order."""
        world, members = self.world, _subsets(len(items))
        appeals, slots = world.appeals(items, meal), members.sum(axis=1, keepdims=True)
        depths = slots / max(len(items) - 1, 1)
        pulls = world.habit.pull(appeals[None], depths, (members @ appeals)[:, None])
        picks = np.array([worth[item] for item in items]) + a_slot * slots
        usual = world.habit.regulars * world.regulars_shares(items, meal) * picks

        def best_above(mean: float, total_pull: float) -> list[int]:
            return _best_path(
                (1 - world.habit.regulars) * pulls * (picks - mean) / total_pull + usual
            )

        def browsers(path: list[int]) -> tuple[float, float]:
            cells = np.cumsum([0, *(1 << dish for dish in path[:-1])]), path
            return float(np.average(picks[cells], weights=pulls[cells])), float(pulls[cells].sum())

        path, tried = list(range(len(items))), []
        while path not in tried:
            tried.append(path)
            path = best_above(*browsers(path))
        orders = ([items[dish] for dish in path] for path in tried)
        return max(orders, key=lambda order: world.mean_pick([order], meal, worth, a_slot))


def _best_ratio(
    order: list[list[str]],
    ratio: Callable[[Order], float],
    best_at: Callable[[float], list[list[str]]],
) -> list[list[str]]:
    """Dinkelbach's method: maximise the top less the ratio so far times the bottom, and repeat."""
    while ratio(better := best_at(ratio(order))) > ratio(order):
        order = better
    return order


@cache
def _subsets(size: int) -> NDArray[np.int64]:
    """(2 ** size, size): row n holds the bits of n."""
    return np.asarray(np.arange(2**size)[:, None] >> np.arange(size) & 1)


def _best_path(gains: Floats) -> list[int]:
    """The order with the highest sum, where `gains[above, dish]` is for the set of those above."""
    members = _subsets(size := gains.shape[1])
    ahead, following = np.zeros(2**size), np.zeros(2**size, int)
    for placed in reversed(range(size)):
        above = np.flatnonzero(members.sum(axis=1) == placed)
        totals = gains[above] + ahead[above[:, None] | 1 << np.arange(size)]
        totals[members[above] == 1] = -np.inf
        ahead[above], following[above] = totals.max(axis=1), totals.argmax(axis=1)
    path: list[int] = []
    while len(path) < size:
        path.append(int(following[sum(1 << dish for dish in path)]))
    return path
