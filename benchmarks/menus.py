"""A world's invented menu, as the appliance holds it."""

from edge.menu.model.menu import Category, CategoryRole, Item, Menu
from firmware_sim.worlds.menus import Categories, Listed


def menu_of(categories: Categories) -> Menu:
    def category(listed: Listed) -> Category:
        role = CategoryRole(listed["role"]) if "role" in listed else None
        items = tuple(Item(**item) for item in listed["items"])
        return Category(listed["id"], listed["name"], items, role=role)

    return Menu(1, tuple(map(category, categories)))
