"""Which columns and rows of a price list are dishes, and in which categories and languages.

A list may be laid out for reading: with headings, notes, and a column for each size.
"""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path

from babel import Locale

from edge.core import limits
from edge.core.errors import BadInput
from edge.core.names import is_size, slug
from edge.importing import catalogue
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
_PRICE_OF, _MORE_ALLERGENS = "price of ", "allergens "
_WORD_PRICE = re.compile(r"\bprice\b|[()\[\]_]", re.IGNORECASE)
_ALLERGENS = re.compile(r"allerg(ens?|ene|ies|yinformation)\d*")
_TRACES = re.compile(r"maycontain.*|traces?(of)?")
_NOTE = re.compile(r"^\*|\b(prices?|vat|please|served)\b|(\S+ ){7}", re.IGNORECASE)
_TOTAL = re.compile(r"(grand |sub ?)totals?:?|totals?:", re.IGNORECASE)


def _more_columns(headings: list[str]) -> Places:
    return (
        _translated_columns(headings)
        | locations.library_columns(headings)
        | catalogue.square_token(headings)
        | _size_columns(headings)
        | _allergen_columns(headings)
    )


LAYOUT = Layout(_HEADINGS, frozenset({"item", "price"}), more=_more_columns)


def read_menu_table(path: Path, options: Options) -> Table:
    """Afterwards every row is an item, with its name and category filled in."""
    with sources.opened(path, options) as source:
        table = read_table(source, LAYOUT, options, limits.MENU_ROWS)
    _refuse_sales_export(table)
    _straighten(table)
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
    languages = (language for kind, _, language in pairs if language and kind in kinds)
    return list(dict.fromkeys(languages))


def _language(text: str) -> str | None:
    """As a tag such as `fr` or `pt-BR`."""
    name, _, variant = text.replace("_", "-").partition("-")
    if not (code := _codes().get(name.strip().casefold())) or not re.fullmatch(r"\w{0,4}", variant):
        return None
    variant = variant.title() if len(variant) == 4 else variant.upper()
    return f"{code}-{variant}" if variant else code


@cache
def _codes() -> dict[str, str]:
    names = {code: name for code, name in Locale("en").languages.items() if len(code) == 2}
    return {code: code for code in names} | {name.casefold(): code for code, name in names.items()}


def _size_columns(headings: list[str]) -> Places:
    """Such as `Small` and `Large`, or `Price (12")`."""
    labels = (" ".join(_WORD_PRICE.sub(" ", heading).split()) for heading in headings)
    found = {_PRICE_OF + label: [place] for place, label in enumerate(labels) if is_size(label)}
    if len(found) < 2:
        return {}
    plain = [place for place, heading in enumerate(headings) if heading.casefold() == "price"]
    return found | {"price": plain[:1] or next(iter(found.values()))}


def _allergen_columns(headings: list[str]) -> Places:
    """They may run on into columns without a heading, or have one for what a dish may contain."""
    found, keys = list[int](), list(map(heading_key, headings))
    for place, heading in enumerate(headings):
        if _ALLERGENS.fullmatch(keys[place]) or (not heading and place - 1 in found):
            found.append(place)
    if found:
        found += (place for place, key in enumerate(keys) if _TRACES.fullmatch(key))
    more = {f"{_MORE_ALLERGENS}{number}": [place] for number, place in enumerate(found[1:], 2)}
    return {"allergens": found[:1]} | more if found else {}


def _straighten(table: Table) -> None:
    """Afterwards each row that has a name is one item, with its category."""
    _gather_allergens(table)
    _row_for_each_size(table)
    names, prices = table.cells["item"], table.cells["price"]
    for index, name in enumerate(names):
        if _TOTAL.fullmatch(name) or (not prices[index] and _NOTE.search(name)):
            names[index] = prices[index] = ""
    _fill_in_categories(table)
    sizes = table.column("size")
    for index in range(1, len(names)):  # a dish's further sizes may leave its name out
        if not names[index] and sizes[index] and sizes[index - 1]:
            names[index] = names[index - 1]


def _gather_allergens(table: Table) -> None:
    more = [table.cells.pop(name) for name in list(table.cells) if name.startswith(_MORE_ALLERGENS)]
    table.headings = {name: h for name, h in table.headings.items() if h}
    if "allergens" not in table.cells:
        return
    cells, dish = table.cells["allergens"], 0
    for index, others in enumerate(zip(cells, *more, strict=True)):
        # What a dish may contain does not say what it does contain.
        cells[index] = ", ".join(filter(None, others)) if others[0] else ""
        if table.cells["item"][index] or table.cells["price"][index]:
            dish = index
        elif any(others):
            cells[dish] = ", ".join(filter(None, (cells[dish], *others)))


def _row_for_each_size(table: Table) -> None:
    fields = [name for name in table.cells if name.startswith(_PRICE_OF)]
    if not fields:
        return
    columns = {name.removeprefix(_PRICE_OF): table.cells.pop(name) for name in fields}
    rows = [
        (index, *sized)
        for index, plain in enumerate(table.cells["price"])
        for sized in [(size, c[index]) for size, c in columns.items() if c[index].strip("-")]
        or [("", plain)]
    ]
    table.cells = {name: [cells[row[0]] for row in rows] for name, cells in table.cells.items()}
    table.cells |= {"size": [row[1] for row in rows], "price": [row[2] for row in rows]}
    table.rows = type(table.rows)("I", (table.rows[row[0]] for row in rows))
    for name in table.cells.keys() & {"item-id", "cost"}:  # which size's would it be?
        table.ignore(name)


def _fill_in_categories(table: Table) -> None:
    if "category" not in table.cells:
        table.cells["category"] = _headings_among_dishes(table)
    names = table.cells["category"]
    # Written once above each group, as merged cells are saved. Square's blanks are really blank.
    neighbours = pairwise(zip(names, table.rows, strict=True))
    runs_on = (
        name and name == below and row != next_row for (name, row), (below, next_row) in neighbours
    )
    if "token" not in table.cells and not any(runs_on):
        for index in range(1, len(names)):
            names[index] = names[index] or names[index - 1]


def _headings_among_dishes(table: Table) -> list[str]:
    """A list that opens with a lone name, such as `Starters`, has its categories that way."""
    names, found = table.cells["item"], [""] * len(table)
    lone = [sum(map(bool, row)) == 1 for row in zip(*table.cells.values(), strict=True)]
    for index, name in enumerate(names[:-1] if lone[0] else ()):
        if name and lone[index] and not lone[index + 1]:
            found[index], names[index] = name, ""
    return found
