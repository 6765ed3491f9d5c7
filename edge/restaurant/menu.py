"""The menu, in the owner's order."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache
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


NO_MENU = Menu(0, ())
