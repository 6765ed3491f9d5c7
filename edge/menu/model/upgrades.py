"""Offers that replace something in the basket: "make it a meal", and a larger size."""

from collections.abc import Collection, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from edge.menu.model.availability import Availability
from edge.menu.model.meals import seated
from edge.menu.model.menu import Item, Menu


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
    menu = rules.menu
    had = {menu.product_keys[id] for id in held}
    # Dearest first, so that a meal takes in what saves the guest most.
    parts = sorted(
        (id for id in loose if id in rules.available), key=lambda id: -menu.items[id].price
    )
    for id in dict.fromkeys(meal for part in parts for meal in menu.meals_with.get(part, ())):
        if id in rules.suggestable and menu.product_keys[id] not in had:
            filled = seated(menu.items[id].parts, parts)
            if _suits(menu, menu.items[id], filled, had):
                yield _priced(menu, id, tuple(filled[part] for part in sorted(filled)), True)


def _suits(menu: Menu, meal: Item, filled: Collection[int], had: Collection[str]) -> bool:
    """The basket fills the meal's dearest part, and the meal would bring nothing a second time."""
    listed = [[id for id in part if id in menu.items] for part in meal.parts]
    worths = [fmean([menu.items[id].price for id in part] or [0]) for part in listed]
    brought = (id for number, part in enumerate(listed) if number not in filled for id in part)
    has_main = any(worths[number] == max(worths) for number in filled)
    return has_main and not any(menu.product_keys[id] in had for id in brought)


def _priced(menu: Menu, id: str, replaces: tuple[str, ...], is_meal: bool) -> Upgrade:
    def price(item: str) -> int:
        return menu.items[item].price

    def margin(item: str) -> int:
        return price(item) - menu.cost_of(item, price(item))

    extra, extra_margin = (worth(id) - sum(map(worth, replaces)) for worth in (price, margin))
    return Upgrade(id, replaces, extra, extra_margin, is_meal)
