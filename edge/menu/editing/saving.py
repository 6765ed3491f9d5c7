"""Checking a changed menu, storing it as a new version, and logging it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from edge.db import changes
from edge.db.changes import Detail
from edge.menu import locks, wording
from edge.menu.editing import following
from edge.menu.model import checks, sizes
from edge.menu.model.edits import dishes
from edge.menu.model.menu import Item, Menu
from edge.menu.pictures import Photo
from edge.menu.service import Editor
from edge.menu.sql import menu_files, menus, photos


class Saved(NamedTuple):
    change: int | None  # its number in the log, by which it is undone. None if nothing differed.
    what: str


def save(editor: Editor, after: Menu, *, to_other_sizes: bool = False) -> Saved:
    """With `to_other_sizes`, an allergen that one size gains is added to the dish's others."""
    before = editor.menu
    if to_other_sizes:
        after = Menu(0, sizes.with_allergens(after, sizes.lacking(before, after)))
    if after.categories == before.categories:
        return Saved(None, "Nothing was changed.")
    checks.require_valid(before, after)
    checks.require_distinct_names(before, after)
    checks.require_listed_parts(before, after)
    details = wording.differences(before, after, editor.settings.currency)
    what = wording.summary(before, after, details)
    menu_files.note_unedited(editor.tx)
    details += following.put_back_on_sale(editor, before, after)
    saved = publish(editor, after, what, details)
    following.pass_rules_on(editor, before, after)
    return saved


def publish(editor: Editor, after: Menu, what: str, details: list[Detail]) -> Saved:
    locks.require_menu_allowed(editor.tx, editor.menu, after)
    menus.publish(editor.tx, after.categories)
    photos.forget_unused(editor.tx)
    editor.log(what, details, editor.menu.version)
    return Saved(changes.last_serial(editor.tx), what)


def known(editor: Editor) -> dishes.Known:
    return menus.known_items(editor.tx)


def add_dish(
    editor: Editor, name: str, category: str, price: int, **fields: Any
) -> tuple[str, Saved]:
    """Gives its id too."""
    new = Item(dishes.id_for(editor.menu, known(editor), name), name, price, **fields)
    return new.id, save(editor, dishes.add(editor.menu, new, category))


def correct_dish(editor: Editor, item: Item) -> Saved:
    """An allergen that it gains is added to its other sizes too, until someone says otherwise."""
    return save(editor, dishes.change_many(editor.menu, [item]), to_other_sizes=True)


def change_items(editor: Editor, changed: Mapping[str, Item]) -> Saved:
    return save(editor, dishes.change_many(editor.menu, changed.values()))


def set_photos(editor: Editor, given: Mapping[str, Photo]) -> Saved:
    """By item id."""
    menu = editor.menu
    for photo in given.values():
        photos.put(editor.tx, *photo)
    items = (replace(dishes.item(menu, id), photo=photo.id) for id, photo in given.items())
    return change_items(editor, {item.id: item for item in items})
