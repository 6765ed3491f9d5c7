"""A menu as drivers see it, and what a board may offer from it."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firmware_sim.worlds.menus import Categories, items_of

ROLES = ("main", "side", "drink", "dessert", "extra")
MAIN, SIDE, DRINK, DESSERT, EXTRA = range(len(ROLES))

Basket = tuple[str, ...]  # an item that is ordered twice is in it twice
Counts = tuple[int, ...]  # for each role


class Offer(NamedTuple):
    item: str
    replaces: tuple[str, ...] = ()  # if it is an upgrade


class Stock:
    def __init__(self, menu: Categories) -> None:
        self.items, roles = items_of(menu), _roles(menu)
        self.ids = list(self.items)
        self.numbers = {id: number for number, id in enumerate(self.ids)}
        self.price: dict[str, int] = {id: item["price"] for id, item in self.items.items()}
        self.dish = {id: str(item.get("size_of", item["name"])) for id, item in self.items.items()}
        self.parts = {id: item.get("parts", ()) for id, item in self.items.items()}
        self.role = {id: roles[id] for id in self.ids}
        self.fills = {id: self._fills(id) for id in self.ids}
        self.prices = np.array(list(self.price.values()), float)
        self.roles = np.array(list(self.role.values()), int)
        self._rules_out = {id: self._same_dish(id) for id in self.ids}

    def spend(self, basket: Sequence[str]) -> int:
        return sum(self.price[item] for item in basket)

    def may_add(self, basket: Basket) -> NDArray[np.bool]:
        """Nothing in the basket or in one of its meals, in any size."""
        return np.asarray(~np.any([self._rules_out[item] for item in basket], axis=0))

    def upgrades(self, basket: Basket) -> list[Offer]:
        """Dearer sizes, and meals. A meal takes in the parts that are in the basket already."""
        offers = []
        for id in self.ids:
            if parts := self.parts[id]:
                held = [next((item for item in basket if item in part), None) for part in parts]
                offers += [Offer(id, tuple(filter(None, held)))] if held[0] else []
            else:
                offers += [Offer(id, (i,)) for i in set(basket) if self.dish[i] == self.dish[id]]
        new = (offer for offer in offers if offer.item not in basket)
        return sorted(offer for offer in new if self.price[offer.item] > self.spend(offer.replaces))

    def _fills(self, id: str) -> Counts:
        roles = [self.role[part[0]] for part in self.parts[id] if part and part[0] in self.role]
        return tuple(map((roles or [self.role[id]]).count, range(len(ROLES))))

    def _same_dish(self, id: str) -> NDArray[np.bool]:
        dishes = {self.dish.get(item) for part in ([id], *self.parts[id]) for item in part}
        return np.array([dish in dishes for dish in self.dish.values()])


def _roles(menu: Categories) -> dict[str, int]:
    """A category without one holds mains if it is among the dearer ones, and else sides."""
    usual = {c["id"]: median(i["price"] for i in c["items"]) for c in menu if c["items"]}
    roles: dict[str, int] = {}
    for category in menu:
        for item in category["items"]:
            guess = MAIN if usual[category["id"]] >= median(usual.values()) else SIDE
            role = category.get("role")
            roles.setdefault(item["id"], ROLES.index(role) if role in ROLES else guess)
    return roles
