"""A menu's items as plain fields, which can be compared and merged one by one."""

import dataclasses
from collections.abc import Container, Mapping
from dataclasses import replace
from typing import Any

from edge.menu.model.menu import (
    Category,
    Choice,
    Item,
    Listing,
    Menu,
    OptionGroup,
    Translation,
    with_items,
)

Fields = dict[str, Any]  # None for what is not entered
TRANSLATED = ("name", "description")
_LISTS = ("parts", "options", "diets")  # empty is the same as not entered
_SPECIAL = {"id", "name", "size", "size_of", "price", "cost", "allergens", "translations", *_LISTS}
# Any other field of an item is compared, merged and logged as it is, with no code of its own.
_PLAIN = [field.name for field in dataclasses.fields(Item) if field.name not in _SPECIAL]


def fields_of(item: Item) -> Fields:
    return {
        "name": (item.name, item.size, item.size_of),
        "price": item.price,
        "cost": item.cost,
        **{name: getattr(item, name) or None for name in _LISTS},
        "allergens": None if item.allergens is None else frozenset(item.allergens),
        **{name: getattr(item, name) for name in _PLAIN},
        **translated_fields(item),
    }


def translated_fields(subject: Item | Category | OptionGroup | Choice) -> Fields:
    return {
        f"{field} ({translation.language})": text
        for translation in subject.translations
        for field in TRANSLATED
        if (text := getattr(translation, field))
    }


def listed_fields(menu: Menu) -> dict[str, Fields]:
    """By item, and with the ids of its categories."""
    return {
        id: fields_of(item)
        | {"category": tuple(sorted(menu.listings[d].category for d in menu.listings_of[id]))}
        for id, item in menu.items.items()
    }


def item_from(id: str, fields: Fields) -> Item:
    (name, size, size_of), allergens = fields["name"], fields.get("allergens")
    others: Fields = {name: fields.get(name) or () for name in _LISTS}
    others |= {name: fields[name] for name in _PLAIN if name in fields}
    return Item(
        *(id, name, fields["price"], fields.get("cost"), size, size_of),
        translations=translations_from(fields),
        allergens=None if allergens is None else tuple(sorted(allergens)),
        **others,
    )


def translations_from(fields: Fields) -> tuple[Translation, ...]:
    languages = {key.partition("(")[2][:-1] for key, text in fields.items() if "(" in key and text}
    return tuple(
        Translation(language, *(fields.get(f"{field} ({language})") for field in TRANSLATED))
        for language in sorted(languages)
    )


def with_names(
    translations: tuple[Translation, ...], names: Mapping[str, str | None]
) -> tuple[Translation, ...]:
    """Of something that has no description. `names` are by language."""
    both = {t.language: t.name for t in translations} | dict(names)
    return tuple(Translation(language, name) for language, name in sorted(both.items()) if name)


def with_new_ids(menu: Menu, new_ids: Mapping[str, str]) -> Menu:
    def moved(item: Item) -> Item:
        parts = tuple(tuple(new_ids.get(id, id) for id in choice) for choice in item.parts)
        return replace(item, id=new_ids.get(item.id, item.id), parts=parts)

    categories = (replace(c, items=tuple(map(moved, c.items))) for c in menu.categories)
    return Menu(menu.version, tuple(categories)) if new_ids else menu


def overlaid(below: Menu, above: Menu) -> Menu:
    """Every item of both. An item or a group that both have is as `above` lists it."""
    found = {c.id: c for c in with_only(below, below.items.keys() - above.items.keys()).categories}
    places = {listing: place for place, listing in enumerate(below.listings)}
    for category in above.categories:
        items = (*found.get(category.id, replace(category, items=())).items, *category.items)
        at = {i.id: places.get(Listing(category.id, i.id), len(places)) for i in items}
        ordered = sorted(items, key=lambda item: at[item.id])
        found[category.id] = replace(category, items=tuple(ordered))
    shared = {
        id: replace(item, options=tuple(above.groups.get(g.id, g) for g in item.options))
        for id, item in below.items.items()
        if item.options and id not in above.items
    }
    return Menu(above.version, with_items(tuple(found.values()), shared))


def with_only(menu: Menu, items: Container[str]) -> Menu:
    kept = (replace(c, items=tuple(i for i in c.items if i.id in items)) for c in menu.categories)
    return Menu(menu.version, tuple(kept))
