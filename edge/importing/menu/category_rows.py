"""A menu file's categories. Any row of one may give its role and its translations."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from edge.core import limits
from edge.core.errors import BadInput
from edge.core.names import slug
from edge.importing.menu import readings, traits
from edge.importing.menu.columns import languages_in
from edge.importing.menu.menu_table import MenuTables, categories_of_rows, names_in
from edge.importing.tabular.table import Table
from edge.menu.model.edits.categories import listing
from edge.menu.model.fields import with_names
from edge.menu.model.menu import Category, Item, Menu

Described = tuple[tuple[Category, ...], dict[str, list[str]]]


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


def read_categories(tables: MenuTables, items: list[Item], before: Menu) -> Described:
    """`items` has one for each dish's row. Also gives, by id, the fields that the file states."""
    dishes, empty = tables.dishes, tables.empty_categories
    placed = list(zip(categories_of_rows(dishes), items, strict=True))
    if not any(dishes.column("category")):  # then the menu's dishes stay where they are
        placed = [([c.name for c in listing(before, i.id)] or names, i) for names, i in placed]
    listed = [(name, item) for names, item in placed for name in names]
    bare = {category.id: category for category in categorised(dishes.path, listed)}
    if repeats := len(listed) - sum(len(category.items) for category in bare.values()):
        dishes.skipped["the same name and price as an earlier row"] = repeats
    empty = empty.split_off(map(bool, empty.column("category")))
    named = [*zip(dishes.rows, (names for names, _ in placed), strict=True)]
    named += zip(empty.rows, categories_of_rows(empty), strict=True)
    rows_of: dict[str, list[int]] = {}
    for index, (_, names) in enumerate(sorted(named, key=lambda row: row[0])):
        for name in names:
            bare.setdefault(slug(name), Category(slug(name), name, ()))
            rows_of.setdefault(slug(name), []).extend([index] * (name == names[0]))
    return _described(dishes.with_rows_of(empty), map(bare.__getitem__, rows_of), rows_of, before)


def _described(
    table: Table, bare: Iterable[Category], rows_of: traits.Rows, before: Menu
) -> Described:
    roles = traits.where_clear(table, "role", readings.role, rows_of)
    translated = {
        language: traits.first_of(names_in(table, f"category in {language}"), rows_of)
        for language in languages_in(list(table.cells), "category")
    }
    known = {category.id: category for category in before.categories}

    def described(category: Category) -> Category:
        old = known.get(id := category.id, category)
        names = {language: found[id] for language, found in translated.items()}
        translations = with_names(old.translations, names)
        return replace(category, translations=translations, role=roles.get(id, old.role))

    fields = ["name", *(f"name ({language})" for language in translated)]
    return tuple(map(described, bare)), {id: fields + ["role"] * (id in roles) for id in rows_of}
