"""Dates and times as tills and spreadsheets write them."""

import io
import re
import struct
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache, partial
from itertools import compress
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
from dateutil import parser
from numpy.typing import NDArray

from edge.core.errors import BadCell, BadInput
from edge.core.names import slug
from edge.core.settings import Settings, zone_named
from edge.core.wording import Notice, notice
from edge.importing.tabular.cells import is_blank
from edge.importing.tabular.date_words import in_english
from edge.importing.tabular.options import DateOrder
from edge.importing.tabular.table import Table

_NUMERIC = re.compile(r"(?<![\d:./-])(\d{1,2})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?!\d)")
# Most are written so, and need none of the mending below.
_PLAIN_ISO = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d)?", re.ASCII)
_CLOCK = re.compile(r"[ T]\d{1,2}:\d\d.*")
_DOTTED_CLOCK = re.compile(r"(?<=[ T])\d{1,2}\.\d\d(\.\d\d)?(?=( ?[ap]m)?$)", re.IGNORECASE)
_SHORT_CLOCK = re.compile(r"(?<= )(0?\d|1[0-2])(:\d\d(?::\d\d)?)(?: ?([ap])m)?$", re.IGNORECASE)
_UTC_BEFORE_OFFSET = re.compile(r"(GMT|UTC) ?(?=[+-]\d)")  # dateutil reads GMT+2 as POSIX's -02:00
_SPREADSHEET_DAYS = re.compile(r"([3-7]\d{4}(?:[.,]\d+)?)(?: (0[.,]\d+)| (\d.*))?")
_UNIX_TIME = re.compile(r"1\d{9}(?=\d{3}$|\.\d+$|$)")
# Square writes the names of Ruby on Rails. Most are a city's; these are the rest that it can give.
_NOT_A_ZONES_CITY = {
    "Eastern Time (US & Canada)": "America/New_York",
    "Central Time (US & Canada)": "America/Chicago",
    "Mountain Time (US & Canada)": "America/Denver",
    "Pacific Time (US & Canada)": "America/Los_Angeles",
    "Atlantic Time (Canada)": "America/Halifax",
    "Indiana (East)": "America/Indiana/Indianapolis",
    "Edinburgh": "Europe/London",
    "Osaka": "Asia/Tokyo",
    "Sapporo": "Asia/Tokyo",
}

# Packed, as a file may have a million different times.
_STATED = np.dtype([("at", "<i8"), ("business_day", "<i4"), ("date", "<i4"), ("clock", "<i1")])
_pack = struct.Struct("<qiib").pack
_NO_CLOCK, _MIDNIGHT, _ANOTHER_TIME = range(3)


class When(NamedTuple):
    at: datetime | None = None  # in UTC
    day: date | None = None  # the business day

    @classmethod
    def at_and_on(cls, at: int, day: int) -> "When":
        """As `Times` has them."""
        moment = datetime.fromtimestamp(at, UTC) if at else None
        return cls(moment, date.fromordinal(day) if day else None)


@dataclass(frozen=True)
class Times:
    """For each row. Both are 0 where unknown."""

    at: NDArray[np.int64]  # Unix time
    day: NDArray[np.int32]  # the business day's ordinal

    def of(self, row: int) -> When:
        return When.at_and_on(int(self.at[row]), int(self.day[row]))


def read_times(table: Table, settings: Settings, may_be_blank: bool = False) -> Times:
    """From a date column, a time column, both or neither."""
    name = next((name for name in ("date", "time") if name in table.cells), None)
    if name is None:
        return Times(np.zeros(len(table), np.int64), np.zeros(len(table), np.int32))
    english = {part: in_english(table, part) for part in ("date", "time") if part in table.cells}
    table = replace(table, cells=table.cells | english)
    order, zones = table.options.dates or _order_of(table), _zones(table, settings)

    def read(cells: tuple[str, ...]) -> bytes:
        text = _joined(*cells[:2])
        moment = _read(text, order, zones[cells[2]]) if text or not may_be_blank else None
        return _packed(moment, ":" in text, settings)

    stated, columns = io.BytesIO(), [table.column(part) for part in ("date", "time", "zone")]
    all_cells = partial(zip, *columns, strict=True)
    stated.writelines(table.each_of(name, all_cells, read, lambda cells: _joined(*cells[:2])))
    rows = np.frombuffer(stated.getbuffer(), _STATED)
    # A column in which every time is midnight has only dates.
    timed = (rows["clock"] != _NO_CLOCK) & (rows["clock"] == _ANOTHER_TIME).any()
    return Times(rows["at"] * timed, np.where(timed, rows["business_day"], rows["date"]))


def read_days(table: Table, name: str, likely: Mapping[int, date]) -> list[date | None]:
    """`likely` has some rows' days. They show how a spreadsheet has rewritten the column."""

    def read(cell: str, order: DateOrder) -> date | None:
        return None if is_blank(cell) else _read(cell, order, UTC).date()

    def fits(order: DateOrder) -> bool:
        shown = set(map(order_shown_by, cells)) - {None, order}
        pairs = ((_numeric_parts(cells[row]) or (0, 0), day) for row, day in likely.items())
        step = 1 if order is DateOrder.DAY_FIRST else -1
        return not shown and any(
            p[:2][::step] == (d.day, d.month) and p[0] != p[1] for p, d in pairs
        )

    cells = in_english(table, name)
    alone = replace(table, headings={"date": table.headings[name]}, cells={"date": cells})
    fitting = list(filter(fits, DateOrder))
    order = table.options.dates or (fitting[0] if len(fitting) == 1 else _order_of(alone))
    return alone.parse("date", partial(read, order=order))


def _packed(moment: datetime | None, has_clock: bool, settings: Settings) -> bytes:
    if moment is None:
        return _pack(0, 0, 0, _NO_CLOCK)
    clock = _ANOTHER_TIME if moment.time() != time() else _MIDNIGHT if has_clock else _NO_CLOCK
    days = settings.business_day(moment).toordinal(), moment.toordinal()
    return _pack(int(moment.timestamp()), *days, clock)


def _zones(table: Table, settings: Settings) -> dict[str, tzinfo]:
    """For each cell of the zone column."""
    cells = set(table.column("zone"))
    if table.options.timezone:
        return dict.fromkeys(cells, zone_named(table.options.timezone))
    headings = " ".join(table.headings.get(part, "") for part in ("date", "time"))
    own = UTC if re.search(r"(?<![a-z])UTC\b", headings, re.IGNORECASE) else settings.zone

    def zone(cell: str) -> tzinfo:
        if found := own if not cell or _abbreviates(cell, own) else zone_in(cell):
            return found
        problem = notice("unknown_zone_cell", "is not a known zone")
        raise table.cell_error(table.cells["zone"].index(cell), "zone", cell, problem)

    return {cell: zone(cell) for cell in cells}


def zone_in(cell: str) -> ZoneInfo | None:
    name = _zone_names().get(slug(cell))
    return ZoneInfo(name) if name else None


@cache
def _zone_names() -> dict[str, str]:
    # The old abbreviations, such as EST, are zones without summer time, which nobody means.
    names = sorted(name for name in available_timezones() if "/" in name)
    cities = {name.rpartition("/")[2]: name for name in names}
    spelt = {name: name for name in names} | cities | _NOT_A_ZONES_CITY
    return {slug(spelling): name for spelling, name in spelt.items()}


def _joined(date: str, time: str) -> str:
    if _PLAIN_ISO.fullmatch(text := f"{date} {time}" if time else date):
        return text
    time_has_date = len(time) > 12 and re.search(r"\d[./-]\d+[./-]\d+(?![\d:])", time)
    if time_has_date and time.startswith(("1899-", "1900-")):  # a spreadsheet's bare time
        time, time_has_date = time[11:], None
    text = f"{_CLOCK.sub('', date)} {time}" if date and time and not time_has_date else time or date
    if (serial := _SPREADSHEET_DAYS.fullmatch(text)) and not serial[3]:
        return text
    return _DOTTED_CLOCK.sub(lambda clock: clock[0].replace(".", ":"), text)


def _order_of(table: Table) -> DateOrder:
    """Any number above 12 settles the whole column."""
    first_rows: dict[tuple[int, int, str], tuple[int, str]] = {}
    for name in table.cells.keys() & {"date", "time"}:
        found = table.parse(name, _numeric_parts)
        for index, parts in compress(enumerate(found), found):
            if parts and parts not in first_rows:
                first_rows[parts] = index, name

    def ask(parts: tuple[int, int, str], why: Notice) -> BadInput:
        index, name = first_rows[parts]
        return table.question(index, table.about_cell(name, table.cells[name][index], why))

    short_years = {year for _, _, year in first_rows if len(year) == 2}
    if len(short_years) > len({first for first, _, _ in first_rows}):
        why = notice("year_may_be_first", "may begin with the year; if it does, write four digits")
        raise ask(next(iter(first_rows)), why)
    settling = [parts for parts in first_rows if (parts[0] > 12) != (parts[1] > 12)]
    if settling and len(settling) == len(first_rows) and _has_swappable_iso(table):
        why = notice(
            "dates_swapped",
            "is text among real dates, which a spreadsheet has likely read the wrong way "
            "round; import the till's own file",
        )
        raise ask(settling[0], why)
    if settling:
        return DateOrder.DAY_FIRST if settling[0][0] > 12 else DateOrder.MONTH_FIRST
    if table.usual_dates:
        return table.usual_dates
    for index, name in (row for parts, row in first_rows.items() if parts[1] != parts[0] <= 12):
        raise BadInput(
            "ambiguous_dates",
            "{path}, row {row}: {heading} {cell!r} could have the day or the month first",
            path=table.path,
            row=table.rows[index],
            heading=table.headings[name],
            cell=table.cells[name][index][:60],
        )
    return DateOrder.DAY_FIRST


def order_shown_by(cell: str) -> DateOrder | None:
    first, second, _ = _numeric_parts(cell) or (0, 0, "")
    if (first > 12) == (second > 12):
        return None
    return DateOrder.DAY_FIRST if first > 12 else DateOrder.MONTH_FIRST


def _numeric_parts(cell: str) -> tuple[int, int, str] | None:
    return (int(match[1]), int(match[3]), match[4]) if (match := _NUMERIC.search(cell)) else None


def _has_swappable_iso(table: Table) -> bool:
    """A spreadsheet of another country converts only the dates that it can misread."""
    days = {cell[8:10] for cell in table.column("date") if cell[4:5] == cell[7:8] == "-"}
    return bool(days) and max(days) <= "12"


def _read(cell: str, order: DateOrder, zone: tzinfo) -> datetime:
    text = (
        cell if _PLAIN_ISO.fullmatch(cell) else _NUMERIC.sub(partial(_as_iso, order=order), cell, 1)
    )
    try:
        moment = _parsed(text, zone)
    except LookupError as error:
        raise BadCell("foreign_zone", "names the zone {zone!r}", zone=error.args[0]) from None
    except (ValueError, ArithmeticError):
        raise _not_a_date("" if text == cell else f" (this column is read {order})") from None
    if not 1970 <= moment.year <= 2200:
        raise _not_a_date()
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def _not_a_date(how: str = "") -> BadCell:
    return BadCell("not_a_date_cell", "is not a date such as 2026-03-01 19:30{how}", how=how)


def _as_iso(match: re.Match[str], order: DateOrder) -> str:
    first, _, second, year = match.groups()
    day, month = (first, second) if order is DateOrder.DAY_FIRST else (second, first)
    if int(month) > 12:  # dateutil would quietly swap the two
        raise BadCell(
            "no_such_month", "has no month {n} (this column is read {order})", n=month, order=order
        )
    return f"{year if len(year) == 4 else f'20{year}'}-{month:0>2}-{day:0>2}"


def _as_24_hours(clock: re.Match[str]) -> str:
    hour = int(clock[1]) % 12 + 12 * (clock[3] in "pP") if clock[3] else int(clock[1])
    return f"{hour:02}{clock[2]}"


def _parsed(text: str, zone: tzinfo) -> datetime:
    if _PLAIN_ISO.fullmatch(text):
        return datetime.fromisoformat(text)
    text = _UTC_BEFORE_OFFSET.sub("", text)
    if unix := _UNIX_TIME.match(text):
        return datetime.fromtimestamp(int(unix[0]), UTC)
    if serial := _SPREADSHEET_DAYS.fullmatch(text):
        days = sum(float(part.replace(",", ".")) for part in serial.groups()[:2] if part)
        moment = datetime(1899, 12, 30) + timedelta(seconds=round(days * 86400))
        return _parsed(f"{moment:%Y-%m-%d} {serial[3]}", zone) if serial[3] else moment
    with suppress(ValueError):  # far faster than what follows
        return datetime.fromisoformat(_SHORT_CLOCK.sub(_as_24_hours, text))
    # dateutil fills what is missing from its default, so two defaults show that something is.
    moment, other = (
        parser.parse(text, default=default, tzinfos=partial(_zone, own=zone))
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if moment != other or text.replace(".", "").isdigit():
        raise ValueError(text)
    return moment


def _zone(name: str | None, offset: int | None, own: tzinfo) -> tzinfo:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name and not _abbreviates(name, own):
        raise KeyError(name)
    return own


def _abbreviates(name: str, zone: tzinfo) -> bool:
    """Abbreviations are ambiguous the world over, so only the restaurant's own are understood."""
    return name in (zone.tzname(datetime(2026, month, 1)) for month in (1, 7))
