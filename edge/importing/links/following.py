"""Following a till's menu, which is merged as a menu file is.

The till leads in what is sold and at what price. Where a dish stands, and whatever the till does
not know, such as allergens and photos, are the owner's.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import compress

from msgspec import structs

from edge.core import limits
from edge.core.errors import BadCell
from edge.core.names import slug
from edge.db import Db, files, restaurant
from edge.importing.catalogue import Catalogue, is_code, sized_name
from edge.importing.links import storing
from edge.importing.links.booking import tidy
from edge.importing.links.model import Connection, TillDish
from edge.importing.menu import download, marks
from edge.importing.menu.service import Choices, MenuImport, catalogue, import_menu
from edge.importing.tabular import writing
from edge.menu.model.menu import Category, Item, Menu, OptionGroup
from edge.menu.model.merge import Answer
from edge.menu.sql import chain
from edge.sales.model.records import is_stand_in

_STATED = {
    *("Category", "ID", "Name", "Size", "Price", "Currency", "Description", "Calories"),
    *("Options", "Option group", "Min", "Max", "Menu version"),
}


def follow_menu(db: Db, connection: Connection, dishes: list[TillDish]) -> str | None:
    """Gives what it changed on the menu, if anything."""
    with db.read() as tx:
        before, known = storing.followed(tx, connection), catalogue(tx)
        is_wanted = connection.follows_menu and not chain.held(tx)  # or else head office leads
    dishes = [_tidied(dish, is_wanted) for dish in dishes if tidy(dish.dish)]
    ids = _Ids(known, before.items).of(dishes)
    digest = hashlib.sha256(repr((dishes, ids)).encode()).hexdigest()[:16]
    if digest == before.digest:
        return None
    menu = _arranged(list(_items(dishes, ids)), known.menu)
    report = _merge(db, connection, menu) if menu.items else None
    with db.write() as tx:
        storing.FOLLOWED.put(tx, structs.replace(before, digest=digest, items=ids))
    return report.change if report and report.after.version != report.before.version else None


def _merge(db: Db, connection: Connection, menu: Menu) -> MenuImport:
    """Its mark makes it a file of its own, which is only ever compared with its last state."""
    with db.read() as tx:
        currency, brand = restaurant.settings(tx).currency, connection.vendor.brand
    rows = [*map(list, download.menu_rows(menu, currency, marks.of_a_link(connection.account)))]
    is_stated = [heading in _STATED for heading in rows[0]]
    with files.scratch(db.folder) as scratch:
        with (path := scratch / f"from {brand}").open("w", encoding="utf-8", newline="") as file:
            writing.write(file, (compress(row, is_stated) for row in rows))
        return import_menu(db, path, choices=Choices(answers=_settle_clash), who=brand)


def _settle_clash(key: str) -> Answer:
    """Guests pay the till's price, so no screen should show another."""
    return Answer.FILE if key.endswith(" price") else Answer.KEEP


def _tidied(dish: TillDish, is_wanted: bool) -> TillDish:
    """What no menu can hold is left out, so that one odd dish does not stop the rest."""
    options = [_tidied_group(group) for group in {g.id: g for g in dish.options}.values()]
    can_be_made = all(group.choices for group in options if group.min)
    is_listed = is_wanted and can_be_made and 0 <= (dish.price or 0) <= limits.PRICE
    return dish._replace(
        category=tidy(dish.category) or "Menu",
        dish=tidy(dish.dish),
        size=tidy(dish.size),
        price=dish.price if is_listed else None,
        description=(dish.description or "")[: limits.DESCRIPTION_LENGTH].strip() or None,
        kcal=dish.kcal if 0 <= (dish.kcal or 0) <= limits.KCAL else None,
        options=tuple(group for group in options if group.choices)[: limits.OPTION_GROUPS],
    )


def _tidied_group(group: OptionGroup) -> OptionGroup:
    """A till's most of 0 is no limit."""
    sound = (c for c in reversed(group.choices) if tidy(c.name) and 0 <= c.price <= limits.PRICE)
    named = {slug(choice.name): choice for choice in sound}.values()
    kept = (replace(c, name=tidy(c.name)) for c in group.choices if c in named)
    choices = tuple(dict.fromkeys(kept))[: limits.GROUP_CHOICES]
    most = min(group.max or len(choices), len(choices))
    least = min(group.min, most) if choices else group.min
    return OptionGroup(group.id, tidy(group.name) or "Options", least, most, choices)


class _Ids:
    """Which item each of the till's is. One that is known keeps its id, and so its history."""

    def __init__(self, known: Catalogue, earlier: Mapping[str, str]) -> None:
        self._known, self._earlier = known, earlier
        self._holders: dict[str, TillDish] = {}  # by id

    def of(self, dishes: list[TillDish]) -> dict[str, str]:
        """By key. One that is unknown and will not be listed has none."""
        found: dict[str, str] = {}
        for dish in sorted(dishes, key=lambda d: (d.key not in self._earlier, d.price is None)):
            free = (id for id in self._candidates(dish) if self._may_have(dish, id))
            if dish.key not in found and (id := next(free, None)):
                found[dish.key] = id
                self._holders.setdefault(id, dish)
        return dict(sorted(found.items()))

    def _candidates(self, dish: TillDish) -> Iterator[str]:
        known, name = self._known, sized_name(dish.dish, dish.size)
        code = dish.code if is_code(dish.code) and len(dish.code) <= limits.ID_LENGTH else ""
        yield from (id for id in (self._earlier.get(dish.key), code) if id and id in known.items)
        if known.has_name(name):
            with suppress(BadCell):
                if not is_stand_in(id := known.id_of_sale(name, "", dish.category)):
                    yield id
        if dish.price is not None:
            yield from (id for id in (code, slug(name), dish.key) if id and id not in known.items)

    def _may_have(self, dish: TillDish, id: str) -> bool:
        """Two of one name are one item, unless they differ in both category and price."""
        other = self._holders.get(id, dish)
        is_namesake = slug(f"{other.dish} {other.size}") == slug(f"{dish.dish} {dish.size}")
        is_alike = dish.price in (None, other.price) or other.category == dish.category
        return is_namesake and is_alike


def _items(dishes: list[TillDish], ids: Mapping[str, str]) -> Iterator[tuple[str, Item]]:
    """With their categories. One that is listed twice has the first's details."""
    listed = [dish for dish in dishes if dish.price is not None and dish.key in ids]
    sizes = Counter(
        name for name, _ in {(dish.dish, ids[dish.key]) for dish in listed if dish.size}
    )
    items: dict[str, Item] = {}
    for dish in listed:
        id, name = ids[dish.key], sized_name(dish.dish, dish.size)
        is_size = dish.size and (sizes[dish.dish] > 1 or name != dish.dish)
        item = Item(id, name, dish.price or 0, description=dish.description, kcal=dish.kcal)
        item = replace(item, size=dish.size, size_of=dish.dish) if is_size else item
        yield dish.category, items.setdefault(id, replace(item, options=dish.options))


def _arranged(items: list[tuple[str, Item]], menu: Menu) -> Menu:
    """Those on the menu stay where they are, and new ones go to the end of the till's category."""
    by_id = {item.id: item for _, item in items}
    names = {slug(category.name): category.name for category in menu.categories}
    placed = {
        slug(category.name): {
            item.id: by_id[item.id] for item in category.items if item.id in by_id
        }
        for category in menu.categories
    }
    for category, item in items:
        if item.id not in menu.items:
            names.setdefault(slug(category), category)
            placed.setdefault(slug(category), {})[item.id] = item
    filled = (Category(id, names[id], tuple(own.values())) for id, own in placed.items() if own)
    return Menu(0, tuple(filled))
