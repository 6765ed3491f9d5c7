"""Which item a row means."""

import re
from collections import defaultdict
from collections.abc import Iterable

from edge.importers.table import Table
from edge.restaurant import limits
from edge.restaurant.menu import Item, Menu, slug

ITEM_HEADINGS = (
    *("item name", "product name", "dish name", "menu item"),
    *("item", "product", "dish", "name"),
)
ITEM_ID_HEADINGS = ("sku", "item id", "product id", "plu", "item code", "product code")
CATEGORY_HEADINGS = ("category", "category name", "section", "menu group", "group", "course")

_NO_ID = ("", "0", "-", "n/a", "none", "null")
_RUINED_ID = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)


def read_name(cell: str) -> str:
    if not 0 < len(cell) <= limits.NAME_LENGTH:
        raise ValueError(f"is longer than {limits.NAME_LENGTH} characters")
    return cell


def read_optional_name(cell: str) -> str:
    return cell and read_name(cell)


def read_id(cell: str) -> str:
    if not 0 < len(cell) <= limits.ID_LENGTH:
        raise ValueError(f"is longer than {limits.ID_LENGTH} characters")
    if _RUINED_ID.fullmatch(cell):
        raise ValueError("is an id that a spreadsheet has rounded; import the till's own file")
    return cell


def read_optional_id(cell: str) -> str:
    return "" if cell.casefold() in _NO_ID else read_id(cell)


class Catalogue:
    """The items already known. A name that matches one keeps its id, and so its history."""

    def __init__(self, menu: Menu, items: dict[str, Item]) -> None:
        self.menu, self.items = menu, items
        self._ids = _ids_by_name(items.values()) | _ids_by_name(menu.items.values())

    def has_name(self, name: str) -> bool:
        return slug(name) in self._ids

    def id_for(self, table: Table, index: int, given: str) -> str:
        name = table.cells["item"][index]
        named = self._ids.get(slug(name), [])
        if given in self.items and named and given not in named:
            other = self.items[given].name
            message = f"{name!r} is item {named[0]}, but has the id {given}, which is {other!r}"
            raise table.error(index, f"{message}; correct the id, or remove that column")
        if given or not named:
            return given or slug(name)
        exact = [id for id in named if self.items[id].name.casefold() == name.casefold()]
        first, *others = exact or named
        if others:
            message = f"{name!r} could be item {first} or {others[0]}; give its id in a SKU column"
            raise table.error(index, message)
        return first

    def new_ids_in(self, menu: Menu) -> dict[str, str]:
        """Old id to new, for known items that this menu lists under an id not seen before."""
        new = _ids_by_name(item for item in menu.items.values() if item.id not in self.items)
        pairs = ((self._ids.get(name, []), ids) for name, ids in new.items())
        return {
            old[0]: ids[0]
            for old, ids in pairs
            if len(old) == len(ids) == 1 and old[0] not in menu.items
        }


def _ids_by_name(items: Iterable[Item]) -> dict[str, list[str]]:
    ids = defaultdict(list)
    for item in items:
        ids[slug(item.name)].append(item.id)
    return dict(ids)
