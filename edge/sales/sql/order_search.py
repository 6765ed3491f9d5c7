"""Looking up the stored orders that new ones may be."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple

from edge.db import Tx, values
from edge.sales.model.roads import ONE_VISIT, TWIN_MARK, Road, is_never_reused, without_twin_mark
from edge.sales.sql import copies
from edge.sales.sql.copies import Booked, Copy, Key

_DAY = timedelta(days=1)
_LISTED = "(SELECT value FROM json_each(:{}))"
_NUMBERS = (  # the `+` keeps the search for twins on the index of numbers
    "number = n AND business_day",
    f"number > n || '{TWIN_MARK}' AND number < n || '{TWIN_MARK}:' AND +business_day",
)
_KEYS = {"orders": "number, business_day", "order_copies": "order_number, order_day"}
_BY_NUMBER = """WITH wanted (n, first, last, own_day) AS MATERIALIZED (
    SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3 FROM json_each(:wanted)
) """ + " UNION ".join(
    f"""SELECT {key} FROM wanted CROSS JOIN booked_{table}
        WHERE {number} BETWEEN first AND last
        AND (coalesce(import_id, 0) != :own OR business_day = own_day)"""
    for table, key in _KEYS.items()
    for number in _NUMBERS
)
_AS_STATED = """SELECT number, business_day FROM json_each(?) CROSS JOIN booked_orders
    WHERE number = value ->> 0 AND stated_at BETWEEN value ->> 1 AND value ->> 2"""

_Looks = dict[str, list[object]]  # what follows FROM, with its parameters


class Serials(NamedTuple):
    order: int
    copy: int


def by_number(tx: Tx, incoming: Sequence[Copy]) -> list[Booked]:
    """Under one of their numbers: a day or less away, undated, or stated within one visit."""
    own, rows = incoming[0].import_id, list[sqlite3.Row]()
    if not own or _has_any(tx, _where_rivals_are(incoming)):
        wanted = [
            (without_twin_mark(copy.key.number), *days, copy.key.day)
            for copy in incoming
            for days in _days_around(copy)
        ]
        rows += tx.execute(_BY_NUMBER, {"wanted": values.json_text(wanted), "own": own or -1})
    if own and _has_any(tx, {"orders WHERE stated_at NOT NULL": []}):
        stated = [
            (copy.key.number, values.time_text(at - ONE_VISIT), values.time_text(at + ONE_VISIT))
            for copy in incoming
            if (at := copy.order.at)
        ]
        rows += tx.execute(_AS_STATED, [values.json_text(stated)])
    return _booked(tx, rows)


def _where_rivals_are(imported: Sequence[Copy]) -> _Looks:
    """A few looks by an index, which spare a file of new days a search for each of its orders."""
    days, own = sorted({copy.key.day for copy in imported}), imported[0].import_id
    looks: _Looks = {
        "order_copies": [],
        "orders WHERE business_day IN (SELECT value FROM json_each(?))": [values.json_text(days)],
    }
    if not days[0] or any(is_never_reused(copy.key.number) for copy in imported):
        first_own = "SELECT coalesce(min(serial), 1e18) FROM orders WHERE import_id = ?"
        return looks | {
            f"orders WHERE serial < ({first_own})": [own],
            "orders WHERE import_id < ?": [own],
            "orders WHERE import_id > ?": [own],
            "orders WHERE road IN ('till', 'cashier')": [],
        }
    around = str(date.fromisoformat(days[0]) - _DAY), str(date.fromisoformat(days[-1]) + _DAY)
    return looks | {
        "orders WHERE business_day = ''": [],
        "orders WHERE business_day BETWEEN ? AND ? AND import_id IS NOT ?": [*around, own],
    }


def _has_any(tx: Tx, looks: _Looks) -> bool:
    return any(tx.execute(f"SELECT 1 FROM {sql} LIMIT 1", looks[sql]).fetchall() for sql in looks)


def on_day(tx: Tx, number: str, day: date | None) -> Iterator[tuple[Booked, Copy]]:
    """With no day, on any."""
    wanted = values.json_text([(number, str(day or ""), str(day or 9), "")])
    found = _booked(tx, tx.execute(_BY_NUMBER, {"wanted": wanted, "own": -1}))
    return records_on(found, number, day)


def records_on(
    among: Iterable[Booked], number: str, day: date | None
) -> Iterator[tuple[Booked, Copy]]:
    """Each record of that number and day, whether it counts, is a copy or is held back."""
    for booked in among:
        for copy in booked.records:
            is_that_day = day in (None, copy.order.business_day)
            if is_that_day and without_twin_mark(copy.key.number) == number:
                yield booked, copy


def copy_as_stated(tx: Tx, number: str, stated_at: datetime) -> tuple[Booked, Copy] | None:
    """An upload that is stored only as a copy."""
    sql = """SELECT order_number, order_day FROM booked_order_copies
             WHERE number = ? AND device NOT NULL AND unixepoch(stored ->> 12) = ?"""
    for found in _booked(tx, tx.execute(sql, [number, int(stated_at.timestamp())])):
        for copy in found.records:
            if copy.key.number == number and copy.device:
                return found, copy
    return None


def by_time(
    tx: Tx, incoming: Sequence[Copy], roads: Collection[Road], span: timedelta
) -> list[Booked]:
    """From other sources on those roads: within `span`, or on the day where a time is missing."""
    times = [at for copy in incoming if (at := copy.order.at)]
    days = {day for copy in incoming if (day := copy.order.business_day)}
    parameters = {
        "roads": values.json_text(list(roads)),
        "days": values.json_text([day + step * _DAY for day in days for step in (-1, 0, 1)]),
        "own": incoming[0].import_id or -1,
        "first": values.time_text(min(times) - span) if times else "",
        "last": values.time_text(max(times) + span) if len(times) == len(incoming) else "9",
    }
    select = f"""SELECT * FROM booked_orders WHERE road IN {_LISTED.format("roads")}
        AND business_day IN {_LISTED.format("days")} AND coalesce(import_id, 0) != :own"""
    sql = f"{select} AND at BETWEEN :first AND :last UNION ALL {select} AND at IS NULL"
    return [copies.from_row(tx, row) for row in tx.execute(sql, parameters).fetchall()]


def latest_numbers(tx: Tx, day: date | None) -> list[str]:
    """Of the last few orders that tills uploaded for that day."""
    sql = """SELECT number FROM booked_orders WHERE road = 'till' AND business_day = ?
             ORDER BY at DESC LIMIT 10"""
    return [row[0] for row in tx.execute(sql, [str(day)])]


def outlines(tx: Tx, like: Copy, after: int) -> Iterator[sqlite3.Row]:
    """Other sources' orders that only their lines and total could tie to `like` or its file."""
    conditions = ["NOT abandoned", "coalesce(import_id, 0) != :own", "serial > :after"]
    conditions += ["business_day = ''"] if like.order.business_day else []
    conditions += ["revenue = :revenue"] if like.device else []
    sql = "SELECT serial, number, revenue, device FROM booked_orders WHERE "
    sql += " AND ".join(conditions)
    parameters = {"own": like.import_id or -1, "after": after, "revenue": like.order.revenue}
    return tx.execute(sql, parameters)


def last_serials(tx: Tx) -> Serials:
    sql = "SELECT coalesce(max(serial), 0) FROM {}"
    return Serials(*(tx.execute(sql.format(table)).fetchone()[0] for table in _KEYS))


def uploaded_after(tx: Tx, seen: Serials) -> list[Copy]:
    """Outside any draft."""
    sql = "SELECT * FROM booked_{} WHERE serial > ? AND since = 0 AND device NOT NULL"
    rows = tx.execute(sql.format("orders"), [seen.order]).fetchall()
    copied = tx.execute(sql.format("order_copies"), [seen.copy]).fetchall()
    return [*(copies.from_row(tx, row).row for row in rows), *map(copies.unpacked, copied)]


def unlike_in(tx: Tx, other: Tx) -> Iterator[Booked]:
    """The orders that a device or a manager has had a say in, and that `other` has otherwise."""
    columns = "serial, number, business_day, revisions, by_manager, revenue"
    rows = f"SELECT {columns} FROM booked_orders WHERE device NOT NULL OR by_manager NOT NULL"
    sent = """SELECT serial, order_number, order_day, stored FROM booked_order_copies
              WHERE device NOT NULL"""
    keys: dict[Key, None] = {}
    for sql in (rows, sent):
        known = {hash(tuple(row)) for row in other.execute(sql)}
        keys |= {Key(*row[1:3]): None for row in tx.execute(sql) if hash(tuple(row)) not in known}
    return filter(None, (copies.booked(tx, key) for key in keys))


def drafted_near(tx: Tx, upload: Copy, span: timedelta) -> list[Booked]:
    """The draft's orders that a new upload may be."""
    order, drafted = upload.order, "since = (SELECT edition FROM editions)"
    at, day = order.at or upload.receipt.received_at, order.business_day or date.max - _DAY
    select = f"SELECT * FROM booked_orders WHERE {drafted} AND"
    on_days = "road = 'export' AND business_day IN (:before, :day, :after)"
    rows = tx.execute(
        f"""{select} number = :number AND business_day IN ('', :before, :day, :after)
            UNION {select} {on_days} AND at BETWEEN :first AND :last
            UNION {select} {on_days} AND at IS NULL AND revenue = :revenue
            UNION {select} business_day = '' AND revenue = :revenue AND received_at >= :at""",
        {
            **{"number": order.number, "revenue": order.revenue, "at": values.time_text(at)},
            **{"before": str(day - _DAY), "day": str(day), "after": str(day + _DAY)},
            **{"first": values.time_text(at - span), "last": values.time_text(at + span)},
        },
    ).fetchall()
    return [copies.from_row(tx, row) for row in rows]


def keyed_twice(tx: Tx, day: date | None, before: datetime) -> tuple[int, int]:
    """How many of the cashier's latest orders the till has too, of how many since it began."""
    (only_cashier, both) = tx.execute(
        """SELECT count(*) FILTER (WHERE NOT has_both AND road = 'cashier'),
               count(*) FILTER (WHERE has_both) FROM (
               SELECT road, EXISTS (
                   SELECT 1 FROM booked_order_copies AS copy WHERE device NOT NULL
                   AND (order_number, order_day) = (one.number, one.business_day)
                   AND copy.number != one.number AND doubt IS NOT 'number'
               ) AS has_both FROM booked_orders AS one
               WHERE road IN ('till', 'cashier') AND business_day = :day AND NOT abandoned
               AND at < :before AND at >= (
                   SELECT min(at) FROM booked_orders WHERE road = 'till' AND business_day = :day
               ) ORDER BY at DESC LIMIT 100
           )""",
        {"day": str(day), "before": values.time_text(before)},
    ).fetchone()
    return both, only_cashier + both


def _days_around(copy: Copy) -> list[tuple[str, str]]:
    if (day := copy.order.business_day) is None:
        return [("", "9")]
    if is_never_reused(copy.key.number):
        return [("", "9")]
    days = {day, *([stated.date()] if (stated := copy.receipt.stated_at) else [])}
    return [("", ""), *((str(middle - _DAY), str(middle + _DAY)) for middle in days)]


def _booked(tx: Tx, rows: Iterable[sqlite3.Row]) -> list[Booked]:
    keys = dict.fromkeys(Key(*row) for row in rows)
    return list(filter(None, (copies.booked(tx, key) for key in keys)))
