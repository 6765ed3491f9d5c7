"""Tables as CSV in which no text is a formula."""

import csv
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import NamedTuple, TextIO

from edge.importing.tabular.cells import guarded

ENCODING = "utf-8-sig"  # without the byte-order mark, Excel would not take it for UTF-8
_END = csv.excel.lineterminator
_AS_TEXT = SimpleNamespace(write=str)  # `writerow` returns what this does

Row = Iterable[object]


class Rows(NamedTuple):
    """Several that begin alike, such as an order's lines. Their ends are CSV already."""

    start: Row
    ends: Sequence[str]


def as_csv(row: Row) -> str:
    """Without the line's end."""
    cells = [guarded(cell) if isinstance(cell, str) else cell for cell in row]
    return str(csv.writer(_AS_TEXT).writerow(cells)).removesuffix(_END)


def write(file: TextIO, table: Iterable[Row | Rows]) -> int:
    """Returns the number of rows below the headings."""
    count = -1
    for entry in table:
        if not isinstance(entry, Rows):
            file.write(as_csv(entry) + _END)
            count += 1
        elif entry.ends:
            start = as_csv(entry.start) + ","
            file.write(start + (_END + start).join(entry.ends) + _END)
            count += len(entry.ends)
    return count
