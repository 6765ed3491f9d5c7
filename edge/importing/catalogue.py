"""Which item a row means."""

import re
from collections import defaultdict
from collections.abc import Iterable

from edge.core import limits
from edge.core.names import slug
from edge.importing.tabular.header import Places, heading_key
from edge.importing.tabular.table import Table
from edge.menu.model.menu import Item, Menu

ITEM_HEADINGS = (
    *("item name", "product name", "dish name", "menu item", "lineitem name", "article name"),
    *("item", "product", "dish", "article", "artikel", "produkt", "produit", "producto"),
)
ITEM_ID_HEADINGS = ("sku", "item id", "product id", "plu", "item code", "product code")
SIZE_HEADINGS = (
    "variation name",
    "price point name",
    "variation",
    "variant",
    "size",
    "option 1 value",
)
CATEGORY_HEADINGS = (
    *("category", "category name", "section", "menu group", "group", "course", "item category"),
    *("product category", "kategorie", "categorie", "categoria"),
)

_NO_ID = ("", "0", "-", "n/a", "none", "null")
_NO_SIZE = ("", "-", "n/a", "none", "null", "regular", "standard", "default", "default title")
_RUINED_ID = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)


def square_token(headings: list[str]) -> Places:
    """Square's own id for a variation. In another till's file, a token may be a card's."""
    keys = list(map(heading_key, headings))
    is_square = "token" in keys and {"variationname", "pricepointname"} & set(keys)
    return {"token": [keys.index("token")]} if is_square else {}


def read_name(cell: str) -> str:
    if not 0 < len(cell) <= limits.NAME_LENGTH:
        raise ValueError(f"is longer than {limits.NAME_LENGTH} characters")
    return cell


def read_optional_name(cell: str) -> str:
    return "" if cell.casefold() in ("", "none", "null") else read_name(cell)


def is_ruined(id: str) -> bool:
    return bool(_RUINED_ID.fullmatch(id))


def read_id(cell: str) -> str:
    if not 0 < len(cell) <= limits.ID_LENGTH:
        raise ValueError(f"is longer than {limits.ID_LENGTH} characters")
    return cell


def given_ids(table: Table) -> list[str]:
    """Where a spreadsheet has rounded an id, the name has to do."""
    if any(map(is_ruined, set(table.column("item-id")))):
        heading = table.headings["item-id"]
        table.notes.append(f"A spreadsheet has rounded ids in {heading}; those items go by name.")

    def read(cell: str) -> str:
        return "" if cell.casefold() in _NO_ID or is_ruined(cell) else read_id(cell)

    ids = zip(table.each("item-id", read), table.each("token", read), strict=True)
    return [id or token for id, token in ids]


def sized_name(dish: str, size: str) -> str:
    """A regular one keeps the plain name, whichever other sizes this file happens to list."""
    is_plain = size.casefold() in _NO_SIZE or f"-{slug(size)}-" in f"-{slug(dish)}-"
    return dish if is_plain else f"{dish} ({size})"


class Catalogue:
    """The items already known. A name that matches one keeps its id, and so its history."""

    def __init__(self, menu: Menu, items: dict[str, Item]) -> None:
        self.menu, self.items = menu, items
        self._ids = _ids_by_name(items.values()) | _ids_by_name(menu.items.values())

    def has_name(self, name: str) -> bool:
        return slug(name) in self._ids

    def id_for(self, name: str, given: str) -> str:
        """A ValueError's text follows the name."""
        named = self._ids.get(slug(name), [])
        for id in () if given in named else named:
            if given.isdecimal() and id.lstrip("0") == given:  # a spreadsheet dropped its zeros
                return id
        if given in self.items and named and given not in named:
            raise ValueError(
                f"is item {named[0]}, but has the id {given}, which is {self.items[given].name!r}; "
                "correct the id, or pass --column item-id= to go by names"
            )
        if given or not named:
            return given or slug(name)
        exact = [id for id in named if self.items[id].name.casefold() == name.casefold()]
        first, *others = exact or named
        if others and len({(self.items[id].name, self.items[id].price) for id in exact}) != 1:
            raise ValueError(f"could be item {first} or {others[0]}; give its id in a SKU column")
        return first

    def id_of_sale(self, name: str, given: str) -> str:
        """The row's id. Its name decides instead where it has none, or the menu goes by names."""
        return self.id_for(name, given if given in self.items or not self.has_name(name) else "")

    def new_ids_among(self, items: Iterable[Item]) -> dict[str, str]:
        """Old id to new, for known items that now come under an id not seen before."""
        listed = {item.id: item for item in items}
        new = _ids_by_name(item for item in listed.values() if item.id not in self.items)
        pairs = ((self._ids.get(name, []), ids) for name, ids in new.items())
        return {
            old[0]: ids[0]
            for old, ids in pairs
            if len(old) == len(ids) == 1 and old[0] not in listed
        }


def _ids_by_name(items: Iterable[Item]) -> dict[str, list[str]]:
    ids = defaultdict(list)
    for item in items:
        ids[slug(item.name)].append(item.id)
    return dict(ids)
