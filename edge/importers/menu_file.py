"""A price list."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from edge.errors import BadInput
from edge.importers import catalogue, numbers
from edge.importers.catalogue import Catalogue
from edge.importers.order_table import ORDER_HEADINGS
from edge.importers.table import Table, heading_key, read_table
from edge.restaurant import limits
from edge.restaurant.menu import Category, Item, Menu, slug
from edge.restaurant.money import Currency

HEADINGS = {
    "item": catalogue.ITEM_HEADINGS,
    "price": ("price", "unit price", "item price", "product price", "selling price"),
    "cost": ("cost", "unit cost", "cost price", "item cost", "food cost", "default unit cost"),
    "category": catalogue.CATEGORY_HEADINGS,
    "item id": (*catalogue.ITEM_ID_HEADINGS, "id", "code"),
}


@dataclass(frozen=True)
class MenuFile:
    table: Table
    categories: tuple[Category, ...]


def read_menu(path: Path, currency: Currency, known: Catalogue, encoding: str) -> MenuFile:
    table = read_table(path, HEADINGS, {"item", "price"}, encoding)
    _refuse_sales_export(table)
    table.cells["category"] = _category_names(table)
    cells = zip(table.column("item"), table.column("price"), strict=True)
    table.skip((not item and not price for item, price in cells), "no item")
    names = table.parse("item", catalogue.read_name)
    prices = numbers.read_prices(table, "price", currency)
    ids = table.parse("item id", catalogue.read_optional_id)
    ids = [known.id_for(table, index, given) for index, given in enumerate(ids)]
    items = list(map(Item, ids, names, prices, _costs(table, currency, ids, known.menu)))
    listed = zip(table.cells["category"], _one_item_an_id(table, items), strict=True)
    categories = categorised(path, listed)
    if repeats := len(items) - sum(len(category.items) for category in categories):
        table.skipped["the same name and price as an earlier row"] = repeats
    return MenuFile(table, categories)


def categorised(path: Path, listed: Iterable[tuple[str, Item]]) -> tuple[Category, ...]:
    """Categories and their items in order of first mention."""
    found: dict[str, tuple[str, dict[str, Item]]] = {}
    for name, item in listed:
        found.setdefault(slug(name), (name, {}))[1].setdefault(item.id, item)
    if (dishes := sum(len(items) for _, items in found.values())) > limits.MENU_DISHES:
        raise BadInput(f"{path}: {dishes} dishes are over a menu's limit of {limits.MENU_DISHES}")
    return tuple(Category(id, name, tuple(items.values())) for id, (name, items) in found.items())


def _costs(table: Table, currency: Currency, ids: list[str], before: Menu) -> list[int | None]:
    """A file without costs keeps those known. An item listed twice needs its cost only once."""
    if "cost" in table.headings and "%" in "".join([table.headings["cost"], *table.cells["cost"]]):
        table.unread.append(table.headings.pop("cost"))  # a share of the price, and not money
    if "cost" not in table.headings:
        return [before.items[id].cost if id in before.items else None for id in ids]
    costs: dict[str, int] = {}
    for index, cost in enumerate(numbers.read_costs(table, currency)):
        if cost is not None and costs.setdefault(ids[index], cost) != cost:
            raise table.error(index, f"{table.cells['item'][index]!r} has another cost further up")
    return list(map(costs.get, ids))


def _refuse_sales_export(table: Table) -> None:
    keys = set(map(heading_key, table.unread))
    if keys & set(map(heading_key, ORDER_HEADINGS)) and re.search(
        "date|qty|quantity", " ".join(keys)
    ):
        raise BadInput(f"{table.path}: this looks like a list of sales; use `maitre orders import`")


def _category_names(table: Table) -> list[str]:
    names = table.parse("category", catalogue.read_optional_name)
    given = list(filter(None, names))
    if len(given) == len(set(given)):  # written once above each group, as merged cells are saved
        for index in range(1, len(names)):
            names[index] = names[index] or names[index - 1]
    return [name or ("Other" if given else "Menu") for name in names]


def _one_item_an_id(table: Table, items: list[Item]) -> list[Item]:
    """An item may stand in several categories, but two different ones cannot share an id."""
    first: dict[str, int] = {}
    for index, item in enumerate(items):
        other = items[place := first.setdefault(item.id, index)]
        if (other.name.casefold(), other.price) != (item.name.casefold(), item.price):
            raise table.error(
                index,
                f"{item.name!r} gets the id {item.id!r}, as row {table.rows[place]} does, but "
                "differs in name or price; rename one, or give each its own id in a SKU column",
            )
    return [items[first[item.id]] for item in items]
