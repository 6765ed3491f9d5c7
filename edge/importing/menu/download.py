"""The menu as a table, with a mark that says which version it came from."""

import re
import secrets
from collections import Counter
from collections.abc import Iterable, Iterator

from edge.core.money import Currency
from edge.db import Tx, restaurant
from edge.menu import pictures
from edge.menu.model.menu import Category, Item, Menu, Translation
from edge.menu.sql import menus

Row = Iterable[object]
MENU_HEADINGS = (
    *("Category", "ID", "Name", "Size", "Price", "Cost", "Currency", "Parts", "Allergens"),
    *("Description", "Photo"),
)
_MARK = re.compile(r"v[0-9a-f]{16}-[0-9a-f]{6}")  # no spreadsheet takes it for a number


def current_rows(tx: Tx) -> Iterator[Row]:
    """The mark's random end tells two people's copies of one version apart."""
    mark = f"v{menus.digest(tx)}-{secrets.token_hex(3)}"
    return menu_rows(menus.current(tx), restaurant.settings(tx).currency, mark)


def menu_rows(menu: Menu, currency: Currency, mark: str) -> Iterator[Row]:
    """Headings first. Every row has the mark, so that it outlasts sorting and deleting rows."""
    translated: list[Category | Item] = [*menu.categories, *menu.items.values()]
    languages = sorted({t.language for each in translated for t in each.translations})
    worded = (f"{h} ({tag})" for tag in languages for h in ("Category", "Name", "Description"))
    yield (*MENU_HEADINGS, *worded, "Menu version")
    for category in menu.categories:
        for item in category.items:
            yield (*_listing(category, item, currency), *_wordings(category, item, languages), mark)


def _listing(category: Category, item: Item, currency: Currency) -> Row:
    cost = None if item.cost is None else currency.amount(item.cost)
    parts = " + ".join(" | ".join(choice) for choice in item.parts)
    return (
        *(category.name, item.id, item.size_of or item.name, item.size),
        *(currency.amount(item.price), cost, currency.code, parts),
        None if item.allergens is None else ", ".join(item.allergens) or "none",
        item.description,
        item.photo and pictures.exported_name(item.photo),
    )


def _wordings(category: Category, item: Item, languages: list[str]) -> Iterator[str | None]:
    for language in languages:
        of_category, of_item = (
            next((t for t in each.translations if t.language == language), Translation(""))
            for each in (category, item)
        )
        yield from (of_category.name, of_item.name, of_item.description)


def mark_among(cells: Iterable[str]) -> str | None:
    """The commonest, since a new row may have none, or one that was counted up."""
    marks = Counter(cell for cell in map(str.casefold, cells) if _MARK.fullmatch(cell))
    return max(marks, key=marks.__getitem__, default=None)


def digest_in(mark: str) -> str:
    return mark[1:].partition("-")[0]
