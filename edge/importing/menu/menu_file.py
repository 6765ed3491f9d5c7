"""A price list, read as a menu."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from edge.core.money import Currency
from edge.importing.catalogue import Catalogue, read_code
from edge.importing.menu import marks
from edge.importing.menu.category_rows import read_categories
from edge.importing.menu.details import Details
from edge.importing.menu.item_rows import items_of_rows
from edge.importing.menu.meal_parts import skip_broken_meals, unsold_parts
from edge.importing.menu.menu_table import MenuTables, tables_in
from edge.importing.menu.option_rows import OptionRows
from edge.importing.tabular import bad_rows, sources
from edge.importing.tabular.options import Options
from edge.importing.tabular.table import Table
from edge.menu.model.menu import NO_MENU, Item, Menu
from edge.menu.model.menu_merge import Said
from edge.menu.model.option_merge import known_groups


@dataclass(frozen=True)
class MenuFile:
    table: Table  # of its dishes
    said: Said
    photos: dict[str, bytes]
    new_ids: dict[str, str]  # for known items that the file gives another id
    mark: str | None  # if it is a download
    plus: dict[str, str]  # by item, if they have a column beside that of the ids

    @property
    def menu(self) -> Menu:
        return self.said.menu


def read_menu(
    path: Path,
    currency: Currency,
    known: Catalogue,
    options: Options,
    stored_photos: Iterable[str] = (),
    last_said: Callable[[str | None], Menu] = lambda mark: NO_MENU,
) -> MenuFile:
    """`last_said` gives the menu in the names that a file with this mark knows."""
    with sources.opened(path, options) as source:
        return bad_rows.around(
            options,
            lambda: _read(tables_in(source, options), currency, known, stored_photos, last_said),
            records=None,
        )


def _read(
    tables: MenuTables,
    currency: Currency,
    known: Catalogue,
    stored_photos: Iterable[str],
    last_said: Callable[[str | None], Menu],
) -> MenuFile:
    mark = marks.mark_among(cell for part in tables for cell in part.column("version"))
    table, earlier = tables.dishes, last_said(mark)
    unsold = unsold_parts(table, tables.unsold)
    skip_broken_meals(table, unsold, known.menu)
    rows = items_of_rows(table, currency, known, earlier)
    new_ids = known.new_ids_among(rows)
    groups = OptionRows(
        *(tables.options, currency, known_groups(known.menu, known.items.values())),
        *(earlier.groups, {*known.items, *(row.id for row in rows)}),
    )
    details = Details(table, rows, _under_new_ids(known.items, new_ids), stored_photos)
    items = details.items(currency, groups, known.menu, unsold)
    categories, stated = read_categories(tables, [items[row.id] for row in rows], known.menu)
    said = Said(Menu(0, categories), details.stated, stated, groups.defined, groups.stated)
    return MenuFile(table, said, details.photos, new_ids, mark, _plus(table, rows))


def _plus(table: Table, rows: list[Item]) -> dict[str, str]:
    plus: dict[str, str] = {}
    if "plu" in table.cells:
        for row, plu in zip(rows, table.each("plu", read_code), strict=True):
            plus[row.id] = plus.get(row.id) or plu
    return plus


def _under_new_ids(items: dict[str, Item], new_ids: dict[str, str]) -> dict[str, Item]:
    def renamed(ids: Iterable[str]) -> tuple[str, ...]:
        return tuple(new_ids.get(id, id) for id in ids)

    moved = (replace(item, parts=tuple(map(renamed, item.parts))) for item in items.values())
    return dict(zip(renamed(items), moved, strict=True))
