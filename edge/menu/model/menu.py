"""The menu, in the owner's order."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from functools import cached_property
from itertools import accumulate, pairwise
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.core.names import slug, without_size
from edge.menu.model.allergens import Allergen, Allergens
from edge.menu.model.diets import Diet
from edge.menu.model.dishes import Dish, Named, dishes_among

# Indexes into a menu's dishes, category after category.
Ranking = NDArray[np.uint16]
Mask = NDArray[np.bool]


@dataclass(frozen=True)
class Translation:
    language: str
    name: str | None = None
    description: str | None = None


@dataclass(frozen=True)
class Choice:
    id: str  # unique in the whole menu
    name: str
    price: int = 0  # added to the item's
    allergens: tuple[Allergen, ...] | None = None  # that it adds. None if never entered.
    translations: tuple[Translation, ...] = ()


@dataclass(frozen=True)
class OptionGroup:
    """Items share a group by its id. In one menu, groups with the same id are equal."""

    id: str
    name: str
    min: int
    max: int
    choices: tuple[Choice, ...]
    translations: tuple[Translation, ...] = ()


@dataclass(frozen=True)
class Item:
    """Something with one price. Each size of a dish is an item of its own."""

    id: str
    name: str
    price: int
    cost: int | None = None  # of one portion
    size: str | None = None
    size_of: str | None = None  # the dish's name
    parts: tuple[tuple[str, ...], ...] = ()  # of a meal: for each, the items to choose from
    description: str | None = None
    photo: str | None = None
    translations: tuple[Translation, ...] = ()
    allergens: tuple[Allergen, ...] | None = None  # None if never entered
    options: tuple[OptionGroup, ...] = ()
    kcal: int | None = None
    diets: tuple[Diet, ...] = ()  # sorted
    last_day: date | None = None  # of a special: the last business day on which it is sold


class CategoryRole(StrEnum):
    """The part that a category's dishes play in a meal."""

    MAIN = "main"
    SIDE = "side"
    DRINK = "drink"
    DESSERT = "dessert"
    EXTRA = "extra"
    OTHER = "other"


@dataclass(frozen=True)
class Category:
    id: str
    name: str
    items: tuple[Item, ...]
    translations: tuple[Translation, ...] = ()
    role: CategoryRole | None = None  # None until the owner has confirmed one


class Listing(NamedTuple):
    """An item as listed in one category. An item listed in two has a position in each."""

    category: str
    item: str


@dataclass(frozen=True)
class Menu:
    """One version of the menu. Versions never change, so old sequences keep their meaning."""

    version: int
    categories: tuple[Category, ...]

    def __hash__(self) -> int:
        return hash(self.version)  # far quicker than hashing every dish

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr(self.categories).encode()).hexdigest()[:16]

    @cached_property
    def items(self) -> dict[str, Item]:
        return {item.id: item for category in self.categories for item in category.items}

    @cached_property
    def groups(self) -> dict[str, OptionGroup]:
        return {group.id: group for item in self.items.values() for group in item.options}

    @cached_property
    def choices(self) -> dict[str, Choice]:
        return {choice.id: choice for group in self.groups.values() for choice in group.choices}

    @cached_property
    def entries(self) -> dict[str, Item | Choice]:
        """All that has a price and allergens: the items, and then the choices."""
        return {**self.items, **self.choices}

    @cached_property
    def photos(self) -> frozenset[str]:
        return frozenset(item.photo for item in self.items.values() if item.photo)

    @cached_property
    def items_offering(self) -> dict[str, list[str]]:
        """For each choice, the items that have its group."""
        users: dict[str, list[str]] = {id: [] for id in self.groups}
        for item in self.items.values():
            for group in item.options:
                users[group.id].append(item.id)
        return {c.id: users[id] for id, group in self.groups.items() for c in group.choices}

    @cached_property
    def meals_with(self) -> dict[str, list[str]]:
        """For each item that is a part, the meals that may come with it."""
        meals: dict[str, list[str]] = {}
        for id in self.items:
            for part in self._with_parts(id)[1:]:
                meals.setdefault(part, []).append(id)
        return meals

    @cached_property
    def item_ids(self) -> tuple[str, ...]:
        return tuple(self.items)

    @cached_property
    def item_numbers(self) -> dict[str, int]:
        """Where each item stands in `item_ids`."""
        return {id: number for number, id in enumerate(self.items)}

    @cached_property
    def prices(self) -> NDArray[np.int64]:
        return np.array([item.price for item in self.items.values()], np.int64)

    @cached_property
    def margins(self) -> NDArray[np.int64]:
        items = self.items.values()
        return np.array([i.price - self.cost_of(i.id, i.price) for i in items], np.int64)

    @cached_property
    def listings(self) -> tuple[Listing, ...]:
        return tuple(Listing(c.id, item.id) for c in self.categories for item in c.items)

    @cached_property
    def spans(self) -> tuple[slice, ...]:
        """Where each category lies in `listings`."""
        ends = accumulate((len(category.items) for category in self.categories), initial=0)
        return tuple(slice(start, end) for start, end in pairwise(ends))

    @cached_property
    def listed_items(self) -> NDArray[np.object_]:
        """The id of each listing's item."""
        return np.array([listing.item for listing in self.listings], object)

    @cached_property
    def category_numbers(self) -> NDArray[np.intp]:
        """For each of `listings`, the index of its category."""
        sizes = [len(category.items) for category in self.categories]
        return np.repeat(np.arange(len(sizes)), sizes)

    @cached_property
    def owners_ranking(self) -> Ranking:
        """As listed, but with each dish's sizes side by side where the first of them is."""
        return self.gathered(np.arange(len(self.listings), dtype=np.uint16))

    @cached_property
    def owners_places(self) -> NDArray[np.intp]:
        """For each of `listings`, its index in the owner's ranking."""
        return np.argsort(self.owners_ranking)

    @cached_property
    def owners_runs(self) -> list[list[int]]:
        return self.runs(self.owners_ranking)

    @cached_property
    def first_sizes(self) -> NDArray[np.intp]:
        """For each of `listings`, the index of its dish's first size in that category."""
        first: dict[tuple[str, str], int] = {}
        dishes = ((category, self.sizes_of(item)[0]) for category, item in self.listings)
        return np.array([first.setdefault(dish, n) for n, dish in enumerate(dishes)], np.intp)

    def is_laid_out_as(self, other: "Menu") -> bool:
        """A ranking of either is one of the other too."""
        return self.listings == other.listings and np.array_equal(
            self.first_sizes, other.first_sizes
        )

    def gathered(self, ranking: Ranking) -> Ranking:
        """The other sizes of a dish come up to follow the one that is ranked first."""
        dishes = self.first_sizes[ranking]
        _, first, numbers = np.unique(dishes, return_index=True, return_inverse=True)
        return ranking[np.argsort(first[numbers], kind="stable")]

    def runs(self, ranking: Ranking) -> list[list[int]]:
        """Each dish's sizes, dish after dish."""
        runs: dict[int, list[int]] = {}
        for dish, size in zip(self.first_sizes[ranking].tolist(), ranking.tolist(), strict=True):
            runs.setdefault(dish, []).append(size)
        return list(runs.values())

    @cached_property
    def listings_of(self) -> dict[str, list[int]]:
        """Where each item stands in `listings`."""
        listings: dict[str, list[int]] = {}
        for index, dish in enumerate(self.listings):
            listings.setdefault(dish.item, []).append(index)
        return listings

    @cached_property
    def product_keys(self) -> dict[str, str]:
        """For each item, its name without any size. Near twins share one, even if two dishes."""
        return {id: without_size(item.size_of or item.name) for id, item in self.items.items()}

    @cached_property
    def product_keys_inside(self) -> dict[str, set[str]]:
        """For each item, its own product key and those of all the parts that it may come with."""
        keys = self.product_keys
        return {id: {keys[part] for part in self._with_parts(id) if part in keys} for id in keys}

    def name_of(self, item: str) -> str:
        """An item that is not listed goes by its id."""
        return self.items[item].name if item in self.items else item

    @cached_property
    def homes(self) -> dict[str, Category]:
        """For each item, the first category that lists it."""
        return {item.id: c for c in reversed(self.categories) for item in c.items}

    def sizes_of(self, item: str) -> tuple[str, ...]:
        """The item and the other sizes of its dish, in the owner's order."""
        return self._dishes[item].sizes if item in self.items else (item,)

    def with_sizes(self, item: str) -> set[str]:
        """A rule for plain fries covers every size, and one for large fries only those.

        Once plain fries have left the menu, their rule still covers the sizes that are left.
        A dish with a plain size of its own is another one.
        """
        if item in self.items:
            return set(self.sizes_of(item)) if self._is_plain(item) else {item}
        dishes = (dish.sizes for dish in self.dishes_called(item) if not dish.is_course)
        return {item}.union(*(sizes for sizes in dishes if not any(map(self._is_plain, sizes))))

    def _is_plain(self, item: str) -> bool:
        return slug(self.items[item].name) == self._dishes[item].key

    def under(self, category: str) -> set[str]:
        """What sells out with a category: its items wherever they are listed, and their sizes."""
        items = (item for found in self.categories if found.id == category for item in found.items)
        return set[str]().union(*(self.with_sizes(item.id) for item in items))

    def dishes_called(self, key: str) -> list[Dish]:
        return self._dishes_by_key.get(key, [])

    @cached_property
    def _dishes(self) -> dict[str, Dish]:
        def named(item: Item) -> Named:
            listed = (self.listings[dish].category for dish in self.listings_of[item.id])
            return Named(item.id, item.name, item.size_of, frozenset(listed))

        return dishes_among(list(map(named, self.items.values())))

    @cached_property
    def _dishes_by_key(self) -> dict[str, list[Dish]]:
        found: dict[str, list[Dish]] = {}
        for dish in dict.fromkeys(self._dishes.values()):
            for key in {dish.key, *(slug(self.items[id].size_of or dish.key) for id in dish.sizes)}:
                found.setdefault(key, []).append(dish)
        return found

    @cached_property
    def allergens(self) -> dict[str, Allergens | None]:
        """A meal has those of every part that it may come with. None where any is unknown."""

        def contained(item: Item) -> Allergens | None:
            parts = [self.items.get(part) for part in self._with_parts(item.id)[1:]]
            lists = [part.allergens if part else None for part in parts] or [item.allergens]
            if None in lists:
                return None
            return frozenset(item.allergens or ()).union(*filter(None, lists))

        return {id: contained(item) for id, item in self.items.items()}

    def _with_parts(self, item: str) -> list[str]:
        return [item, *(part for choice in self.items[item].parts for part in choice)]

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


NO_MENU = Menu(0, ())


def with_items(
    categories: tuple[Category, ...], changed: Mapping[str, Item]
) -> tuple[Category, ...]:
    return tuple(replace(c, items=tuple(changed.get(i.id, i) for i in c.items)) for c in categories)
