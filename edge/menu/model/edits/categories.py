"""Changes to categories. A category's id follows its name, as it does in a menu file."""

from collections.abc import Container, Sequence
from dataclasses import replace
from typing import Any

from edge.core.errors import BadInput
from edge.core.names import slug
from edge.menu.model.edits import tidying
from edge.menu.model.lookup import category_called
from edge.menu.model.menu import Category, Menu


def add(menu: Menu, name: str) -> Menu:
    """An empty one, at the end. Its id is `slug(name)`."""
    new = tidying.named(Category(slug(tidying.one_line(name)), name, ()))
    _require_free(menu, new)
    return Menu(0, (*menu.categories, new))


def id_of(menu: Menu, name: str) -> str:
    """For an id or a name, which may be new."""
    return name if any(c.id == name for c in menu.categories) else slug(tidying.one_line(name))


def found_or_added(menu: Menu, name: str) -> tuple[Menu, Category]:
    id = id_of(menu, name)
    if found := [category for category in menu.categories if category.id == id]:
        return menu, found[0]
    return (menu := add(menu, name)), menu.categories[-1]


def change(menu: Menu, category: str, /, **fields: Any) -> Menu:
    """Its `name`, `translations` or `role`."""
    old = category_called(menu, category)
    new = tidying.named(replace(old, **fields))
    if slug(new.name) != slug(old.name):
        _require_free(menu, new := replace(new, id=slug(new.name)))
    return Menu(0, tuple(new if c.id == old.id else c for c in menu.categories))


def reorder(menu: Menu, first: Sequence[str]) -> Menu:
    """These come first, and the rest follow as they were."""
    ordered = [*(category_called(menu, id) for id in first), *menu.categories]
    return Menu(0, tuple({category.id: category for category in ordered}.values()))


def place(menu: Menu, category: str, position: int) -> Menu:
    """1 is first."""
    own = category_called(menu, category).id
    ids = [c.id for c in menu.categories if c.id != own]
    ids.insert(max(position, 1) - 1, own)
    return reorder(menu, ids)


def listing(menu: Menu, item: str) -> list[Category]:
    """The categories that list this item."""
    return [menu.categories[menu.category_numbers[n]] for n in menu.listings_of.get(item, ())]


def put(menu: Menu, category: Category) -> Menu:
    return Menu(0, tuple(category if c.id == category.id else c for c in menu.categories))


def less(category: Category, items: Container[str]) -> Category:
    return replace(category, items=tuple(i for i in category.items if i.id not in items))


def renamed(before: Menu, after: Menu) -> dict[str, str]:
    """Old id to new, where a category has given way to one with the same dishes."""
    old, new = (
        {c.id: {item.id for item in c.items} for c in menu.categories} for menu in (before, after)
    )
    found: dict[str, str] = {}
    for id in (id for id in new if id not in old):
        same = (o for o in old if o not in new and o not in found and old[o] == new[id])
        if earlier := next(same, None):
            found[earlier] = id
    return found


def _require_free(menu: Menu, new: Category) -> None:
    for other in (category for category in menu.categories if category.id == new.id):
        raise BadInput(
            "category_name_taken",
            "there is a category called {name!r} already",
            field="name",
            name=other.name,
        )
