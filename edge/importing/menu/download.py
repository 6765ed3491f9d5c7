"""The menu as a table: a row for each listed item, then the option groups and their choices."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from edge.core.money import Currency
from edge.db import Tx, restaurant
from edge.importing.menu import group_labels, marks
from edge.menu import pictures
from edge.menu.model.menu import Category, Choice, Item, Menu, OptionGroup
from edge.menu.sql import menus

Row = Iterable[object]
Cells = dict[str, object]  # by heading

# Every release has written these, in this order.
FIRST_HEADINGS = (
    *("Category", "ID", "Name", "Size", "Price", "Cost", "Currency", "Parts", "Allergens"),
    *("Description", "Photo"),
)
MORE_HEADINGS = (
    *("Calories", "Diets", "Last day", "Category role"),
    *("Options", "Option group", "Min", "Max"),
)
OFF_THE_MENU = " (off the menu)"  # after a meal's part


def current_rows(tx: Tx) -> Iterator[Row]:
    mark = marks.new_mark(menus.digest(tx))
    return menu_rows(menus.current(tx), restaurant.settings(tx).currency, mark)


def menu_rows(menu: Menu, currency: Currency, mark: str) -> Iterator[Row]:
    """Headings first. Every row has the mark, so that it outlasts sorting and deleting rows."""
    named: Iterable[Category | Item | OptionGroup | Choice] = chain(
        menu.categories, menu.items.values(), menu.groups.values(), menu.choices.values()
    )
    languages = sorted({t.language for each in named for t in each.translations})
    worded = (f"{h} ({tag})" for tag in languages for h in ("Category", "Name", "Description"))
    yield (*(headings := (*FIRST_HEADINGS, *worded, *MORE_HEADINGS)), "Menu version")
    labels = group_labels.of(menu.groups.values())
    rows = [*_listings(menu, currency, labels), *_options(menu, currency, labels)]
    for cells in rows or [{}]:
        yield *map((cells | {"Currency": currency.code}).get, headings), mark


def _listings(menu: Menu, currency: Currency, labels: Mapping[str, str]) -> Iterator[Cells]:
    for category in menu.categories:
        own: Cells = {"Category": category.name, "Category role": category.role}
        own |= {f"Category ({t.language})": t.name for t in category.translations}
        if not category.items:
            yield own
        for item in category.items:
            yield own | _priced(item, currency) | _details(menu, item, currency, labels)


def _details(menu: Menu, item: Item, currency: Currency, labels: Mapping[str, str]) -> Cells:
    parts = ([id + OFF_THE_MENU * (id not in menu.items) for id in part] for part in item.parts)
    return {
        "Name": item.size_of or item.name,
        "Size": item.size,
        "Cost": None if item.cost is None else currency.amount(item.cost),
        "Parts": " + ".join(map(" | ".join, parts)),
        "Description": item.description,
        "Photo": item.photo and pictures.exported_name(item.photo),
        **{f"Description ({t.language})": t.description for t in item.translations},
        "Calories": item.kcal,
        "Diets": ", ".join(item.diets).replace("_", " "),
        "Last day": item.last_day,
        "Options": group_labels.joined(labels[group.id] for group in item.options),
    }


def _options(menu: Menu, currency: Currency, labels: Mapping[str, str]) -> Iterator[Cells]:
    for id, group in menu.groups.items():
        own: Cells = {"Option group": labels[id]}
        yield own | {"ID": id, "Min": group.min, "Max": group.max} | _translated_names(group)
        yield from (own | _priced(choice, currency) for choice in group.choices)


def _priced(sold: Item | Choice, currency: Currency) -> Cells:
    allergens = None if sold.allergens is None else ", ".join(sold.allergens) or "none"
    cells: Cells = {"ID": sold.id, "Name": sold.name, "Price": currency.amount(sold.price)}
    return cells | {"Allergens": allergens} | _translated_names(sold)


def _translated_names(subject: Item | OptionGroup | Choice) -> Cells:
    return {f"Name ({t.language})": t.name for t in subject.translations}
