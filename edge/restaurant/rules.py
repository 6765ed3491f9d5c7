"""What may be offered. Every sequence and suggestion passes through here last."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from edge.restaurant.menu import Menu
from edge.restaurant.sizes import without_size


@dataclass(frozen=True)
class Rules:
    menu: Menu
    sold_out: frozenset[str]

    @cached_property
    def available(self) -> frozenset[str]:
        return frozenset(self.menu.items) - self.sold_out

    @cached_property
    def withheld(self) -> frozenset[str]:
        return frozenset(self.menu.items) - self.available

    @cached_property
    def digest(self) -> str:
        """Changes whenever the rules could let something else through."""
        return hashlib.sha256(repr(sorted(self.available)).encode()).hexdigest()[:16]

    def to_show(self, items: Iterable[str]) -> list[str]:
        available = self.available
        return [item for item in items if item in available]

    def to_suggest(
        self,
        ranking: Iterable[str],
        basket: Iterable[str],
        picked: Collection[str],
        places: int,
        variety: bool = False,
    ) -> list[str]:
        """The best items for the places left: none in the basket, and no two sizes of one thing.

        With `variety`, no category comes twice.
        """
        things, available = self._things, self.available
        taken = {things[item] for item in (*basket, *picked) if item in things}
        categories = {self._categories[item] for item in picked} if variety else set()
        chosen: list[str] = []
        for item in ranking:
            if len(picked) + len(chosen) == places:
                break
            if item not in available or things[item] in taken:
                continue
            if variety and self._categories[item] in categories:
                continue
            chosen.append(item)
            taken.add(things[item])
            categories.add(self._categories[item])
        return chosen

    @cached_property
    def _things(self) -> dict[str, str]:
        return {id: without_size(item.name) for id, item in self.menu.items.items()}

    @cached_property
    def _categories(self) -> dict[str, str]:
        return {dish.item: dish.category for dish in reversed(self.menu.dishes)}
