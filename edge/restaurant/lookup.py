"""What a person means by an id or a name."""

from difflib import get_close_matches

from edge.errors import NotFound
from edge.restaurant.menu import Category, Item, Menu
from edge.restaurant.names import slug


def items_called(menu: Menu, name: str, hint: bool = True) -> list[Item]:
    """One item, or every size of a dish that has no plain one."""
    if name in menu.items:
        return [menu.items[name]]
    items, key = menu.items.values(), slug(name)
    found, sizes = [item for item in items if slug(item.name) == key], menu.with_sizes(key)
    if found := found or [item for item in items if item.id in sizes]:
        return found
    if hint and any(category.id == key for category in menu.categories):
        raise NotFound(f"{name!r} is a category, not an item; a command needs --category", "id")
    raise _unknown("item", name, [item.name for item in items if hint])


def category_called(menu: Menu, name: str) -> Category:
    for category in menu.categories:
        if category.id in (name, slug(name)):
            return category
    raise _unknown("category", name, [category.name for category in menu.categories])


def _unknown(kind: str, name: str, names: list[str]) -> NotFound:
    by_slug = {slug(known): known for known in names}
    close = get_close_matches(slug(name), by_slug, n=1)
    hint = f"did you mean {by_slug[close[0]]!r}?" if close else "see `maitre menu show`"
    return NotFound(f"no {kind} {name[:60]!r} is on the menu; {hint}", "id")
