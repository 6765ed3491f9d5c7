"""Which item a row means."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from edge.core import limits
from edge.core.errors import BadCell
from edge.core.names import slug
from edge.importing.tabular.cells import is_blank, is_rounded_id, limited
from edge.importing.tabular.header import Places, heading_key
from edge.importing.tabular.table import Table
from edge.lanes.model.lines import Label
from edge.lanes.model.matching import key_of
from edge.menu.model.edits import dishes
from edge.menu.model.menu import Item, Listing, Menu
from edge.sales.model.records import is_stand_in

ITEM_HEADINGS = (
    *("item name", "product name", "dish name", "menu item", "lineitem name", "article name"),
    *("item", "product", "dish", "article", "artikel", "produkt", "produit", "producto"),
)
ITEM_ID_HEADINGS = ("sku", "item id", "product id", "plu", "item code", "product code")
SIZE_HEADINGS = (
    *("variation name", "price point name", "variation", "variant", "size"),
    "option 1 value",
)
CATEGORY_HEADINGS = (
    *("category", "category name", "section", "menu group", "group", "course", "item category"),
    *("product category", "kategorie", "categorie", "categoria"),
)


def square_token(headings: list[str]) -> Places:
    """Square's own id for a variation. In another till's file, a token may be a card's."""
    keys = list(map(heading_key, headings))
    is_square = "token" in keys and {"variationname", "pricepointname"} & set(keys)
    return {"token": [keys.index("token")]} if is_square else {}


def read_name(cell: str, most: int = limits.NAME_LENGTH) -> str:
    if not cell:
        raise BadCell("no_name_in_cell", "is empty")
    return limited(cell, most)


def read_optional_name(cell: str) -> str:
    return "" if cell.casefold() in ("", "none", "null") else read_name(cell)


def given_ids(table: Table) -> list[str]:
    """Where a spreadsheet has rounded an id, the name has to do."""
    if any(map(is_rounded_id, set(table.column("item-id")))):
        table.notice(
            "rounded_item_ids",
            "A spreadsheet has rounded ids in {heading}; those items go by name.",
            heading=table.headings["item-id"],
        )

    if table.cells.keys().isdisjoint(("item-id", "token")):
        return table.column("item-id")
    ids = zip(table.each("item-id", read_code), table.each("token", read_code), strict=True)
    return [id or token for id, token in ids]


def is_code(cell: str) -> bool:
    return not (is_blank(cell) or cell == "0" or is_rounded_id(cell))


def read_code(cell: str) -> str:
    return limited(cell, limits.ID_LENGTH) if is_code(cell) else ""


def sized_name(dish: str, size: str) -> str:
    return dishes.sized_name(dish, "" if is_blank(size) else size)


class Catalogue:
    """The items already known. A name that matches one keeps its id, and so its history."""

    def __init__(
        self, menu: Menu, items: dict[str, Item], at_the_till: Mapping[Label, str] | None = None
    ) -> None:
        self.menu, self.items, self._at_the_till = menu, items, at_the_till or {}
        self._ids = _ids_by_name(items.values()) | _ids_by_name(menu.items.values())
        self._listings = set(menu.listings)

    def has_name(self, name: str) -> bool:
        return slug(name) in self._ids

    def id_for(self, name: str, given: str) -> str:
        """A dish takes no stand-in's id. It gets one of its own, and that one's sales."""
        named = [id for id in self._ids.get(slug(name), []) if self._is_own_id(id)]
        for id in () if given in named else named:
            if given.isdecimal() and id.lstrip("0") == given:  # a spreadsheet dropped its zeros
                return id
        if given in self.items and named and given not in named:
            raise BadCell(
                "id_of_another_item",
                "{name!r} is item {id}, but has the id {given}, which is {other!r}; correct the id",
                name=name,
                id=named[0],
                given=given,
                other=self.items[given].name,
            )
        if given or not named:
            return given or slug(name)
        first, *others = (exact := self._spelt(name)) or named
        if others and len({(self.items[id].name, self.items[id].price) for id in exact}) != 1:
            raise BadCell(
                "ambiguous_item_name",
                "{name!r} could be item {ids[0]} or {ids[1]}; give its id in a SKU column, "
                "or rename one of them",
                name=name,
                ids=[first, *others],
            )
        return first

    def id_of_sale(self, name: str, given: str, category: str = "") -> str:
        """The row's id. Its name decides instead where it has none, or the menu goes by names.

        Of two dishes with that name, it means the one in its category.
        """
        if self._at_the_till and (id := self.as_the_lanes_read_it(name, given)):
            return id
        if given in self.items or not self.has_name(name):
            return self.id_for(name, given)
        named = self._spelt(name) or self._ids[slug(name)]
        if not any(map(self._is_own_id, named)):
            return named[0]
        there = [id for id in named if Listing(slug(category), id) in self._listings]
        return there[0] if len(there) == 1 else self.id_for(name, "")

    def as_the_lanes_read_it(self, name: str, given: str) -> str | None:
        plu, name = key = key_of(Label(given, name))
        halves = () if given in self.menu.items else (Label("", name), Label(plu, ""))
        return next(filter(None, map(self._at_the_till.get, (key, *halves))), None)

    def _is_own_id(self, id: str) -> bool:
        return id in self.menu.items or not is_stand_in(id)

    def _spelt(self, name: str) -> list[str]:
        """The items with just this name, but for its case."""
        named = self._ids[slug(name)]
        return [id for id in named if self.items[id].name.casefold() == name.casefold()]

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
