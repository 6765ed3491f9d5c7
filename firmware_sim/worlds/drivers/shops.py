"""Invented drive-thru menus, with roles, sizes, meals and costs."""

import random
from typing import NamedTuple

from firmware_sim.worlds.menus import Categories, Listed, priced

_LARGE, _MEAL_SAVING = 1.3, 0.25  # the saving is on the side and the drink
_COST_SHARES = {"main": 0.35, "side": 0.22, "drink": 0.15, "dessert": 0.3, "extra": 0.25}


class Section(NamedTuple):
    name: str
    role: str
    price: int  # of a usual dish
    dishes: str  # their names, with commas between
    has_sizes: bool = False
    in_meals: int = 0  # the first so many mains have a meal; such sides and drinks are its choices


Shop = tuple[Section, ...]


def invent(shop: Shop, seed: int) -> Categories:
    dice = random.Random(f"{seed} shop")
    menu, parts = [], dict[str, list[Listed]](main=[], side=[], drink=[])
    for section in shop:
        dishes = [_sizes(name, section, dice) for name in section.dishes.split(", ")]
        menu.append(_category(section.name, section.role, [i for sizes in dishes for i in sizes]))
        parts.get(section.role, []).extend(sizes[0] for sizes in dishes[: section.in_meals])
    meals = [_meal(main, parts["side"], parts["drink"]) for main in parts["main"]]
    return [*menu, _category("Meals", "main", meals)] if meals else menu


def _sizes(name: str, section: Section, dice: random.Random) -> list[Listed]:
    price = section.price * dice.lognormvariate(0, 0.2)
    cost_share = _COST_SHARES[section.role] * dice.uniform(0.75, 1.25)
    if not section.has_sizes:
        return [_item(name, price, cost_share)]
    return [
        _item(f"{name} ({size})", price * times, cost_share) | {"size": size, "size_of": name}
        for size, times in (("Regular", 1), ("Large", _LARGE))
    ]


def _meal(main: Listed, sides: list[Listed], drinks: list[Listed]) -> Listed:
    trimmings = [min(part, key=lambda item: item["price"]) for part in (sides, drinks)]
    price = main["price"] + (1 - _MEAL_SAVING) * sum(item["price"] for item in trimmings)
    cost = sum(item["cost"] for item in (main, *trimmings))
    parts = tuple(tuple(item["id"] for item in part) for part in ([main], sides, drinks))
    return _item(f"{main['name']} Meal", price, cost / price) | {"parts": parts}


def _item(name: str, price: float, cost_share: float) -> Listed:
    return priced(_id(name), name, 5 * round(price / 5), cost_share)


def _category(name: str, role: str, items: list[Listed]) -> Listed:
    return {"id": _id(name), "name": name, "role": role, "items": items}


def _id(name: str) -> str:
    return "-".join(word.strip("()") for word in name.lower().split())
