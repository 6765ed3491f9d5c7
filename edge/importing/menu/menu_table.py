"""Which columns and rows of a price list are dishes, and in which categories."""

import re
from pathlib import Path

from edge.core import limits
from edge.core.errors import BadInput
from edge.core.names import slug
from edge.importing import catalogue
from edge.importing.menu import shapes
from edge.importing.menu.translations import translated_columns
from edge.importing.orders.order_table import ORDER_HEADINGS
from edge.importing.tabular import locations, sources
from edge.importing.tabular.header import Layout, Places, heading_key
from edge.importing.tabular.options import Options
from edge.importing.tabular.table import Table, read_flag, read_table

_HEADINGS = {
    "item": (*catalogue.ITEM_HEADINGS, "name", "title", "gericht", "bezeichnung", "nom", "nombre"),
    "price": (
        *("price", "unit price", "item price", "product price", "selling price", "menu price"),
        *("base price", "sale price", "price cents", "preis", "prix", "precio", "prezzo", "prijs"),
    ),
    "cost": ("cost", "unit cost", "cost price", "item cost", "food cost", "default unit cost"),
    "category": ("categories", *catalogue.CATEGORY_HEADINGS),
    "item-id": (*catalogue.ITEM_ID_HEADINGS, "id", "code", "item no", "artikelnummer"),
    "size": catalogue.SIZE_HEADINGS,
    "parts": ("parts", "meal parts", "includes", "components"),
    "description": ("description", "item description", "beschreibung", "descripcion"),
    "photo": ("photo", "image", "picture", "photo file", "image file", "image url"),
    "allergens": ("allergens",),
    "archived": ("archived", "discontinued", "deleted", "hidden"),
    "sellable": ("sellable", "active", "available", "available for sale", "status"),
    "currency": ("currency",),
    "version": ("menu version",),
}
_TRANSLATED = {field: _HEADINGS[field] for field in ("item", "description", "category")}
_NO_FIXED_PRICE = re.compile(r"variable|open( price)?|market( price)?|mp|mkt|poa", re.IGNORECASE)
_NOT_SOLD = re.compile(
    r"no?|false|0|(in|un|dis)(active|available|abled|continued)|archived|draft|hidden", re.I
)
_SQUARES_SUFFIX = re.compile(r" \([A-Z0-9]{24}\)$")  # tells two categories of one name apart


def _more_columns(headings: list[str]) -> Places:
    return (
        translated_columns(headings, _TRANSLATED)
        | locations.library_columns(headings)
        | catalogue.square_token(headings)
        | shapes.size_columns(headings)
        | shapes.allergen_columns(headings)
    )


LAYOUT = Layout(_HEADINGS, frozenset({"item", "price"}), more=_more_columns)


def read_menu_table(path: Path, options: Options) -> Table:
    """Afterwards every row is an item, with its name and category filled in."""
    with sources.opened(path, options) as source:
        table = read_table(source, LAYOUT, options, limits.MENU_ROWS)
    _refuse_sales_export(table)
    shapes.straighten(table)
    cells = zip(table.column("item"), table.column("price"), strict=True)
    table.skip((not item and not price for item, price in cells), "no item")
    table.skip(table.each("archived", read_flag), "archived")
    table.skip(table.each("sellable", lambda cell: bool(_NOT_SOLD.fullmatch(cell))), "not sold")
    locations.narrow_library(table)
    unpriced = table.parse("price", lambda cell: bool(_NO_FIXED_PRICE.fullmatch(cell)))
    table.skip(unpriced, "no fixed price")
    return table


def categories_of_rows(table: Table) -> list[list[str]]:
    """Under `Categories`, a cell may name several. Of `Food > Wraps`, the last counts."""
    several = heading_key(table.headings.get("category", "")) == "categories"
    nameless = "Other" if any(table.cells["category"]) else "Menu"

    def read(cell: str) -> list[str]:
        paths = re.split(r"(?<!\\)[,;|] ?", cell) if several else [cell]
        leaves = (path.rpartition(" > ")[2] if several else path for path in paths)
        names = (_SQUARES_SUFFIX.sub("", leaf).replace("\\,", ",").strip() for leaf in leaves)
        found = {slug(name): name for name in map(catalogue.read_optional_name, names) if name}
        return list(found.values()) or [nameless]

    return table.parse("category", read)


def _refuse_sales_export(table: Table) -> None:
    keys = set(map(heading_key, table.unread))
    has_orders = keys & set(map(heading_key, ORDER_HEADINGS))
    if has_orders and re.search("date|qty|quantity", " ".join(keys)):
        raise BadInput(f"{table.path}: this looks like a list of sales; use `maitre orders import`")
