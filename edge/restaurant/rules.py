"""What may be offered. Every sequence and suggestion passes through here last."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from edge.restaurant.menu import Menu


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

    def to_suggest(self, ranking: Iterable[str], basket: Collection[str]) -> Iterator[str]:
        return (item for item in ranking if item in self.available and item not in basket)
