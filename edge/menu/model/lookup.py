"""Finding an item, a category or a choice by the name or id that someone gave."""

from difflib import get_close_matches

from edge.core.errors import NotFound
from edge.core.names import slug
from edge.menu.model.menu import Category, Choice, Item, Menu


def items_called(menu: Menu, name: str, hint: bool = True) -> list[Item]:
    """One item, or every size of a dish that has no plain one."""
    if name in menu.items:
        return [menu.items[name]]
    items, key = menu.items.values(), slug(name)
    found = [item for item in items if slug(item.name) == key]
    sizes = {id for dish in menu.dishes_called(key) for id in dish.sizes}
    if found := found or [item for item in items if item.id in sizes]:
        return found
    if hint and any(key in (category.id, slug(category.name)) for category in menu.categories):
        raise NotFound(
            "is_a_category", "{name!r} is a category, not an item", field="id", name=name
        )
    raise _unknown("item", name, [item.name for item in items if hint])


def category_called(menu: Menu, name: str) -> Category:
    for category in menu.categories:
        if category.id == name:
            return category
    for category in menu.categories:
        if slug(name) in (category.id, slug(category.name)):
            return category
    raise _unknown("category", name, [category.name for category in menu.categories])


def choices_called(menu: Menu, name: str) -> list[Choice]:
    """One by its id, or each of that name, in whichever group."""
    if name in menu.choices:
        return [menu.choices[name]]
    if found := [choice for choice in menu.choices.values() if slug(choice.name) == slug(name)]:
        return found
    raise _unknown("choice", name, [choice.name for choice in menu.choices.values()])


def _unknown(kind: str, name: str, names: list[str]) -> NotFound:
    by_slug = {slug(known): known for known in names}
    if close := get_close_matches(slug(name), by_slug, n=1):
        return NotFound(
            "misspelt_name",
            "no {kind} {name!r} is on the menu; did you mean {closest!r}?",
            field="id",
            kind=kind,
            name=name[:60],
            closest=by_slug[close[0]],
        )
    return NotFound(
        "not_on_menu", "no {kind} {name!r} is on the menu", field="id", kind=kind, name=name[:60]
    )
