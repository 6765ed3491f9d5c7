"""Which columns and rows of a price list are dishes, and in which categories and languages."""

import re
from functools import cache
from pathlib import Path

from babel import Locale

from edge.core import limits
from edge.core.errors import BadInput
from edge.core.names import slug
from edge.importing import catalogue
from edge.importing.menu import shapes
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
_IN_A_LANGUAGE = re.compile(r"(.+?)(?: ?[(\[]([^)\]]+)[)\]]|[ _:-]+(\w+?(?:[-_][A-Z]{2})?))")
_WORDS_TOO = ("id", "no", "nr")  # Item No is not in Norwegian
_NO_FIXED_PRICE = re.compile(r"variable|open( price)?|market( price)?|mp|mkt|poa", re.IGNORECASE)
_NOT_SOLD = re.compile(
    r"no?|false|0|(in|un|dis)(active|available|abled|continued)|archived|draft|hidden", re.I
)
_SQUARES_SUFFIX = re.compile(r" \([A-Z0-9]{24}\)$")  # tells two categories of one name apart


def _more_columns(headings: list[str]) -> Places:
    return (
        _translated_columns(headings)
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
        raise BadInput("sales_as_menu", "{path}: this looks like a list of sales", path=table.path)


def _translated_columns(headings: list[str]) -> Places:
    """`Name (fr)`, `description_de` or `Category (Spanish)`, as fields such as `item in fr`."""
    places: Places = {}
    own = None  # the menu's own language, if even its names' column states one
    for field in ("item", "description", "category"):
        keys = set(map(heading_key, _HEADINGS[field]))
        found = {
            place: language
            for place, heading in enumerate(headings)
            if (match := _IN_A_LANGUAGE.fullmatch(heading[:80])) and heading_key(match[1]) in keys
            if match[2] or match[3].casefold() not in _WORDS_TOO
            if (language := _language(match[2] or match[3]))
        }
        places |= {f"{field} in {language}": [place] for place, language in found.items()}
        others = (heading for place, heading in enumerate(headings) if place not in found)
        if found and keys.isdisjoint(map(heading_key, others)):
            own = own or (found[min(found)] if field == "item" else None)
            if own and (stand_in := places.get(f"{field} in {own}")):
                places[field] = stand_in
    return places


def languages_in(fields: list[str], *kinds: str) -> list[str]:
    pairs = (field.partition(" in ") for field in fields)
    return list(
        dict.fromkeys(language for kind, _, language in pairs if language and kind in kinds)
    )


def _language(text: str) -> str | None:
    """As a tag such as `fr` or `pt-BR`."""
    name, _, variant = text.replace("_", "-").partition("-")
    if not (code := _codes().get(name.strip().casefold())) or not re.fullmatch(r"\w{0,4}", variant):
        return None
    return (
        f"{code}-{variant.title() if len(variant) == 4 else variant.upper()}" if variant else code
    )


@cache
def _codes() -> dict[str, str]:
    names = {code: name for code, name in Locale("en").languages.items() if len(code) == 2}
    return {code: code for code in names} | {name.casefold(): code for code, name in names.items()}
