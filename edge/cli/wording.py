"""Phrases that several commands print."""

from collections.abc import Iterator

from edge.importers.table import Table
from edge.restaurant.menu import Menu

NOTHING_STORED = "This was a dry run: nothing was stored."


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def some(names: list[str], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def menu_size(menu: Menu) -> str:
    categories = counted(len(menu.categories), "category", "categories")
    dishes = len(
        {(item.size_of, None) if item.size_of else (None, id) for id, item in menu.items.items()}
    )
    sizes = f" with {len(menu.items):,} variations" if dishes != len(menu.items) else ""
    return f"{counted(dishes, 'item')}{sizes} in {categories}"


def how_it_was_read(table: Table) -> Iterator[str]:
    used = (f'{name} from "{heading}"' for name, heading in table.headings.items())
    yield f"Columns: {', '.join(used)}."
    if table.unread:
        yield f"Not read: {some(table.unread)}."
    for why, count in table.skipped.items():
        yield f"Rows skipped ({why}): {count:,}."
    yield from table.notes
