"""Small changes to the menu, without a file. Each makes a new version, as an import does."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from edge.appliance.editing import Editor
from edge.importers.pictures import Photo
from edge.restaurant.lookup import items_called
from edge.restaurant.menu import Item
from edge.store import menus, photos


def change_details(editor: Editor, id: str, **details: Any) -> None:
    item = items_called(menus.current(editor.db), id)[0]
    if changed := [name for name, value in details.items() if getattr(item, name) != value]:
        _publish(editor, {item.id: replace(item, **details)})
        editor.log(f"{item.name}: changed the {' and '.join(changed)}.")


def set_photos(editor: Editor, given: Mapping[str, Photo | None]) -> None:
    """By item id. None takes a photo away."""
    menu, changed = menus.current(editor.db), {}
    for id, photo in given.items():
        item = items_called(menu, id)[0]
        changed[item.id] = replace(item, photo=photo.id if photo else None)
        if photo:
            photos.put(editor.db, *photo)
        editor.log(f"{item.name}: {'has a new' if photo else 'has no'} photo.")
    _publish(editor, changed)
    photos.forget_unused(editor.db)


def _publish(editor: Editor, changed: Mapping[str, Item]) -> None:
    before = menus.current(editor.db).categories
    after = tuple(replace(c, items=tuple(changed.get(i.id, i) for i in c.items)) for c in before)
    if after != before:
        menus.publish(editor.db, after)
