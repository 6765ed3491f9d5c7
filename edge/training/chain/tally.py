"""Counts of a store's baskets. Added up, they are all that the driver learns of the chain."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import NamedTuple

from edge.cluster.rejects import Rejects
from edge.errors import BadInput
from edge.restaurant import limits
from edge.restaurant.menu import Item
from edge.suggesting.history import PastBasket

UNDATED = date(1900, 1, 1)


class Listing(NamedTuple):
    """An item, as the store that sold most of it has it."""

    sold: int
    store: str
    category: str
    item: Item


class Span(NamedTuple):
    baskets: int
    last_day: date


@dataclass
class Tally:
    rows: int = 0
    rows_skipped: Counter[str] = field(default_factory=Counter)
    rejects: Rejects = field(default_factory=Rejects)
    orders_apart: Counter[str] = field(default_factory=Counter)
    zoneless: int = 0
    stores: dict[str, Span] = field(default_factory=dict)
    days: Counter[date] = field(default_factory=Counter)
    latest: dict[date, datetime] = field(default_factory=dict)  # each day's last order
    items: Counter[str] = field(default_factory=Counter)
    listings: dict[str, Listing] = field(default_factory=dict)
    context: Counter[tuple[str, str]] = field(default_factory=Counter)

    def count(self, store: str, day: date | None, basket: PastBasket) -> None:
        """Call oldest first."""
        self.days[day := day or UNDATED] += 1
        self.stores[store] = Span(self.stores.get(store, (0,))[0] + 1, day)
        if basket.placed_by:
            self.latest[day] = max(basket.placed_by, self.latest.get(day, basket.placed_by))
        self.items.update(basket.items)
        self.context.update(basket.context.features().items())

    def describe(self, items: Mapping[str, Item], categories: Mapping[str, str]) -> None:
        store = min(self.stores, default="")
        self.listings = {
            id: Listing(sold, store, categories.get(id, "Menu"), items[id])
            for id, sold in self.items.items()
        }

    def add(self, other: "Tally") -> None:
        self.rows += other.rows
        self.zoneless += other.zoneless
        self.stores |= other.stores
        self.rejects.merge(other.rejects)
        for name in ("rows_skipped", "orders_apart", "days", "items", "context"):
            getattr(self, name).update(getattr(other, name))
        for day, moment in other.latest.items():
            self.latest[day] = max(moment, self.latest.get(day, moment))
        for id, listing in other.listings.items():
            self.listings[id] = max(listing, self.listings.get(id, listing), key=lambda x: x[:2])
        if len(self.items) > limits.FILE_ITEMS:
            raise BadInput(
                f"the stores sell over {limits.FILE_ITEMS:,} different items; if each has ids of "
                "its own, pass --column item-id= to go by names"
            )
