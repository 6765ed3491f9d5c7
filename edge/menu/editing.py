"""Changing the menu. Each change makes a new version, and logs every old value beside the new."""

from collections.abc import Mapping
from dataclasses import replace

from edge.core.money import Currency
from edge.core.wording import short_list
from edge.db import restaurant
from edge.db.changes import Detail
from edge.menu.differences import differences
from edge.menu.model import sizes
from edge.menu.model.fields import with_new_ids
from edge.menu.model.menu import Category, Item, Menu, items_called, with_items
from edge.menu.pictures import Photo
from edge.menu.service import Editor
from edge.menu.sql import menu_files, menus, photos


def correct_dish(editor: Editor, item: Item) -> None:
    """An allergen that it gains is added to its other sizes too, until someone says otherwise."""
    after = Menu(0, with_items(editor.menu.categories, {item.id: item}))
    _edit(editor, sizes.with_allergens(after, sizes.lacking(editor.menu, after)))


def change_items(editor: Editor, changed: Mapping[str, Item]) -> None:
    _edit(editor, with_items(editor.menu.categories, changed))


def set_photos(editor: Editor, given: Mapping[str, Photo]) -> None:
    """By item id."""
    menu = editor.menu
    for photo in given.values():
        photos.put(editor.tx, *photo)
    items = (replace(items_called(menu, id)[0], photo=photo.id) for id, photo in given.items())
    change_items(editor, {item.id: item for item in items})


def details_of(
    currency: Currency, before: Menu, after: Menu, new_ids: Mapping[str, str]
) -> list[Detail]:
    """The first menu has none."""
    listed = ((old, new) for old, new in new_ids.items() if new in after.items)
    ids = [Detail(after.items[new].name, "id", old, new) for old, new in listed]
    return differences(with_new_ids(before, new_ids), after, currency) + ids if before.items else []


def _edit(editor: Editor, categories: tuple[Category, ...]) -> None:
    if details := differences(editor.menu, Menu(0, categories), currency_of(editor)):
        names = list(dict.fromkeys(detail.subject for detail in details))
        *others, last = dict.fromkeys(detail.field for detail in details)
        fields = f"{', '.join(others)} and {last}" if others else last
        menu_files.note_unedited(editor.tx)
        publish(editor, categories, f"{short_list(names)}: changed the {fields}.", details)


def publish(
    editor: Editor, categories: tuple[Category, ...], what: str, details: list[Detail]
) -> None:
    menus.publish(editor.tx, categories)
    photos.forget_unused(editor.tx)
    editor.log(what, details, editor.menu.version)


def currency_of(editor: Editor) -> Currency:
    return restaurant.settings(editor.tx).currency
