"""The demo's drivers, who like any suggestion half as much again. No benchmark scores on them."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from firmware_sim.worlds.drivers.arrivals import Show
from firmware_sim.worlds.menus import Categories

_APPEAL_SIGMA = 0.8
_MORNING_ENDS = 11


@cache
def _plain_appeal(item: str) -> float:
    return random.Random(item).lognormvariate(0, _APPEAL_SIGMA)


@dataclass(frozen=True)
class Drivers:
    """Tastes follow from item ids, so they fit any menu and every lane meets the same ones."""

    goes_with: Mapping[str, Sequence[str]] = field(default_factory=dict)
    mornings: Sequence[str] = ()  # items wanted mostly before 11:00

    def baskets(
        self, menu: Categories, show: Show, hour: int, dice: random.Random
    ) -> Iterator[list[str]]:
        on_sale = [item["id"] for category in menu for item in category["items"]]
        basket: list[str] = []
        offered: list[str] = []
        while item := self.next_item(on_sale, basket, offered, hour, dice):
            basket = [*basket, item]
            offered = [offer.item for offer in show(basket) if not offer.replaces]
            yield basket

    def next_item(
        self,
        on_sale: Sequence[str],
        basket: Sequence[str],
        offered: Sequence[str],
        hour: int,
        dice: random.Random,
    ) -> str | None:
        """What a driver adds next, or None once the order is complete."""
        if basket and dice.random() < 0.15 * len(basket):
            return None
        pulls = {item: self._appeal(item, hour) for item in on_sale if item not in basket}
        for item in pulls.keys() & offered:
            pulls[item] *= 1.5
        if basket and dice.random() < 0.7:
            partners = self._partners(basket[-1], on_sale)
            pulls = {item: pull for item, pull in pulls.items() if item in partners} or pulls
        return dice.choices(list(pulls), list(pulls.values()))[0] if pulls else None

    def _appeal(self, item: str, hour: int) -> float:
        if item in self.mornings:
            return _plain_appeal(item) * (6 if hour < _MORNING_ENDS else 0.1)
        return _plain_appeal(item)

    def _partners(self, item: str, on_sale: Sequence[str]) -> Sequence[str]:
        if self.goes_with:
            return self.goes_with.get(item, ())
        return random.Random(f"with {item}").choices(sorted(on_sale), k=3)
