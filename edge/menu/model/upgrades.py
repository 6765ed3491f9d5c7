"""Offers that replace something in the basket: "make it a meal", and a larger size."""

from collections.abc import Collection, Iterator, Sequence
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


def upgrades_for(
    rules: Availability, basket: Sequence[str], sent: Collection[str] = ()
) -> list[Upgrade]:
    """Those that add to the order and that the rules allow: of each product, the cheapest.

    Nothing in `sent` is replaced, nor what came as a part of a meal in the basket.
    """
    menu = rules.menu
    keys, held = menu.product_keys, [id for id in dict.fromkeys(basket) if id in menu.items]
    inside = {key for id in held for key in menu.product_keys_inside[id] - {keys[id]}}
    loose = [id for id in held if id not in sent and keys[id] not in inside]
    found = [*_meals(rules, held, loose), *_larger_sizes(rules, held, loose)]
    cheapest: dict[str, Upgrade] = {}
    for upgrade in sorted(found, key=lambda upgrade: upgrade.extra):
        if upgrade.extra > 0:
            cheapest.setdefault(keys[upgrade.item], upgrade)
    return list(cheapest.values())


def _larger_sizes(rules: Availability, held: list[str], loose: list[str]) -> Iterator[Upgrade]:
    """Every one, unless the basket has one already."""
    menu = rules.menu
    for id in loose:
        price = menu.items[id].price
        larger = [size for size in menu.sizes_of(id) if menu.items[size].price > price]
        if not any(size in held for size in larger):
            yield from (_priced(menu, s, (id,), False) for s in larger if s in rules.suggestable)


def _meals(rules: Availability, held: list[str], loose: list[str]) -> Iterator[Upgrade]:
    """The basket fills a meal's dearest part, and the meal would bring nothing a second time."""
    menu, by_main = rules.menu, _meals_by_main(rules.menu)
    meals = {meal.id: meal for id in loose for meal in by_main.get(id, ())}
    if not meals:
        return
    had, parts = {menu.product_keys[id] for id in held}, [i for i in loose if i in rules.available]
    parts.sort(key=lambda id: -menu.items[id].price)  # so that a meal takes in what costs most
    for id, meal in meals.items():
        if id not in rules.suggestable or menu.product_keys[id] in had:
            continue
        filled = seated(menu.items[id].parts, parts)
        brought = (products for part, products in enumerate(meal.products) if part not in filled)
        if not meal.mains.isdisjoint(filled) and all(map(had.isdisjoint, brought)):
            yield _priced(menu, id, tuple(filled[part] for part in sorted(filled)), True)


class _Meal(NamedTuple):
    id: str
    mains: frozenset[int]  # its dearest parts
    products: list[frozenset[str]]  # of each part


@lru_cache(maxsize=4)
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
