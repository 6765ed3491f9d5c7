"""The menu, in the owner's order."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.restaurant import limits

_ACCENTS = re.compile("[\u0300-\u036f]")


@lru_cache(maxsize=4096)
def slug(name: str) -> str:
    """An id that depends on the name alone, so every store derives the same one.

    Stored records and bundles hold these ids: the result must never change for a name.
    """
    plain = unicodedata.normalize("NFKD", name).casefold()
    plain = unicodedata.normalize("NFC", _ACCENTS.sub("", plain)).replace("+", " plus ")
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in plain).split()
    text = "-".join(words)
    if text and len(text) <= limits.ID_LENGTH:
        return text
    return hashlib.sha256(plain.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Item:
    id: str
    name: str
    price: int
    cost: int | None = None  # of one portion


@dataclass(frozen=True)
class Category:
    id: str
    name: str
    items: tuple[Item, ...]


class Dish(NamedTuple):
    """An item as listed in one category. An item listed in two has a position in each."""

    category: str
    item: str


@dataclass(frozen=True)
class Menu:
    """One version of the menu. Versions never change, so old sequences keep their meaning."""

    version: int
    categories: tuple[Category, ...]

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr(self.categories).encode()).hexdigest()[:16]

    @cached_property
    def items(self) -> dict[str, Item]:
        return {item.id: item for category in self.categories for item in category.items}

    @cached_property
    def item_ids(self) -> tuple[str, ...]:
        return tuple(self.items)

    @cached_property
    def prices(self) -> NDArray[np.int64]:
        return np.array([item.price for item in self.items.values()], np.int64)

    @cached_property
    def margins(self) -> NDArray[np.int64]:
        items = self.items.values()
        return np.array([i.price - self.cost_of(i.id, i.price) for i in items], np.int64)

    @cached_property
    def dishes(self) -> tuple[Dish, ...]:
        return tuple(Dish(c.id, item.id) for c in self.categories for item in c.items)

    @cached_property
    def spans(self) -> tuple[slice, ...]:
        """Where each category lies in `dishes`."""
        spans, start = [], 0
        for category in self.categories:
            spans.append(slice(start, start + len(category.items)))
            start += len(category.items)
        return tuple(spans)

    @cached_property
    def category_numbers(self) -> NDArray[np.intp]:
        """For each of `dishes`, the index of its category."""
        sizes = [len(category.items) for category in self.categories]
        return np.repeat(np.arange(len(sizes)), sizes)

    @cached_property
    def owners_ranking(self) -> NDArray[np.uint16]:
        return np.arange(len(self.dishes), dtype=np.uint16)

    @cached_property
    def listings(self) -> dict[str, list[int]]:
        """Where each item stands in `dishes`."""
        listings: dict[str, list[int]] = {}
        for index, dish in enumerate(self.dishes):
            listings.setdefault(dish.item, []).append(index)
        return listings

    @cached_property
    def costed(self) -> int:
        """How many items have a cost."""
        return sum(item.cost is not None for item in self.items.values())

    @property
    def has_margins(self) -> bool:
        return 2 * self.costed >= max(len(self.items), 1)

    def cost_of(self, item: str, unit_price: int) -> int:
        """An item without a cost is taken to cost the same share of its price as most others."""
        if (listed := self.items.get(item)) and listed.cost is not None:
            return listed.cost
        return round((listed.price if listed else unit_price) * self._usual_cost_share)

    @cached_property
    def _usual_cost_share(self) -> float:
        shares = [i.cost / i.price for i in self.items.values() if i.cost is not None and i.price]
        return median(shares) if shares else 0

    def places_in(self, older: "Menu") -> NDArray[np.intp]:
        """For each of `dishes`, its index in the older menu's, or one past the end if it is new.

        A dish is followed through a renamed category by its id, and through a new id by its name.
        """
        places, current = {dish: n for n, dish in enumerate(older.dishes)}, set(self.dishes)
        gone = {dish: n for dish, n in places.items() if dish not in current}
        by_id = {dish.item: n for dish, n in gone.items()}
        by_name = {slug(older.items[dish.item].name): n for dish, n in gone.items()}

        def place(dish: Dish) -> int:
            named = by_name.get(slug(self.items[dish.item].name), len(places))
            return places.get(dish, by_id.get(dish.item, named))

        return np.array(list(map(place, self.dishes)), np.intp)

    def places_among_neighbours_in(self, older: "Menu") -> NDArray[np.intp]:
        """As `places_in`, but a dish that came over from another category counts as new."""
        places, new = self.places_in(older), len(older.dishes)
        for span in self.spans:
            known = span.start + np.flatnonzero(places[span] != new)
            origins = older.category_numbers[places[known]]
            places[known[origins != np.bincount(origins, minlength=1).argmax()]] = new
        return places


NO_MENU = Menu(0, ())
