"""A price list, read as a menu."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from edge.core import limits
from edge.core.errors import BadCell, BadInput
from edge.core.money import Currency
from edge.core.names import slug
from edge.core.wording import notice
from edge.importing import catalogue
from edge.importing.catalogue import Catalogue
from edge.importing.menu.details import Details
from edge.importing.menu.menu_table import categories_of_rows, languages_in, read_menu_table
from edge.importing.tabular.numbers import MoneyColumn
from edge.importing.tabular.options import Options
from edge.importing.tabular.table import Table
from edge.menu.model.menu import Category, Item, Menu, Translation


@dataclass(frozen=True)
class MenuFile:
    table: Table
    categories: tuple[Category, ...]
    photos: dict[str, bytes]
    new_ids: dict[str, str]  # for known items that the file gives another id
    stated: dict[str, list[str]]  # by item, the fields that the file has a cell for

    @cached_property
    def menu(self) -> Menu:
        return Menu(0, self.categories)


def read_menu(
    path: Path,
    currency: Currency,
    known: Catalogue,
    options: Options,
    stored_photos: Iterable[str] = (),
) -> MenuFile:
    table = read_menu_table(path, options)
    rows = _rows(table, currency, known)
    placed = zip(categories_of_rows(table), rows, strict=True)
    listed = [(name, row) for names, row in placed for name in names]
    bare = categorised(path, listed)
    if repeats := len(listed) - sum(len(category.items) for category in bare):
        table.skipped["the same name and price as an earlier row"] = repeats
    new_ids = known.new_ids_among(rows)
    details = Details(table, rows, _under_new_ids(known.items, new_ids), stored_photos)
    items = details.items(currency)
    categories = tuple(replace(c, items=tuple(items[item.id] for item in c.items)) for c in bare)
    categories = _translated(table, categories, known.menu)
    return MenuFile(table, categories, details.photos, new_ids, details.stated)


def categorised(path: Path, listed: Iterable[tuple[str, Item]]) -> tuple[Category, ...]:
    """Categories and their items in order of first mention."""
    found: dict[str, tuple[str, dict[str, Item]]] = {}
    for name, item in listed:
        found.setdefault(slug(name), (name, {}))[1].setdefault(item.id, item)
    if (dishes := sum(len(items) for _, items in found.values())) > limits.MENU_DISHES:
        raise BadInput(
            "menu_file_too_long",
            "{path}: {dishes} dishes are over a menu's limit of {most}",
            path=path,
            dishes=dishes,
            most=limits.MENU_DISHES,
        )
    return tuple(Category(id, name, tuple(items.values())) for id, (name, items) in found.items())


def _rows(table: Table, currency: Currency, known: Catalogue) -> list[Item]:
    dishes = table.parse("item", catalogue.read_name)
    sizes = table.parse("size", catalogue.read_optional_name)
    prices = MoneyColumn(table, "price", currency).prices()
    items, ids_of = [], dict[str, set[str]]()
    for index, given in enumerate(catalogue.given_ids(table)):
        name = catalogue.sized_name(dishes[index], sizes[index])
        try:
            items.append(item := Item(known.id_for(name, given), name, prices[index]))
        except BadCell as error:
            raise table.error(index, error.notice) from None
        ids_of.setdefault(slug(dishes[index]), set()).add(item.id)
    for index, (item, dish) in enumerate(zip(items, dishes, strict=True)):
        if item.name != dish or (len(ids_of[slug(dish)]) > 1 and "size" in table.cells):
            items[index] = replace(item, size=sizes[index] or None, size_of=dish)
    return _one_item_an_id(table, items)


def _one_item_an_id(table: Table, items: list[Item]) -> list[Item]:
    """An item may stand in several categories, but two different ones cannot share an id."""
    first: dict[str, int] = {}
    for index, item in enumerate(items):
        other = items[place := first.setdefault(item.id, index)]
        if (other.name.casefold(), other.price) != (item.name.casefold(), item.price):
            why = notice(
                "id_shared",
                "{name!r} is the same item as in row {row} ({id}), but differs in name or price; "
                "rename one, or give each its own id in a SKU column",
                name=item.name,
                row=table.rows[place],
                id=item.id,
            )
            raise table.error(index, why)
    return [items[first[item.id]] for item in items]


def _under_new_ids(items: dict[str, Item], new_ids: dict[str, str]) -> dict[str, Item]:
    def renamed(ids: Iterable[str]) -> tuple[str, ...]:
        return tuple(new_ids.get(id, id) for id in ids)

    moved = (replace(item, parts=tuple(map(renamed, item.parts))) for item in items.values())
    return dict(zip(renamed(items), moved, strict=True))


def _translated(
    table: Table, categories: tuple[Category, ...], before: Menu
) -> tuple[Category, ...]:
    languages = languages_in(list(table.cells), "category")
    names: dict[str, dict[str, str | None]] = {
        c.id: {t.language: t.name for t in c.translations if t.language not in languages}
        for c in before.categories
    }
    for language in languages:
        cells = table.parse(f"category in {language}", catalogue.read_optional_name)
        for (first, *_), name in zip(categories_of_rows(table), cells, strict=True):
            if name:
                names.setdefault(slug(first), {}).setdefault(language, name)
    return tuple(
        replace(c, translations=tuple(Translation(*n) for n in sorted(names.get(c.id, {}).items())))
        for c in categories
    )
