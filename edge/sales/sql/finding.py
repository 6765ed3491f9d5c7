"""Finding sessions and orders for a manager, newest first.

A page costs the same however long the history is. Days and numbers are found through an index.
Anything else is looked for in a bounded number of records, and the next page goes on from there.
"""

import sqlite3
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from edge.core.names import order_number, slug
from edge.core.settings import Settings
from edge.db import Tx, values
from edge.sales.model.records import REFUND_PREFIX, Line
from edge.sales.model.roads import TWIN_MARK
from edge.sales.sql import orders, sales
from edge.sales.sql.sales import ByManager, Kind, StoredLine

A_PAGE = 30
SEARCHED_A_PAGE = 20_000
UNDATED = ""

_OWN_COLUMNS = {
    "session": """device || '/' || id AS key, started_at AS at, '' AS day, 0 AS is_refund,
        NULL AS import_id""",
    "order": "business_day || '/' || number AS key, at, business_day AS day, is_refund, import_id",
}
_PLACE = {"session": "'' AS day, started_at AS time", "order": "business_day AS day, at AS time"}
_NEWEST_FIRST = {
    "session": "started_at DESC, serial DESC",
    "order": "business_day DESC, at DESC, serial DESC",
}
# What follows a place, in ranges that an index can each go straight to.
_AFTER = {
    "session": ("started_at = :time AND serial < :serial", "started_at < :time"),
    "order": (
        "business_day = :after_day AND at IS :time AND serial < :serial",
        "business_day = :after_day AND at < :time",
        "business_day = :after_day AND at IS NULL AND :time NOT NULL",
        "business_day < :after_day",
    ),
}
_ON_THE_DAY = {
    "session": "started_at >= :start AND started_at < :end",
    "order": "business_day = :day",
}
_NUMBERED = {
    "session": "device IN (SELECT id FROM devices) AND id = :id",
    # With its refund, its twins on that day, and an order that another road numbers so.
    "order": f"""serial IN (
        SELECT serial FROM orders WHERE number IN (:number, '{REFUND_PREFIX}' || :number)
        UNION SELECT serial FROM orders
            WHERE number BETWEEN :number || '{TWIN_MARK}0' AND :number || '{TWIN_MARK}a'
        UNION SELECT orders.serial FROM booked_order_copies AS copy JOIN orders
            ON (orders.number, orders.business_day) = (order_number, order_day)
            WHERE copy.number = :number AND doubt IS NULL)""",
}
_MATCHES = """(abs(revenue) = :amount OR device IN (SELECT value FROM json_each(:devices))
    OR :items != '[]' AND EXISTS (SELECT 1 FROM {kind}_lines
        WHERE serial = record.serial AND item IN (SELECT value FROM json_each(:items))))"""


@dataclass(frozen=True)
class SaleEntry:
    """A session or an order, with the names of the device or file that sent it."""

    kind: Kind
    key: str
    serial: int
    id: str
    at: datetime | None
    day: date | None
    device: int | None
    sender: str | None
    import_id: int | None
    file: str | None
    lines: tuple[Line, ...]
    revenue: int
    abandoned: bool
    is_refund: bool
    by_manager: ByManager | None


class Place(NamedTuple):
    """Of a record in its list."""

    day: str
    time: str | None
    serial: int


class Page(NamedTuple):
    """`last` is None at the end of the list. With a page that is not full, the search paused."""

    entries: list[SaleEntry]
    last: Place | None


@dataclass(frozen=True)
class Finder:
    """`day` is a business day in ISO form, UNDATED, or None for all of them."""

    tx: Tx
    settings: Settings
    kind: Kind
    day: str | None = None
    after: Place | None = None

    def latest(self) -> Page:
        return self._page(self._rows("1", "1"))

    def numbered(self, number: str) -> Page:
        rows = self._rows(_NUMBERED[self.kind], "1", id=number, number=order_number(number))
        return self._page(rows)

    def matching(self, words: str, amount: int | None) -> Page:
        """By a dish that it has, the device that sent it, or its total."""
        items, devices = _items_called(self.tx, words), _devices_called(self.tx, words)
        if not (items or devices) and amount is None:
            return Page([], None)
        lists = {"items": values.json_text(items), "devices": values.json_text(devices)}
        return self._page(self._rows("1", _MATCHES.format(kind=self.kind), amount=amount, **lists))

    def _page(self, rows: Iterable[sqlite3.Row]) -> Page:
        found: list[Place] = []
        last = None
        for seen, (*place, is_wanted) in enumerate(rows):
            if len(found) == A_PAGE and is_wanted:
                last = found[-1]
                break
            if is_wanted:
                found.append(Place(*place))
            if seen >= SEARCHED_A_PAGE:
                last = Place(*place)
                break
        listed = [_entry(self.tx, self.settings, self.kind, p.serial) for p in found]
        return Page(listed, last)

    def _rows(self, where: str, matches: str, **given: object) -> Iterator[sqlite3.Row]:
        """The place of each record `where` selects, and whether it `matches`."""
        kind = self.kind
        if self.day is not None:
            where += f" AND {_ON_THE_DAY[kind]}"
            given |= day_bounds(self.day, self.settings)
        if self.after:
            given |= {"after_day": self.after.day, "time": self.after.time}
            given["serial"] = self.after.serial
        for after in _AFTER[kind] if self.after else ("1",):
            yield from self.tx.execute(
                f"""SELECT {_PLACE[kind]}, serial, {matches} FROM {sales.booked(kind)} AS record
                    WHERE {after} AND {where} ORDER BY {_NEWEST_FIRST[kind]}""",
                given,
            )


def _entry(tx: Tx, settings: Settings, kind: Kind, serial: int) -> SaleEntry:
    row = tx.execute(
        f"""SELECT record.*, name AS sender, file FROM (
                SELECT serial, id, device, revenue, abandoned, by_manager, {_OWN_COLUMNS[kind]}
                FROM {kind}s WHERE serial = ?
            ) AS record
            LEFT JOIN devices ON devices.id = device LEFT JOIN imports ON imports.id = import_id""",
        [serial],
    ).fetchone()
    at, day = values.optional_time(row["at"]), orders.day_from(row["day"])
    day = settings.business_day(at) if at and kind == "session" else day
    fields: dict[str, Any] = dict(row, at=at, day=day)
    fields |= {flag: bool(row[flag]) for flag in ("abandoned", "is_refund")}
    return SaleEntry(kind, lines=sales.lines(tx, kind, serial), **fields)


def by_key(tx: Tx, settings: Settings, kind: Kind, key: str) -> SaleEntry | None:
    columns = "(device, id)" if kind == "session" else "(business_day, number)"
    sql = f"SELECT serial FROM {sales.booked(kind)} WHERE {columns} = (?, ?)"
    row = tx.execute(sql, key.partition("/")[::2]).fetchone()
    return _entry(tx, settings, kind, row[0]) if row else None


def other_roads(tx: Tx, entry: SaleEntry) -> list[tuple[str, str]]:
    """The further files and devices that have this order, each with its number there."""
    rows = tx.execute(
        """SELECT DISTINCT coalesce(file, name), number FROM booked_order_copies
               LEFT JOIN imports ON imports.id = import_id LEFT JOIN devices ON devices.id = device
           WHERE (order_day, order_number) = (?, ?) AND doubt IS NULL
               AND (device, import_id) IS NOT (?, ?)""",
        [*entry.key.partition("/")[::2], entry.device, entry.import_id],
    )
    return [(name, number) for name, number in rows] if entry.kind == "order" else []


def day_bounds(day: str, settings: Settings) -> dict[str, object]:
    if day == UNDATED:
        return {"day": day, "start": None, "end": None}
    days = (date.fromisoformat(day) + timedelta(days=step) for step in (0, 1))
    start, end = (values.time_text(settings.start_of(bound)) for bound in days)
    return {"day": day, "start": start, "end": end}


def days_beside(tx: Tx, settings: Settings, day: date) -> tuple[date | None, date | None]:
    """The nearest business days before and after it that have a record."""
    bounds, found = day_bounds(str(day), settings), []
    for nearest, of_sessions, of_orders in (
        (max, "< :start ORDER BY 1 DESC", "< :day AND business_day > '' ORDER BY 1 DESC"),
        (min, ">= :end ORDER BY 1", "> :day ORDER BY 1"),
    ):
        sql = f"SELECT started_at FROM {sales.booked('session')} WHERE started_at {of_sessions}"
        times = [datetime.fromisoformat(row[0]) for row in tx.execute(f"{sql} LIMIT 1", bounds)]
        sql = f"SELECT business_day FROM {sales.booked('order')} WHERE business_day {of_orders}"
        days = [date.fromisoformat(row[0]) for row in tx.execute(f"{sql} LIMIT 1", bounds)]
        found.append(nearest([*days, *map(settings.business_day, times)], default=None))
    return found[0], found[1]


def has_undated(tx: Tx) -> bool:
    sql = f"SELECT 1 FROM {sales.booked('order')} WHERE business_day = '' LIMIT 1"
    return bool(tx.execute(sql).fetchone())


def names(tx: Tx, lines: Iterable[Line | StoredLine]) -> dict[str, str]:
    return item_names(tx, {line.item for line in lines})


def item_names(tx: Tx, ids: Collection[str]) -> dict[str, str]:
    """An item that was never listed goes by its id."""
    # The keys are not read back from SQLite, whose JSON cuts a text short at a NUL.
    sql = "SELECT id, name FROM items WHERE id IN (SELECT value FROM json_each(?))"
    names = dict(tx.execute(sql, [values.json_text(ids)]).fetchall())
    return {id: names.get(id, id) for id in ids}


def _items_called(tx: Tx, words: str) -> list[str]:
    wanted = slug(words).split("-")
    known = ((id, slug(name)) for id, name in tx.execute("SELECT id, name FROM items"))
    return [id for id, name in known if id == words or all(word in name for word in wanted)]


def _devices_called(tx: Tx, words: str) -> list[int]:
    """By whole words, so that table 4 is not table 14."""
    wanted = set(slug(words).split("-"))
    rows = tx.execute("SELECT id, name FROM devices")
    return [id for id, name in rows if wanted <= set(slug(name).split("-"))]
