"""Offers that replace something in the basket: "make it a meal", and a larger size."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from edge.menu.model.availability import Availability
from edge.menu.model.meals import seated
from edge.menu.model.menu import Menu


class Upgrade(NamedTuple):
    item: str
    replaces: tuple[str, ...]  # one portion of each
    extra: int  # what it adds to the order, before any options
    extra_margin: int
    is_meal: bool  # made of what it replaces; otherwise a larger size of it


class _Meal(NamedTuple):
    id: str
    mains: frozenset[int]  # its dearest parts
    products: list[frozenset[str]]  # of each part


def upgrades_for(
    rules: Availability, basket: Sequence[str], sent: Collection[str] = ()
) -> list[Upgrade]:
    """Those that add to the order and that the rules allow: of each product, the cheapest.

    Nothing in `sent` is replaced, nor what came as a part of a meal in the basket.
    """
    menu, (by_main, larger) = rules.menu, _tables(rules.menu)
    if by_main.keys().isdisjoint(basket) and larger.keys().isdisjoint(basket):
        return []
    keys, held = menu.product_keys, [id for id in dict.fromkeys(basket) if id in menu.items]
    inside = {key for id in held for key in menu.product_keys_inside[id] - {keys[id]}}
    loose = [id for id in held if id not in sent and keys[id] not in inside]
    meals = {meal.id: meal for id in loose for meal in by_main.get(id, ())}
    found = list(_meals(rules, meals.values(), held, loose)) if meals else []
    for sizes in filter(None, map(larger.get, loose)):
        if sizes.keys().isdisjoint(held):
            found += [upgrade for id, upgrade in sizes.items() if id in rules.suggestable]
    cheapest: dict[str, Upgrade] = {}
    for upgrade in sorted(found, key=lambda upgrade: upgrade.extra):
        if upgrade.extra > 0:
            cheapest.setdefault(keys[upgrade.item], upgrade)
    return list(cheapest.values())


def _meals(
    rules: Availability, meals: Iterable[_Meal], held: list[str], loose: list[str]
) -> Iterator[Upgrade]:
    """The basket fills a meal's dearest part, and the meal would bring nothing a second time."""
    menu = rules.menu
    had, parts = {menu.product_keys[id] for id in held}, [i for i in loose if i in rules.available]
    parts.sort(key=lambda id: -menu.items[id].price)  # so that a meal takes in what costs most
    for meal in meals:
        if (id := meal.id) not in rules.suggestable or menu.product_keys[id] in had:
            continue
        filled = seated(menu.items[id].parts, parts)
        brought = (products for part, products in enumerate(meal.products) if part not in filled)
        if not meal.mains.isdisjoint(filled) and all(map(had.isdisjoint, brought)):
            yield _priced(menu, id, tuple(filled[part] for part in sorted(filled)), True)


@lru_cache(maxsize=4)
def _tables(menu: Menu) -> tuple[dict[str, list[_Meal]], dict[str, dict[str, Upgrade]]]:
    """By item: the meals whose main it is, and its larger sizes."""
    larger = {id: sizes for id in menu.items if (sizes := _larger_sizes(menu, id))}
    return _meals_by_main(menu), larger


def _larger_sizes(menu: Menu, id: str) -> dict[str, Upgrade]:
    larger = (size for size in menu.sizes_of(id) if menu.items[size].price > menu.items[id].price)
    return {size: _priced(menu, size, (id,), False) for size in larger}


def _meals_by_main(menu: Menu) -> dict[str, list[_Meal]]:
    found: dict[str, list[_Meal]] = {}
    for item in (item for item in menu.items.values() if item.parts):
        parts = [[id for id in part if id in menu.items] for part in item.parts]
        worths = [fmean([menu.items[id].price for id in part] or [0]) for part in parts]
        mains = frozenset(part for part, worth in enumerate(worths) if worth == max(worths))
        products = [frozenset(menu.product_keys[id] for id in part) for part in parts]
        for main in {id for part in mains for id in parts[part]}:
            found.setdefault(main, []).append(_Meal(item.id, mains, products))
    return found


def _priced(menu: Menu, id: str, replaces: tuple[str, ...], is_meal: bool) -> Upgrade:
    extra = menu.items[id].price
    cost = menu.cost_of(id, extra)
    for old in replaces:
        price = menu.items[old].price
        extra, cost = extra - price, cost - menu.cost_of(old, price)
    return Upgrade(id, replaces, extra, extra - cost, is_meal)
