"""Which rows of a price list are dishes, and in which categories.

A list may be laid out for reading: with headings, notes, and a column for each size.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from edge.core import limits
from edge.core.errors import BadCell, BadInput
from edge.core.names import slug
from edge.importing import catalogue
from edge.importing.menu import marks
from edge.importing.menu.columns import LAYOUT, MORE_ALLERGENS, PRICE_OF
from edge.importing.menu.option_table import split_off_options
from edge.importing.orders.order_table import ORDER_HEADINGS
from edge.importing.tabular import locations, sources
from edge.importing.tabular.cells import limited
from edge.importing.tabular.header import heading_key
from edge.importing.tabular.options import Options
from edge.importing.tabular.table import Table, read_flag, read_table
from edge.menu.model.allergens import allergens_in

_NO_FIXED_PRICE = re.compile(r"variable|open( price)?|market( price)?|mp|mkt|poa", re.IGNORECASE)
_NOT_SOLD = re.compile(
    r"no?|false|0|(in|un|dis)(active|available|abled|continued)|archived|draft|hidden", re.I
)
_SQUARES_SUFFIX = re.compile(r" \([A-Z0-9]{24}\)$")  # tells two categories of one name apart
_NOTE = re.compile(r"^\*|\b(prices?|vat|please|served)\b|(\S+ ){7}", re.IGNORECASE)
_TOTAL = re.compile(r"(grand |sub ?)totals?:?|totals?:", re.IGNORECASE)


class MenuTables(NamedTuple):
    """A file's rows, by what they describe."""

    dishes: Table  # every row is an item, with its name and category filled in
    options: Table
    empty_categories: Table


def read_menu_tables(path: Path, options: Options) -> MenuTables:
    with sources.opened(path, options) as source:
        table = read_table(source, LAYOUT, options, limits.MENU_ROWS)
    _refuse_sales_export(table)
    _join_lines(table)
    _allergens_from_ingredients(table)
    _gather_allergens(table)
    of_options = split_off_options(table)
    for why, unsold in _unsold(of_options):
        table.skipped += Counter({why: len(of_options.split_off(unsold))})
    cells = zip(as_downloaded(table), table.cells["item"], table.cells["price"], strict=True)
    empty = table.split_off(is_own and not item and not price for is_own, item, price in cells)
    if len(table) or not (len(empty) or len(of_options)):  # it need not have a dish
        _straighten(table)
        _skip_unsold(table)
    return MenuTables(table, of_options, empty)


def as_downloaded(table: Table) -> list[bool]:
    """Which rows Maitre wrote. They mean just what they say, even a dish that is called Total."""
    return table.parse("version", marks.is_mark)


def names_in(table: Table, field: str) -> list[str]:
    """In a till's file, `None` is no name."""
    cells = table.parse(field, lambda cell: limited(cell, limits.NAME_LENGTH))
    own = zip(as_downloaded(table), cells, strict=True)
    return [cell if is_own else catalogue.read_optional_name(cell) for is_own, cell in own]


def ids_in(table: Table) -> list[str]:
    rows = zip(
        catalogue.given_ids(table), as_downloaded(table), table.column("item-id"), strict=True
    )
    return [id or (cell if is_own and cell == slug(cell) else "") for id, is_own, cell in rows]


def categories_of_rows(table: Table) -> list[list[str]]:
    """Under `Categories`, a cell may name several. Of `Food > Wraps`, the last counts."""
    several = heading_key(table.headings.get("category", "")) == "categories"
    nameless = "Other" if any(table.column("category")) else "Menu"

    def read(cell: str) -> list[str]:
        paths = re.split(r"(?<!\\)[,;|] ?", cell) if several else [cell]
        leaves = (path.rpartition(" > ")[2] if several else path for path in paths)
        names = (_SQUARES_SUFFIX.sub("", leaf).replace("\\,", ",").strip() for leaf in leaves)
        found = {slug(name): name for name in map(catalogue.read_optional_name, names) if name}
        return list(found.values()) or [nameless]

    rows = zip(
        table.parse("category", read), as_downloaded(table), table.column("category"), strict=True
    )
    return [[cell] if is_own and cell and not several else names for names, is_own, cell in rows]


def _skip_unsold(table: Table) -> None:
    cells = zip(table.column("item"), table.column("price"), strict=True)
    table.skip((not item and not price for item, price in cells), "no item")
    for why, unsold in _unsold(table):
        table.skip(unsold, why)
    locations.narrow_library(table)
    unpriced = table.parse("price", lambda cell: bool(_NO_FIXED_PRICE.fullmatch(cell)))
    table.skip(unpriced, "no fixed price")


def _unsold(table: Table) -> Iterator[tuple[str, Iterator[bool]]]:
    """Each reason, with a flag for each row that is left by then."""
    yield "archived", table.each("archived", read_flag)
    yield "not sold", table.each("sellable", lambda cell: bool(_NOT_SOLD.fullmatch(cell)))


def _join_lines(table: Table) -> None:
    """Only a download's line breaks are surely meant."""
    for name in (name for name in table.cells if name.startswith(LAYOUT.multiline)):
        cells = zip(as_downloaded(table), table.cells[name], strict=True)
        table.cells[name] = [cell if is_own else " ".join(cell.split()) for is_own, cell in cells]


def _allergens_from_ingredients(table: Table) -> None:
    """Unless it is free text, in which an allergen could hide under any name."""
    if "ingredients" not in table.cells:
        return
    try:
        is_usable = "allergens" not in table.cells and allergens_in(
            ",".join(table.cells["ingredients"])
        )
    except BadCell as error:
        is_usable = False
        table.notice(
            "ingredients_unread",
            "No allergens were read from Ingredients: it {why}.",
            why=error.notice,
        )
    if is_usable:
        table.cells["allergens"] = table.cells.pop("ingredients")
        table.headings["allergens"] = table.headings.pop("ingredients")
    else:
        table.ignore("ingredients")


def _refuse_sales_export(table: Table) -> None:
    keys = set(map(heading_key, table.unread))
    has_orders = keys & set(map(heading_key, ORDER_HEADINGS))
    if has_orders and re.search("date|qty|quantity", " ".join(keys)):
        raise BadInput("sales_as_menu", "{path}: this looks like a list of sales", path=table.path)


def _straighten(table: Table) -> None:
    """Afterwards each row that has a name is one item, with its category."""
    _row_for_each_size(table)
    names, prices = table.cells["item"], table.cells["price"]
    for index, (name, is_own) in enumerate(zip(names, as_downloaded(table), strict=True)):
        if (_TOTAL.fullmatch(name) and not is_own) or (not prices[index] and _NOTE.search(name)):
            names[index] = prices[index] = ""
    _fill_in_categories(table)
    sizes = table.column("size")
    for index in range(1, len(names)):  # a dish's further sizes may leave its name out
        if not names[index] and sizes[index] and sizes[index - 1]:
            names[index] = names[index - 1]


def _gather_allergens(table: Table) -> None:
    more = [table.cells.pop(name) for name in list(table.cells) if name.startswith(MORE_ALLERGENS)]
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
    fields = [name for name in table.cells if name.startswith(PRICE_OF)]
    if not fields:
        return
    columns = {name.removeprefix(PRICE_OF): table.cells.pop(name) for name in fields}
    rows = [
        (index, *sized)
        for index, plain in enumerate(table.cells["price"])
        for sized in [(size, c[index]) for size, c in columns.items() if c[index].strip("-")]
        or [("", plain)]
    ]
    table.cells = {name: [cells[row[0]] for row in rows] for name, cells in table.cells.items()}
    table.cells |= {"size": [row[1] for row in rows], "price": [row[2] for row in rows]}
    table.rows = type(table.rows)("I", (table.rows[row[0]] for row in rows))
    for name in table.cells.keys() & {"item-id", "plu", "cost", "kcal"}:  # of which size?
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
    for index, name in enumerate(names[:-1] if any(lone[:1]) else ()):
        if name and lone[index] and not lone[index + 1]:
            found[index], names[index] = name, ""
    return found
