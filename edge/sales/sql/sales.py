"""What sessions and orders have in common: lines, revisions and totals."""

import sqlite3
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from functools import lru_cache
from typing import Annotated, Any, Generic, Literal, NamedTuple, TypeVar

import msgspec

from edge.core.decoding import doc
from edge.db import Tx, values
from edge.menu.model.options import Picked
from edge.sales.model.records import Line, Order, Sale, Session
from edge.sales.model.uploads import LATEST_KEPT, Revisions

Kind = Literal["session", "order"]
ByManager = Literal["corrected", "void"]
S = TypeVar("S", bound=Sale)

_LATELY_STORED = 200
_KEY_AND_TIME = {"order": "number, business_day, at", "session": "device, id, started_at"}
_NOT_BY_ITS_FIRST_POLL = {
    "order": "1",
    "session": "started_at IS NOT (SELECT served_at FROM sequences WHERE id = sequence_id)",
}
_HOLD_LINES = ("lines", "voided", "refunded")

_shared_time_text = lru_cache(maxsize=1)(values.time_text)  # a file's records all have one


class StoredLine(NamedTuple):
    """A line as a JSON array, whatever `Line` may gain. A plain line ends with its amount."""

    item: str
    quantity: int
    amount: int
    options: tuple[Picked, ...] = ()
    parts: tuple[Picked, ...] = ()


def to_store(lines: Iterable[Line]) -> tuple[tuple[Any, ...], ...]:
    return tuple([line[:5] if line.options or line.parts else line[:3] for line in lines])


def from_store(lines: Iterable[StoredLine]) -> tuple[Line, ...]:
    return tuple([Line(sys.intern(line.item), *line[1:]) for line in lines])


def with_lines(fields: dict[str, Any], convert: Callable[[Any], object]) -> dict[str, Any]:
    """A record's fields, with `to_store` or `from_store` applied to those that hold lines."""
    return fields | {name: convert(fields[name]) for name in _HOLD_LINES if name in fields}


@dataclass(frozen=True)
class Arrival:
    """How a record arrived, and what a manager has done to it since.

    `sent_at` and `stated_at` are by the device's own clock.
    """

    received_at: datetime
    revisions: Revisions = field(default_factory=dict)
    sent_at: datetime | None = None
    stated_at: datetime | None = None
    by_manager: ByManager | None = None

    @property
    def is_import(self) -> bool:
        return not self.revisions


@dataclass(frozen=True)
class Stored(Generic[S]):
    record: S
    receipt: Arrival


class StoredSale(msgspec.Struct, frozen=True):
    """What is read back of an earlier state's record."""

    id: str
    lines: tuple[StoredLine, ...]
    abandoned: bool = False

    @property
    def revenue(self) -> int:
        return sum(line.amount for line in self.lines)


@dataclass(frozen=True)
class EarlierState:
    record: StoredSale
    receipt: Arrival
    replaced_at: datetime
    note: str | None


class Totals(msgspec.Struct, frozen=True):
    """Sales added up. Abandoned records are in neither figure."""

    count: Annotated[int, doc("How many records.")]
    revenue: Annotated[int, doc("Their value, in minor units.")]


def booked(kind: Kind) -> str:
    """The view that leaves out the records of an unfinished import."""
    return f"booked_{kind}s"


def totals(tx: Tx, kind: Kind, condition: str = "true") -> Totals:
    sql = f"SELECT count(*), coalesce(sum(revenue), 0) FROM {booked(kind)} WHERE NOT abandoned"
    return Totals(*tx.execute(f"{sql} AND {condition}").fetchone())


def last_serial(tx: Tx, kind: Kind) -> int:
    return int(tx.execute(f"SELECT coalesce(max(serial), 0) FROM {kind}s").fetchone()[0])


def last_upload(tx: Tx) -> datetime | None:
    # Not only the newest, since a correction stores an old upload anew.
    sql = "SELECT received_at FROM {}s WHERE device NOT NULL ORDER BY serial DESC LIMIT ?"
    latest = (tx.execute(sql.format(kind), [_LATELY_STORED]) for kind in ("session", "order"))
    times = [row[0] for rows in latest for row in rows]
    return values.optional_time(max(times, default=None))


def dated_on_arrival(
    tx: Tx, kind: Kind, after: int, latest_stated: datetime | None
) -> list[tuple[Any, ...]]:
    """The key and time of each new upload, if the clock at its arrival gave it that time."""
    rows = tx.execute(
        f"""SELECT {_KEY_AND_TIME[kind]} FROM {kind}s
            WHERE serial > ? AND (SELECT count(*) FROM json_each(revisions)) = 1
            AND (stated_at IS NULL OR stated_at <= ?) AND {_NOT_BY_ITS_FIRST_POLL[kind]}""",
        [after, values.time_text(latest_stated)],
    )
    return [(*key, datetime.fromisoformat(at)) for *key, at in rows if at]


def row_of(sale: Sale, receipt: Arrival) -> dict[str, Any]:
    """The columns that sessions and orders share."""
    return {
        "id": sale.id,
        "revisions": values.json_text(receipt.revisions),
        "received_at": _shared_time_text(receipt.received_at),
        "sent_at": values.time_text(receipt.sent_at),
        "stated_at": values.time_text(receipt.stated_at),
        "by_manager": receipt.by_manager,
        "abandoned": int(sale.abandoned),
        "revenue": sale.revenue,
    }


def put_all(tx: Tx, kind: Kind, records: Sequence[Sale], rows: list[dict[str, Any]]) -> None:
    """Store each record's row and lines, in place of any under the same key."""
    first = values.insert_all(tx, f"{kind}s", rows, "REPLACE") - len(rows) + 1
    plain, picked = [], []
    for serial, record in enumerate(records, first):
        for number, line in enumerate(record.lines, 1):
            if line.options or line.parts:
                texts = (values.json_text(some) if some else None for some in line[3:5])
                picked.append((serial, number, *line[:3], *texts))
            else:
                plain.append((serial, number, line.item, line.quantity, line.amount))
    into = f"INSERT INTO {kind}_lines (serial, line, item, quantity, amount{{}})"
    values.insert_rows(tx, into.format(""), plain)
    values.insert_rows(tx, into.format(", options, parts"), picked)


def key_of(record: Session | Order) -> str:
    """What all of a record's states have in common."""
    if isinstance(record, Session):
        return f"{record.device}/{record.id}"
    return f"{record.business_day or ''}/{record.number}"


def keep_superseded(
    tx: Tx, kind: Kind, earlier: Stored[Any], at: datetime, note: str | None = None
) -> None:
    """A record keeps its first state and its latest ones. `note` is what a manager did."""
    key = {"kind": kind, "key": key_of(earlier.record)}
    record = {f.name: getattr(earlier.record, f.name) for f in fields(earlier.record)}
    stored = {"record": with_lines(record, to_store), "receipt": earlier.receipt}
    row = {"replaced_at": values.time_text(at), "stored": values.json_text(stored), "note": note}
    values.insert(tx, "superseded", key | row)
    own = "SELECT serial FROM superseded WHERE kind = :kind AND key = :key ORDER BY serial"
    tx.execute(
        f"""DELETE FROM superseded
            WHERE serial IN ({own} DESC LIMIT -1 OFFSET :kept) AND serial > ({own} LIMIT 1)""",
        key | {"kept": LATEST_KEPT},
    )


def earlier_states(tx: Tx, kind: Kind, record: Session | Order) -> list[EarlierState]:
    """Newest first."""
    rows = tx.execute(
        """SELECT json_set(stored, '$.replaced_at', replaced_at, '$.note', note) FROM superseded
           WHERE kind = ? AND key = ? ORDER BY serial DESC""",
        [kind, key_of(record)],
    )
    return [values.from_json(row[0], EarlierState) for row in rows]


def lines(tx: Tx, kind: Kind, serial: int) -> tuple[Line, ...]:
    sql = f"""SELECT item, quantity, amount, options, parts FROM {kind}_lines
              WHERE serial = ? ORDER BY line"""
    # Interned, so that a long history in memory holds each item's id once.
    return tuple(
        [
            Line(sys.intern(item), quantity, amount, _picked(options), _picked(parts))
            for item, quantity, amount, options, parts in tx.execute(sql, [serial])
        ]
    )


@lru_cache(maxsize=1024)
def _picked(text: str | None) -> tuple[Picked, ...]:
    return values.from_json(text, tuple[Picked, ...]) if text else ()


def stored(row: sqlite3.Row, record: S) -> Stored[S]:
    receipt = Arrival(
        received_at=datetime.fromisoformat(row["received_at"]),
        revisions=values.from_json(row["revisions"], Revisions),
        sent_at=values.optional_time(row["sent_at"]),
        stated_at=values.optional_time(row["stated_at"]),
        by_manager=row["by_manager"],
    )
    return Stored(record, receipt)
