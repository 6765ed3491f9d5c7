"""Changing the menu. Each change makes a new version, and logs every old value beside the new."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from edge.core.money import Currency
from edge.core.wording import short_list
from edge.db.changes import Detail
from edge.menu.model import sizes
from edge.menu.model.fields import listed_fields, translated_fields, with_new_ids
from edge.menu.model.menu import Category, Item, Menu, items_called, with_items
from edge.menu.model.merge import LISTED
from edge.menu.pictures import Photo, exported_name
from edge.menu.service import Editor
from edge.menu.sql import menu_files, menus, photos

_OF_A_NEW_ITEM = ("price", "category", "allergens")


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
    if details := differences(editor.menu, Menu(0, categories), editor.settings.currency):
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


class MenuWording:
    """Names come from the last of these menus that has the item or category."""

    def __init__(self, currency: Currency, *menus: Menu) -> None:
        self._currency = currency
        self.names = {id: item.name for menu in menus for id, item in menu.items.items()}
        self._categories = {c.id: c.name for menu in menus for c in menu.categories}

    def detail(self, item: str, field: str, old: Any, new: Any) -> Detail:
        if field == "name" and old and new and old[0] == new[0]:
            return Detail(self.names[item], "size", _size(old), _size(new))
        return Detail(self.names[item], field, self.value(field, old), self.value(field, new))

    def value(self, field: str, value: Any) -> str:
        if value is None:
            return "unknown" if field == "allergens" else "none"
        match field:
            case "price" | "cost":
                return self._currency.format(value)
            case "allergens":
                return ", ".join(sorted(value)).replace("_", " ") or "none"
            case "parts":
                return " + ".join(" or ".join(self.names.get(i, i) for i in ids) for ids in value)
            case "category":
                return ", ".join(self._categories[id] for id in value)
            case "name":
                return str(value[0])
            case "photo":
                return exported_name(value)
        return ("yes" if value else "no") if field == LISTED else str(value)


def differences(before: Menu, after: Menu, currency: Currency) -> list[Detail]:
    """An item must have the same id in both."""
    wording = MenuWording(currency, before, after)
    return [*_of_items(before, after, wording), *_of_categories(before, after, wording)]


def _of_items(before: Menu, after: Menu, wording: MenuWording) -> Iterator[Detail]:
    was, now = listed_fields(before), listed_fields(after)
    for id, new in now.items():
        if (old := was.get(id)) is None:
            price, where, allergens = (wording.value(f, new[f]) for f in _OF_A_NEW_ITEM)
            listing = f"yes, at {price} in {where}; allergens: {allergens}"
            yield Detail(wording.names[id], LISTED, "no", listing)
            continue
        for field in old | new:
            if old.get(field) != new.get(field):
                yield wording.detail(id, field, old.get(field), new.get(field))
    yield from (wording.detail(id, LISTED, True, False) for id in was if id not in now)


def _of_categories(before: Menu, after: Menu, wording: MenuWording) -> Iterator[Detail]:
    earlier = {category.id: category for category in before.categories}
    for old, new in ((earlier[c.id], c) for c in after.categories if c.id in earlier):
        was, now = ({"name": c.name, **translated_fields(c)} for c in (old, new))
        subject = f"Category {new.name}"
        for field in (field for field in was | now if was.get(field) != now.get(field)):
            yield Detail(subject, field, was.get(field, "none"), now.get(field, "none"))
        dishes = ({item.id: wording.names[item.id] for item in c.items} for c in (old, new))
        yield from _of_order(subject, *dishes)
    names = ({c.id: c.name for c in menu.categories} for menu in (before, after))
    yield from _of_order("Categories", *names)


def _of_order(subject: str, old: dict[str, str], new: dict[str, str]) -> Iterator[Detail]:
    was, now = [id for id in old if id in new], [id for id in new if id in old]
    if was != now:
        yield Detail(subject, "order", *(", ".join(new[id] for id in ids) for ids in (was, now)))


def _size(name: tuple[str, str | None, str | None]) -> str:
    _, size, dish = name
    return f"{size or 'one'} of {dish}" if dish else "none"
