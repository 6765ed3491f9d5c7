"""Dates and times as tills and spreadsheets write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from enum import StrEnum
from functools import partial

from dateutil import parser

from edge.importers.table import Table

_NUMERIC = re.compile(r"(?<![\d:./-])(\d{1,2})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?!\d)")
_CLOCK = re.compile(r"[ T]\d{1,2}:\d\d.*")
_NOT_A_DATE = "is not a date such as 2026-03-01 19:30"


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


def read_times(table: Table, order: DateOrder | None) -> list[datetime] | None:
    """From a date column, a time column or both; None if there is neither."""
    name = next((name for name in ("date", "time") if name in table.cells), None)
    if name is None:
        return None
    cells = list(map(_joined, table.column("date"), table.column("time")))
    read = partial(_read, order=order or _order_of(table, name, cells))
    return table.parse(name, read, cells)


def _joined(date: str, time: str) -> str:
    if date and time:
        time_has_date = re.search(r"\d[./-]\d+[./-]\d+(?![\d:])", time) and len(time) > 12
        return time if time_has_date else f"{_CLOCK.sub('', date)} {time}"
    return date or time


def _order_of(table: Table, name: str, cells: list[str]) -> DateOrder:
    """Any number above 12 settles the whole column."""
    ambiguous = None
    for cell in dict.fromkeys(cells):
        if match := _NUMERIC.search(cell):
            first, second = int(match[1]), int(match[3])
            if (first > 12) != (second > 12):
                return DateOrder.DAY_FIRST if first > 12 else DateOrder.MONTH_FIRST
            if first != second and first <= 12:
                ambiguous = ambiguous or cell
    if ambiguous:
        raise table.error(
            cells.index(ambiguous),
            f"{table.headings[name]} {ambiguous!r} could have the day or the month first, and no "
            "other row settles it; pass --dates day-first or --dates month-first",
        )
    return DateOrder.DAY_FIRST


def _read(cell: str, order: DateOrder) -> datetime:
    text = _NUMERIC.sub(partial(_as_iso, order=order), cell, count=1)
    try:
        moment = _parsed(text)
    except (ValueError, ArithmeticError):
        how = "" if text == cell else f" (this column is read {order})"
        raise ValueError(_NOT_A_DATE + how) from None
    if not 1970 <= moment.year <= 2200:
        raise ValueError(_NOT_A_DATE)
    return moment


def _as_iso(match: re.Match[str], order: DateOrder) -> str:
    first, _, second, year = match.groups()
    day, month = (first, second) if order is DateOrder.DAY_FIRST else (second, first)
    if int(month) > 12:  # dateutil would quietly swap the two
        raise ValueError(f"has no month {month} (this column is read {order})")
    return f"{year if len(year) == 4 else f'20{year}'}-{month:0>2}-{day:0>2}"


def _parsed(text: str) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    # dateutil fills what is missing from its default, so two defaults show that something is.
    one, other = (
        parser.parse(text, default=default, tzinfos=_zone)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if one != other or text.replace(".", "").isdigit():
        raise ValueError(text)
    return one


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    """An abbreviation such as BST is taken to be the restaurant's own zone."""
    if offset is None:
        return None
    return timezone(timedelta(seconds=offset)) if offset else UTC
