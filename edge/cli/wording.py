"""Phrases that several commands print."""

from edge.restaurant.menu import Menu


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def menu_size(menu: Menu) -> str:
    categories = counted(len(menu.categories), "category", "categories")
    return f"{counted(len(menu.items), 'item')} in {categories}"
