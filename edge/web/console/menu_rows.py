"""The whole menu as rows of a grid: each item once, then each choice."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from math import ceil
from typing import Annotated, NamedTuple
from urllib.parse import urlencode

from msgspec import Meta, Struct, structs

from edge.core.wording import short_list
from edge.menu.model.edits import dishes, groups
from edge.menu.model.lookup import category_called
from edge.menu.model.menu import Category, Choice, Item, Menu

ROWS_A_PAGE = 300  # which keeps a form far below the limit on a request's size


class Row(NamedTuple):
    key: str  # stands for the id in a form, since an id can be hundreds of bytes long
    heading: str
    entry: Item | Choice

    @property
    def item(self) -> Item | None:
        return self.entry if isinstance(self.entry, Item) else None


class Page(NamedTuple):
    rows: list[Row]
    number: int = 1
    last: int = 1

    @property
    def sections(self) -> list[tuple[str, list[Row]]]:
        return [(heading, list(rows)) for heading, rows in groupby(self.rows, lambda r: r.heading)]


class Filter(Struct):
    """Which rows a page shows."""

    category: str | None = None
    page: Annotated[int, Meta(ge=1)] = 1

    def shown(self, menu: Menu, is_wanted: Callable[[Row], bool] = lambda _: True) -> Page:
        """A page past the end is the last one, since saving may have emptied it."""
        rows = list(filter(is_wanted, rows_of(menu, self.category).values()))
        number = min(self.page, last := max(ceil(len(rows) / ROWS_A_PAGE), 1))
        return Page(rows[(number - 1) * ROWS_A_PAGE : number * ROWS_A_PAGE], number, last)

    def query(self, **changed: object) -> str:
        """With its question mark, unless it is empty."""
        given = {f.name: f.default for f in structs.fields(self)}
        values = structs.asdict(self) | changed
        query = urlencode({name: v for name, v in values.items() if v != given[name]}, doseq=True)
        return query and f"?{query}"


def rows_of(menu: Menu, category: str | None = None) -> dict[str, Row]:
    """By key. A category has the choices of its items."""
    categories = [category_called(menu, category)] if category else menu.categories
    rows: dict[str, Row] = {}
    for heading, entry in _entries(menu, categories):
        name = f"{type(entry).__name__} {entry.id}"
        key = hashlib.blake2s(name.encode(), digest_size=8).hexdigest()
        rows.setdefault(key, Row(key, heading, entry))
    return rows


def _entries(menu: Menu, categories: Iterable[Category]) -> Iterator[tuple[str, Item | Choice]]:
    """A group's heading names its dishes, since two groups may have one name."""
    items = [(category.name, item) for category in categories for item in category.items]
    yield from items
    sharing = groups.sharing(menu)
    for id in dict.fromkeys(group.id for _, item in items for group in item.options):
        names = list(map(menu.name_of, sharing[id]))
        heading = f"{menu.groups[id].name}, for {short_list(names, 1)}"
        yield from ((heading, choice) for choice in menu.groups[id].choices)


def with_entries(menu: Menu, changed: Collection[Item | Choice]) -> Menu:
    choices = {entry.id: entry for entry in changed if isinstance(entry, Choice)}
    menu = dishes.change_many(menu, (entry for entry in changed if isinstance(entry, Item)))
    for group in menu.groups.values():
        if (new := tuple(choices.get(c.id, c) for c in group.choices)) != group.choices:
            menu = groups.change(menu, replace(group, choices=new))
    return menu
