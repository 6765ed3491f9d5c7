"""Which rows of a price list are dishes, and in which categories.

A list may be laid out for reading: with headings, notes, and a column for each size.
"""

import re
from collections import Counter
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

from edge.core import limits
from edge.core.errors import BadCell
from edge.core.names import slug
from edge.importing import catalogue
from edge.importing.menu import marks, markup, selling, till_columns, variants
from edge.importing.menu.columns import LAYOUT, MORE_ALLERGENS, PRICE_OF
from edge.importing.menu.option_table import split_off_options
from edge.importing.menu.proposing import refuse_sales_export, with_columns
from edge.importing.tabular import locations, sources
from edge.importing.tabular.cells import limited
from edge.importing.tabular.header import Header, find_header, heading_key
from edge.importing.tabular.options import Options
from edge.importing.tabular.sources import Source
from edge.importing.tabular.table import Table, distinct_cells, read_table
from edge.menu.model.allergens import allergens_in

_MARKS, _MOST_MARKS = ("sellable", "archived", locations.ENABLED), 20
_SQUARES_SUFFIX = re.compile(r" \([A-Z0-9]{24}\)$")  # tells two categories of one name apart
_NOTE = re.compile(r"^\*|\b(prices?|vat|please|served)\b|(\S+ ){7}", re.IGNORECASE)
_TOTAL = re.compile(r"(grand |sub ?)totals?:?|totals?:", re.IGNORECASE)


class MenuTables(NamedTuple):
    """A file's rows, by what they describe."""

    dishes: Table  # every row is an item, with its name and category filled in
    options: Table
    empty_categories: Table
    unsold: Table  # a meal may still name these


def read_menu_tables(path: Path, options: Options) -> MenuTables:
    with sources.opened(path, options) as source:
        return tables_in(source, options)


def tables_in(source: Source, options: Options) -> MenuTables:
    table, is_export = _read(source, options)
    _tidy_text(table)
    _allergens_from_ingredients(table)
    _gather_allergens(table)
    of_options = split_off_options(table)
    for why, unsold in selling.unsold(of_options, is_export=True):
        table.skipped += Counter({why: len(of_options.split_off(unsold))})
    cells = zip(as_downloaded(table), table.cells["item"], table.cells["price"], strict=True)
    empty = table.split_off(is_own and not item and not price for is_own, item, price in cells)
    listed = table.split_off([False] * len(table))
    if len(table) or not (len(empty) or len(of_options)):  # it need not have a dish
        _straighten(table, is_export)
    table.leave_out_bad_rows()  # only now, since a row may give its name or category to others
    if len(table) or not (len(empty) or len(of_options)):
        listed = _skip_unsold(table, is_export)
    return MenuTables(table, of_options, empty, listed)


def _read(source: Source, options: Options) -> tuple[Table, bool]:
    """Also says whether it is a till's export, in which an empty cell is really empty."""
    given, options = options, with_columns(source, options)
    header = find_header(source, LAYOUT, options)
    table = read_table(source, LAYOUT, options, limits.MENU_ROWS)
    refuse_sales_export(table.path, table.unread)
    if options != given:
        table.notice(
            "menu_columns_by_content",
            "Its headings are not known, so the columns were found by their values.",
        )
    is_known = till_columns.of_a_known_till(header.cells) is not None
    is_export = is_known or not table.cells.keys().isdisjoint({"token", "handle"})
    if not (is_export and any(name.startswith(_MARKS) for name in table.cells)):
        selling.check_unread(table, _unread_cells(source, header), by_values=options != given)
    return table, is_export


def _unread_cells(source: Source, header: Header) -> dict[str, set[str]]:
    used = {place for places in header.places.values() for place in places}
    unread = (p for p, heading in enumerate(header.cells) if heading and p not in used)
    found = distinct_cells(source, header, unread if header.line else (), _MOST_MARKS)
    return {header.cells[place]: cells for place, cells in found.items()}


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


def _has_several_categories(table: Table) -> bool:
    return heading_key(table.headings.get("category", "")) in (
        "categories",
        "categorias",
        "kategorien",
    )


def categories_of_rows(table: Table) -> list[list[str]]:
    """Under `Categories`, a cell may name several. Of `Food > Wraps`, the last counts."""
    several = _has_several_categories(table)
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


def _skip_unsold(table: Table, is_export: bool) -> Table:
    """Gives the rows that it has skipped."""
    cells = zip(table.column("item"), table.column("price"), strict=True)
    table.skip((not item and not price for item, price in cells), "no item")
    before = replace(table, cells=dict(table.cells))
    for why, unsold in chain(selling.no_dishes(table), selling.unsold(table, is_export)):
        table.skip(unsold, why)
    locations.narrow_library(table)
    # Square writes "variable". The other tills leave such a price out.
    table.skip(selling.unpriced(table, is_export and "token" not in table.cells), "no fixed price")
    selling.note_weighed(table)
    kept = set(table.rows)
    return before.split_off(row not in kept for row in before.rows)


def _tidy_text(table: Table) -> None:
    """Only a download's line breaks and angle brackets are surely meant."""
    own = as_downloaded(table)
    for name, cells in table.cells.items():
        if (kind := name.partition(" in ")[0]) in ("item", "category", "size", "description"):
            tidy = markup.plain_text if kind == "description" else markup.unescaped
            cells[:] = [c if is_own else tidy(c) for is_own, c in zip(own, cells, strict=True)]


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


def _straighten(table: Table, is_export: bool) -> None:
    """Afterwards each row that has a name is one item, with its category."""
    _row_for_each_size(table)
    variants.join_options(table)
    names, prices = table.cells["item"], table.cells["price"]
    for index, (name, is_own) in enumerate(zip(names, as_downloaded(table), strict=True)):
        is_note = not prices[index] and not is_export and _NOTE.search(name)
        if (_TOTAL.fullmatch(name) and not is_own) or is_note:
            names[index] = prices[index] = ""
    if is_export and _has_several_categories(table):
        variants.gather_lists(table)
    if not is_export:
        _fill_in_categories(table)
    if not any(as_downloaded(table)) or "" in table.cells["item"]:
        variants.complete(table, is_export)
    if "taxonomy" in table.cells:
        rows = zip(table.column("category"), table.cells["taxonomy"], strict=True)
        table.cells["category"] = [own or path.rpartition(" > ")[2] for own, path in rows]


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
    # Written once above each group, as merged cells are saved.
    neighbours = pairwise(zip(names, table.rows, strict=True))
    runs_on = (
        name and name == below and row != next_row for (name, row), (below, next_row) in neighbours
    )
    if not any(runs_on):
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
