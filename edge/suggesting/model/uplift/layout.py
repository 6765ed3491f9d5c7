"""A menu as arrays, and a basket as one of a few situations."""

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from itertools import compress
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from edge.menu.model import role_words
from edge.menu.model.menu import CategoryRole, Mask, Menu
from edge.menu.model.roles import role_of

Numbers = NDArray[np.integer[Any]]
Values = NDArray[np.float64]

ROLES = len(CategoryRole)
MAIN, SIDE, DRINK, DESSERT, EXTRA, OTHER = range(ROLES)
_ROLE_NUMBERS = {role: number for number, role in enumerate(CategoryRole)}
# How much of a role a basket has. SOME is less than one for each main, or of mains, several.
MISSING, SOME, ENOUGH = range(LEVELS := 3)
SIZES = 5  # the largest stands for any larger basket
_TOO_DEAR = 3  # times the usual price in its role
_PLACE_VALUES = LEVELS ** np.arange(ROLES)
_FILLINGS = LEVELS**ROLES


class Layout:
    """Items are numbered as in `menu.item_ids`."""

    def __init__(self, menu: Menu) -> None:
        self.menu, self.numbers = menu, menu.item_numbers
        self.category_ids = tuple(category.id for category in menu.categories)
        places = {id: number for number, id in enumerate(self.category_ids)}
        self.categories = np.array([places[menu.homes[id].id] for id in menu.items], np.intp)
        self.roles = np.array([_ROLE_NUMBERS[_role(menu, id)] for id in menu.items], np.intp)
        self.checksums = np.array([crc32(id.encode()) for id in menu.items], "<u4")
        # The roles that each item fills: its own, and those of a meal's parts.
        self.fills = [self._roles_filled_by(id) for id in menu.items]

    def __len__(self) -> int:
        return len(self.numbers)

    def is_like(self, other: "Layout") -> bool:
        """Then numbers, situations and `is_repriced` mean the same in both."""
        has_same_items = self.menu.item_ids == other.menu.item_ids and self.fills == other.fills
        return has_same_items and self._too_dear == other._too_dear

    def is_repriced(self, sold: Mapping[str, int]) -> bool:
        """Whether an item that is very dear today was sold for far less, as before a typing error.

        That sale would seem to show that guests take it at today's price.
        """
        dear = self._too_dear
        return any(price * _TOO_DEAR < dear[id] for id, price in sold.items() if id in dear)

    def known(self, items: Iterable[str]) -> list[int]:
        numbers = self.numbers
        return [numbers[item] for item in items if item in numbers]

    def situation(self, basket: Iterable[int]) -> int:
        """A code for the basket's size, and for how much it has of each role."""
        fills = [self.fills[item] for item in basket]
        return _situation(tuple(sorted(fills)))

    @cached_property
    def by_checksum(self) -> dict[int, int]:
        return {checksum: number for number, checksum in enumerate(self.checksums.tolist())}

    @cached_property
    def twins(self) -> list[list[int]]:
        """For each item, those that differ from it by a size at most."""
        return [self._by_product[key] for key in self.menu.product_keys.values()]

    @cached_property
    def inside(self) -> list[list[int]]:
        """For each item, its twins and those of its parts."""
        inside = self.menu.product_keys_inside.values()
        return [[item for key in keys for item in self._by_product[key]] for keys in inside]

    @cached_property
    def _by_product(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for number, key in enumerate(self.menu.product_keys.values()):
            found.setdefault(key, []).append(number)
        return found

    @cached_property
    def upgrades(self) -> dict[tuple[str, bool], int]:
        """A number for each item that can be an upgrade, with whether it is one as a meal."""
        menu = self.menu
        meals = [(id, True) for id, item in menu.items.items() if item.parts]
        sizes = [(id, False) for id in menu.items if len(menu.sizes_of(id)) > 1]
        return {upgrade: number for number, upgrade in enumerate(meals + sizes)}

    @cached_property
    def filled(self) -> Mask:
        """(items, roles)"""
        filled = np.zeros((len(self), ROLES), bool)
        for item, roles in enumerate(self.fills):
            filled[item, list(roles)] = True
        return filled

    @cached_property
    def usual_price(self) -> float:
        return _median(self.menu.prices)

    @cached_property
    def dearness(self) -> Values:
        """Each item's price, as a multiple of the usual one in its role."""
        prices = self.menu.prices
        usual = np.array([_median(prices[self.roles == role]) for role in range(ROLES)])
        return np.asarray(prices / usual[self.roles])

    @cached_property
    def is_ordinary(self) -> Mask:
        """Neither free nor priced like a party's tray."""
        return (self.dearness > 0) & (self.dearness <= _TOO_DEAR)

    @cached_property
    def _too_dear(self) -> dict[str, int]:
        """With their prices."""
        items = compress(self.menu.items.values(), self.dearness > _TOO_DEAR)
        return {item.id: item.price for item in items}

    @cached_property
    def is_sensible(self) -> Mask:
        """To suggest with no evidence for it."""
        return np.asarray(self.is_ordinary & (self.roles != OTHER))

    def by_role(self, values: Values) -> Values:
        return np.asarray(np.bincount(self.roles, values, ROLES), float)

    def _roles_filled_by(self, id: str) -> tuple[int, ...]:
        firsts = (item for part in self.menu.items[id].parts for item in self.known(part)[:1])
        own = int(self.roles[self.numbers[id]])
        return own, *sorted({int(self.roles[item]) for item in firsts} - {own})


def levels_in(situations: Numbers) -> Numbers:
    """(situations, roles)"""
    return np.asarray(situations[:, None] // _PLACE_VALUES % LEVELS)


def sizes_in(situations: Numbers) -> Numbers:
    return np.asarray(situations // _FILLINGS)


def lacking(situation: int) -> Mask:
    """For each role, whether the basket needs it to be a meal: a main, a side and a drink."""
    is_missing = levels_in(np.array([situation]))[0] == MISSING
    return np.asarray(is_missing & np.isin(np.arange(ROLES), (MAIN, SIDE, DRINK)))


@lru_cache(maxsize=1024)
def _situation(fills: tuple[tuple[int, ...], ...]) -> int:
    counts = np.bincount([role for roles in fills for role in roles], minlength=ROLES)
    levels = np.where(counts < counts[MAIN], SOME, ENOUGH)
    levels[MAIN] = SOME if counts[MAIN] > 1 else ENOUGH
    return int(min(len(fills), SIZES - 1) * _FILLINGS + levels * (counts > 0) @ _PLACE_VALUES)


def _role(menu: Menu, item: str) -> CategoryRole:
    """Its category's, but under a heading such as "Sides and drinks", what its name suggests."""
    role = role_of(menu, category := menu.homes[item])
    if role is CategoryRole.OTHER and role not in role_words.stated_by(category.name):
        return role_words.hinted_by(menu.items[item].name) or role
    return role


def _median(prices: Numbers) -> float:
    return float(np.median(prices[prices > 0])) if prices.any() else 1.0
