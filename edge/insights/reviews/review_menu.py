"""The dishes to look for in reviews: a menu file, or a plain list with no prices."""

from pathlib import Path
from typing import NamedTuple

from edge.core import limits
from edge.core.errors import BadInput
from edge.core.names import slug
from edge.importing import catalogue
from edge.importing.menu import menu_table
from edge.importing.tabular import header, sources
from edge.importing.tabular.header import Layout
from edge.importing.tabular.options import Options
from edge.importing.tabular.table import Table, read_table

_LIST = Layout(
    {field: menu_table.LAYOUT.headings[field] for field in ("item", "item-id", "size")},
    frozenset({"item"}),
)


class MenuDish(NamedTuple):
    item: str  # the id that `maitre menu import` gives it
    name: str  # without its size


def read_dishes(path: Path, options: Options) -> list[MenuDish]:
    table = _table(path, options)
    names = table.parse("item", catalogue.read_name)
    sized = map(catalogue.sized_name, names, table.parse("size", catalogue.read_optional_name))
    ids = (id or slug(name) for id, name in zip(catalogue.given_ids(table), sized, strict=True))
    dishes = list({dish.item: dish for dish in map(MenuDish, ids, names)}.values())
    if len(dishes) > limits.MENU_DISHES:
        raise BadInput(f"{path}: over a menu's limit of {limits.MENU_DISHES:,} dishes")
    return dishes


def _table(path: Path, options: Options) -> Table:
    with sources.opened(path, options) as source:
        if header.fits(source, menu_table.LAYOUT, options):
            return menu_table.read_menu_table(path, options)
        if not header.fits(source, _LIST, options):
            raise BadInput(f"{path}: no column of dishes; head one 'Name' or 'Item'")
        table = read_table(source, _LIST, options, limits.MENU_ROWS)
    table.skip((not name for name in table.column("item")), "no item")
    return table
