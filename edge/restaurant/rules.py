"""What may be offered at one moment. Every sequence and suggestion passes through here last."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from edge.restaurant.allergens import Allergens
from edge.restaurant.holds import Holds
from edge.restaurant.menu import Item, Mask, Menu


class Obstacle(StrEnum):
    SOLD_OUT = "sold_out"
    HOURS = "hours"
    PART = "part"  # of a meal, with nothing to choose in its place
    ALLERGEN = "allergen"


@dataclass(frozen=True)
class Rules:
    menu: Menu
    sold_out: frozenset[str] = frozenset()
    out_of_hours: frozenset[str] = frozenset()
    closed_categories: frozenset[str] = frozenset()
    never_suggested: frozenset[str] = frozenset()
    suggested_first: tuple[str, ...] = ()
    holds: Holds = Holds()  # noqa: RUF009 - frozen
    excluded: Allergens = frozenset()  # by this guest

    @cached_property
    def obstacles(self) -> dict[str, Obstacle]:
        """The items that are not available, and why."""
        found = ((id, self._obstacle(item)) for id, item in self.menu.items.items())
        return {id: obstacle for id, obstacle in found if obstacle}

    @cached_property
    def withheld(self) -> frozenset[str]:
        return frozenset(self.obstacles)

    @cached_property
    def available(self) -> frozenset[str]:
        return frozenset(self.menu.items) - self.withheld

    @cached_property
    def on_sale(self) -> Mask:
        """For each of the menu's dishes."""
        return np.array([self.obstacle_in(*dish) is None for dish in self.menu.dishes], bool)

    @cached_property
    def digest(self) -> str:
        """Changes whenever the rules could let something else through."""
        sets = self.available, self.closed_categories, self.never_suggested, self.excluded
        state = [*map(sorted, sets), list(self.obstacles.items()), self.suggested_first]
        return hashlib.sha256(repr(state).encode()).hexdigest()[:16]

    def obstacle_in(self, category: str, item: str) -> Obstacle | None:
        closed = Obstacle.HOURS if category in self.closed_categories else None
        return self.obstacles.get(item, closed)

    def to_show(self, category: str, items: Iterable[str]) -> list[str]:
        available = frozenset() if category in self.closed_categories else self.available
        return [item for item in items if item in available]

    def to_suggest(
        self,
        ranking: Iterable[str],
        basket: Iterable[str],
        picked: Collection[str],
        places: int,
        variety: bool = False,
    ) -> list[str]:
        """The best items for the places left.

        None is in the basket or part of a meal there, and no two are sizes of one thing.
        With `variety`, no category comes twice.
        """
        things, allowed, inside = self.menu.things, self._suggestable, self.menu.things_inside
        taken = {things[item] for item in picked}
        taken.update(*(inside.get(item, ()) for item in basket))
        categories = {self._categories[item] for item in picked} if variety else set()
        chosen: list[str] = []
        for item in ranking:
            if len(picked) + len(chosen) == places:
                break
            if item not in allowed or things[item] in taken:
                continue
            if variety and self._categories[item] in categories:
                continue
            chosen.append(item)
            taken.add(things[item])
            categories.add(self._categories[item])
        return chosen

    def _obstacle(self, item: Item) -> Obstacle | None:
        if own := self._own_obstacle(item.id):
            return own
        if any(all(map(self._own_obstacle, choice)) for choice in item.parts):
            return Obstacle.PART
        contained = self.menu.allergens[item.id]
        if self.excluded and (contained is None or contained & self.excluded):
            return Obstacle.ALLERGEN
        return None

    def _own_obstacle(self, item: str) -> Obstacle | None:
        if item in self.sold_out or item not in self.menu.items:
            return Obstacle.SOLD_OUT
        listed = (self.menu.dishes[dish].category for dish in self.menu.listings[item])
        closed = item in self.out_of_hours or self.closed_categories.issuperset(listed)
        return Obstacle.HOURS if closed else None

    @cached_property
    def _suggestable(self) -> frozenset[str]:
        return self.available - self.never_suggested

    @cached_property
    def _categories(self) -> dict[str, str]:
        return {dish.item: dish.category for dish in reversed(self.menu.dishes)}
