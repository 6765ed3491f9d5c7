"""The menu as a table that imports again."""

from collections.abc import Iterable, Iterator

from edge.core.money import Currency
from edge.importing.menu import parts
from edge.menu import pictures
from edge.menu.model.menu import Category, Item, Menu, Translation

HEADINGS = (
    *("Category", "ID", "Name", "Size", "Price", "Cost", "Currency", "Parts", "Allergens"),
    *("Description", "Photo"),
)


def menu_rows(menu: Menu, currency: Currency, mark: str) -> Iterator[Iterable[object]]:
    """Headings first. Every row has the mark, so that it outlasts sorting and deleting rows."""
    translated: list[Category | Item] = [*menu.categories, *menu.items.values()]
    languages = sorted({one.language for each in translated for one in each.translations})
    worded = (f"{h} ({tag})" for tag in languages for h in ("Category", "Name", "Description"))
    yield (*HEADINGS, *worded, "Menu version")
    for category in menu.categories:
        for item in category.items:
            yield (*_listing(category, item, currency), *_wordings(category, item, languages), mark)


def _listing(category: Category, item: Item, currency: Currency) -> Iterable[object]:
    cost = None if item.cost is None else currency.amount(item.cost)
    return (
        *(category.name, item.id, item.size_of or item.name, item.size),
        *(currency.amount(item.price), cost, currency.code, parts.written(item.parts)),
        None if item.allergens is None else ", ".join(item.allergens) or "none",
        item.description,
        item.photo and pictures.exported_name(item.photo),
    )


def _wordings(category: Category, item: Item, languages: list[str]) -> Iterator[str | None]:
    for language in languages:
        of_category, of_item = (
            next((one for one in each.translations if one.language == language), Translation(""))
            for each in (category, item)
        )
        yield from (of_category.name, of_item.name, of_item.description)
