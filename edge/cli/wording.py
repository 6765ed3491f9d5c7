"""Phrases that several commands print."""

from collections.abc import Iterator

from edge.importers.table import Table
from edge.restaurant.wording import some

NOTHING_STORED = "This was a dry run: nothing was stored."


def how_it_was_read(table: Table) -> Iterator[str]:
    used = (f'{name} from "{heading}"' for name, heading in table.headings.items())
    yield f"Columns: {', '.join(used)}."
    if table.unread:
        yield f"Not read: {some(table.unread)}."
    for why, count in table.skipped.items():
        yield f"Rows skipped ({why}): {count:,}."
    yield from table.notes
