"""A price list, read as a menu."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from edge.core import limits
from edge.core.errors import BadInput
from edge.core.money import Currency
from edge.core.names import slug
from edge.importing.catalogue import Catalogue
from edge.importing.menu import marks, readings, traits
from edge.importing.menu.columns import languages_in
from edge.importing.menu.details import Details
from edge.importing.menu.item_rows import items_of_rows
from edge.importing.menu.menu_table import (
    MenuTables,
    categories_of_rows,
    names_in,
    read_menu_tables,
)
from edge.importing.menu.option_rows import OptionRows
from edge.importing.tabular.options import Options
from edge.importing.tabular.table import Table
from edge.menu.model.menu import NO_MENU, Category, Item, Menu, Translation
from edge.menu.model.menu_merge import Said
from edge.menu.model.option_merge import known_groups


@dataclass(frozen=True)
class MenuFile:
    table: Table  # of its dishes
    said: Said
    photos: dict[str, bytes]
    new_ids: dict[str, str]  # for known items that the file gives another id
    mark: str | None  # if it is a download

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
    tables = read_menu_tables(path, options)
    mark = marks.mark_among(cell for part in tables for cell in part.column("version"))
    table, earlier = tables.dishes, last_said(mark)
    rows = items_of_rows(table, currency, known, earlier)
    new_ids = known.new_ids_among(rows)
    groups = OptionRows(
        *(tables.options, currency, known_groups(known.menu, known.items.values())),
        *(earlier.groups, {*known.items, *(row.id for row in rows)}),
    )
    details = Details(table, rows, _under_new_ids(known.items, new_ids), stored_photos)
    items = details.items(currency, groups)
    categories, stated = _categories(tables, [items[row.id] for row in rows], known.menu)
    said = Said(Menu(0, categories), details.stated, stated, groups.defined, groups.stated)
    return MenuFile(table, said, details.photos, new_ids, mark)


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


def _under_new_ids(items: dict[str, Item], new_ids: dict[str, str]) -> dict[str, Item]:
    def renamed(ids: Iterable[str]) -> tuple[str, ...]:
        return tuple(new_ids.get(id, id) for id in ids)

    moved = (replace(item, parts=tuple(map(renamed, item.parts))) for item in items.values())
    return dict(zip(renamed(items), moved, strict=True))


def _categories(
    tables: MenuTables, items: list[Item], before: Menu
) -> tuple[tuple[Category, ...], dict[str, list[str]]]:
    """Also gives, by id, the fields that the file has a cell for."""
    dishes, empty = tables.dishes, tables.empty_categories
    placed = zip(categories_of_rows(dishes), items, strict=True)
    listed = [(name, item) for names, item in placed for name in names]
    bare = {category.id: category for category in categorised(dishes.path, listed)}
    if repeats := len(listed) - sum(len(category.items) for category in bare.values()):
        dishes.skipped["the same name and price as an earlier row"] = repeats
    table = dishes.with_rows_of(empty.split_off(map(bool, empty.column("category"))))
    rows_of: dict[str, list[int]] = {}
    for index, names in enumerate(categories_of_rows(table)):
        for name in names:
            bare.setdefault(slug(name), Category(slug(name), name, ()))
            rows_of.setdefault(slug(name), []).extend([index] * (name == names[0]))
    roles = traits.where_clear(table, "role", readings.role, rows_of)
    translated = {
        language: traits.first_of(names_in(table, f"category in {language}"), rows_of)
        for language in languages_in(list(table.cells), "category")
    }
    known = {category.id: category for category in before.categories}

    def described(category: Category) -> Category:
        old = known.get(id := category.id, category)
        names = {t.language: t.name for t in old.translations}
        names |= {language: found[id] for language, found in translated.items()}
        translations = tuple(Translation(tag, n) for tag, n in sorted(names.items()) if n)
        return replace(category, translations=translations, role=roles.get(id, old.role))

    fields = ["name", *(f"name ({language})" for language in translated)]
    stated = {id: fields + ["role"] * (id in roles) for id in rows_of}
    return tuple(described(bare[id]) for id in rows_of), stated
