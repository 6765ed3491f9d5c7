"""Tables and phrases that several commands print."""

from collections.abc import Iterator, Sequence

from tabulate import tabulate

from edge.core.wording import short_list
from edge.importing.tabular.table import Table

NOTHING_STORED = "This was a dry run: nothing was stored."


def lined_up(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> list[str]:
    return tabulate(rows, headings, "github", disable_numparse=True).splitlines()


def how_it_was_read(table: Table) -> Iterator[str]:
    used = (f'{name} from "{heading}"' for name, heading in table.headings.items())
    yield f"Columns: {', '.join(used)}."
    if table.unread:
        yield f"Not read: {short_list(table.unread)}."
    for why, count in table.skipped.items():
        yield f"Rows skipped ({why}): {count:,}."
    yield from table.notes
