"""The child process that reads a workbook, from its standard input. It imports little, for speed.

It writes JSON Lines: the names of all sheets, then for each wanted sheet an object that describes
it, and batches of its numbered rows. Empty rows are left out, and formulas give their last result.
"""

import errno
import gc
import json
import resource
import sys
from collections.abc import Callable, Iterator
from datetime import date, datetime, time, timedelta
from enum import IntEnum
from functools import lru_cache
from itertools import islice
from operator import itemgetter
from typing import IO, TYPE_CHECKING, Any

import msgspec

from edge.importing.tabular.xlsx_formats import Formats, Marked, Meaning

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

UNCOMPUTED = "#FORMULA!"  # stands for a formula that was saved without its result

_HALF_SECOND = timedelta(milliseconds=500)
_BATCH_ROWS = 500
_MOST_COLUMNS = 1_000
_MOST_SECONDS = 900

Numbered = Iterator[tuple[int, list[str]]]


class Exit(IntEnum):
    TOO_LONG = 10
    TOO_LARGE = 11
    LOCKED = 12
    NO_ROOM = 13


def main(wanted: str | None, most_memory: int, most_bytes: int, most_rows: int) -> None:
    from python_calamine import CalamineError, PasswordError

    gc.disable()  # nothing here makes a cycle
    _limit(resource.RLIMIT_AS, most_memory)
    _limit(resource.RLIMIT_FSIZE, most_bytes)
    _limit(resource.RLIMIT_CPU, _MOST_SECONDS)
    _limit(resource.RLIMIT_CORE, 0)
    try:
        for line in _lines(sys.stdin.buffer, wanted, most_rows):
            sys.stdout.buffer.write(msgspec.json.encode(line) + b"\n")
        sys.stdout.flush()
    except MemoryError:
        sys.exit(Exit.TOO_LARGE)
    except PasswordError:
        sys.exit(Exit.LOCKED)
    except CalamineError as error:
        sys.exit(Exit.TOO_LARGE if "limit" in str(error) else 1)
    except OSError as error:
        sys.exit({errno.EFBIG: Exit.TOO_LARGE, errno.ENOSPC: Exit.NO_ROOM}.get(error.errno or 0, 1))


def _limit(kind: int, most: int) -> None:
    hard = resource.getrlimit(kind)[1]
    resource.setrlimit(kind, (most if hard == resource.RLIM_INFINITY else min(most, hard), hard))


def _lines(file: IO[bytes], wanted: str | None, most_rows: int) -> Iterator[object]:
    from python_calamine import (
        CalamineWorkbook,
        MergedCellsNotSupported,
        SheetTypeEnum,
        SheetVisibleEnum,
    )

    file.seek(0)
    book, formats = CalamineWorkbook.from_filelike(file), Formats.of(file)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    yield [sheet.name for sheet in sheets]
    for about in sheets:
        is_visible = about.visible == SheetVisibleEnum.Visible
        if about.name.casefold() == wanted.casefold() if wanted else is_visible:
            yield {"name": about.name, "has_formats": formats is not None}
            try:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
                merges = sheet.merged_cell_ranges
            except MergedCellsNotSupported:  # in ods
                sheet, merges = book.get_sheet_by_name(about.name, load_merged_cells=False), []
            if sheet.end and sheet.end[0] >= most_rows:
                sys.exit(Exit.TOO_LONG)
            rows = _merged(_rows(sheet, formats.cells(about.name) if formats else iter(())), merges)
            while batch := list(islice(rows, _BATCH_ROWS)):
                yield batch


def _rows(sheet: "CalamineSheet", marked: Iterator[Marked]) -> Numbered:
    margin, cell = [""] * (sheet.start or (0, 0))[1], next(marked, None)
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for number, own in enumerate(rows, 1):
        values = [*margin, *own][:_MOST_COLUMNS]
        while cell and cell.row <= number:
            if cell.row == number and cell.place < _MOST_COLUMNS:
                values += [""] * (cell.place + 1 - len(values))
                values[cell.place] = _shown(values[cell.place], cell.meaning)
            cell = next(marked, None)
        while values and values[-1] == "":
            values.pop()
        yield number, [_QUICKLY.get(type(value), _text)(value) for value in values]


def _merged(rows: Numbered, merges: list[tuple[tuple[int, int], tuple[int, int]]]) -> Numbered:
    """A cell that is merged downwards counts in each of its rows."""
    if not merges:
        yield from filter(itemgetter(1), rows)
        return
    starts, above = dict[int, list[tuple[int, int]]](), dict[int, tuple[int, str]]()
    for (first, place), (last, _) in merges:
        starts.setdefault(first + 1, []).append((place, last + 1))
    for number, row in rows:
        above = {place: kept for place, kept in above.items() if number <= kept[0]}
        for place, (_, text) in above.items():
            row += [""] * (place + 1 - len(row))
            row[place] = text
        above |= {p: (last, row[p]) for p, last in starts.get(number, ()) if p < len(row)}
        if row:
            yield number, row


def _shown(value: Any, meaning: Meaning | None) -> Any:
    """A number's format matters where it changes the meaning."""
    if meaning is None:
        return UNCOMPUTED
    if type(value) not in (int, float):
        return value
    sign, is_percent, digits = meaning
    return f"{_text(value * 100)}%" if is_percent else sign + _text(value).zfill(digits)


def _number(value: float) -> str:
    text = f"{value:.15G}"  # all the digits that a spreadsheet keeps
    return text + "0" if text[-4:-3] == "." else text  # so never 1.250, read as thousands


def _text(value: Any) -> str:
    match value:
        case bool() | timedelta():
            return str(value)
        case float() | int():
            return _number(value)
        case datetime():
            return (value + _HALF_SECOND).isoformat(" ", "seconds")
        case date():
            return f"{value} 00:00:00"
        case time():
            return value.isoformat("seconds")
    return str(value.value)  # an error, such as #N/A


_repeated = lru_cache(maxsize=2**16)(_text)
_QUICKLY: dict[type, Callable[[Any], str]] = {str: str, float: _repeated, datetime: _repeated}


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
