"""Dates and times as tills and spreadsheets write them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from dateutil import parser

from edge.importers.table import Table
from edge.restaurant.settings import Settings

_NUMERIC = re.compile(r"(?<![\d:./-])(\d{1,2})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?!\d)")
_CLOCK = re.compile(r"[ T]\d{1,2}:\d\d.*")
_DOTTED_CLOCK = re.compile(r"(?<=[ T])\d{1,2}\.\d\d(\.\d\d)?(?=( ?[ap]m)?$)", re.IGNORECASE)
_UTC_BEFORE_OFFSET = re.compile(r"(GMT|UTC) ?(?=[+-]\d)")  # dateutil reads GMT+2 as POSIX's -02:00
_NOT_A_DATE = "is not a date such as 2026-03-01 19:30"


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class When(NamedTuple):
    at: datetime | None = None  # in UTC
    day: date | None = None  # the business day


def read_times(table: Table, settings: Settings, order: DateOrder | None) -> list[When]:
    """From a date column, a time column, both or neither."""
    name = next((name for name in ("date", "time") if name in table.cells), None)
    if name is None:
        return [When()] * len(table.rows)
    cells = list(map(_joined, table.column("date"), table.column("time")))
    headings = " ".join(table.headings.get(part, "") for part in ("date", "time"))
    zone = UTC if re.search(r"\bUTC\b", headings, re.IGNORECASE) else settings.zone
    read = partial(_read, order=order or _order_of(table, name, cells), zone=zone)
    stated = dict(zip(cells, table.parse(name, read, cells), strict=True))
    has_times = any(moment.time() != time() for moment in stated.values())
    when = {
        cell: When(settings.to_utc(moment), settings.business_day(moment))
        if has_times and (":" in cell or moment.time() != time())
        else When(None, moment.date())
        for cell, moment in stated.items()
    }
    return [when[cell] for cell in cells]


def _joined(date: str, time: str) -> str:
    time_has_date = len(time) > 12 and re.search(r"\d[./-]\d+[./-]\d+(?![\d:])", time)
    text = f"{_CLOCK.sub('', date)} {time}" if date and time and not time_has_date else time or date
    return _DOTTED_CLOCK.sub(lambda clock: clock[0].replace(".", ":"), text)


def _order_of(table: Table, name: str, cells: list[str]) -> DateOrder:
    """Any number above 12 settles the whole column."""
    found = {cell: match for cell in dict.fromkeys(cells) if (match := _NUMERIC.search(cell))}
    parts = {cell: (int(match[1]), int(match[3])) for cell, match in found.items()}

    def ask(cell: str, question: str) -> Exception:
        return table.error(cells.index(cell), f"{table.headings[name]} {cell!r} {question}")

    short_years = {match[4] for match in found.values() if len(match[4]) == 2}
    if len(short_years) > len({first for first, _ in parts.values()}):
        raise ask(next(iter(found)), "may begin with the year; write years with four digits")
    for first, second in parts.values():
        if (first > 12) != (second > 12):
            return DateOrder.DAY_FIRST if first > 12 else DateOrder.MONTH_FIRST
    for cell, (first, second) in parts.items():
        if first != second and first <= 12:
            flags = "--dates day-first or --dates month-first"
            raise ask(cell, f"could have the day or the month first; pass {flags}")
    return DateOrder.DAY_FIRST


def _read(cell: str, order: DateOrder, zone: tzinfo) -> datetime:
    text = _NUMERIC.sub(partial(_as_iso, order=order), cell, count=1)
    try:
        moment = _parsed(_UTC_BEFORE_OFFSET.sub("", text), zone)
    except LookupError as error:
        raise ValueError(f"names the zone {error}; write an offset such as -05:00") from None
    except (ValueError, ArithmeticError):
        how = "" if text == cell else f" (this column is read {order})"
        raise ValueError(_NOT_A_DATE + how) from None
    if not 1970 <= moment.year <= 2200:
        raise ValueError(_NOT_A_DATE)
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def _as_iso(match: re.Match[str], order: DateOrder) -> str:
    first, _, second, year = match.groups()
    day, month = (first, second) if order is DateOrder.DAY_FIRST else (second, first)
    if int(month) > 12:  # dateutil would quietly swap the two
        raise ValueError(f"has no month {month} (this column is read {order})")
    return f"{year if len(year) == 4 else f'20{year}'}-{month:0>2}-{day:0>2}"


def _parsed(text: str, zone: tzinfo) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    # dateutil fills what is missing from its default, so two defaults show that something is.
    one, other = (
        parser.parse(text, default=default, tzinfos=partial(_zone, own=zone))
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if one != other or text.replace(".", "").isdigit():
        raise ValueError(text)
    return one


def _zone(name: str | None, offset: int | None, own: tzinfo) -> tzinfo:
    """Abbreviations are ambiguous the world over, so only the restaurant's own are understood."""
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name and name not in (own.tzname(datetime(2026, month, 1)) for month in (1, 7)):
        raise KeyError(name)
    return own
