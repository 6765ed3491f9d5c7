"""What each road says of an order.

`orders` has the order as it counts. `order_copies` has the record of each further road that
brought it, so that any of them can be taken away again, and the orders that are held back because
they may be it. The first road gets a copy too, once the row stops saying just what it said.
"""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from edge.db import Tx, editions, values
from edge.sales.model.picks import with_picks_of
from edge.sales.model.records import Order
from edge.sales.model.roads import Doubt, Road, road_of
from edge.sales.sql import orders, sales
from edge.sales.sql.sales import Arrival, Stored, StoredLine

_OF_ORDER = "order_number = ? AND order_day = ?"


class Key(NamedTuple):
    number: str
    day: str  # empty if it has none

    @classmethod
    def of(cls, order: Order) -> "Key":
        return cls(*orders.key(order))


@dataclass(frozen=True)
class Copy:
    """One road's record of an order."""

    order: Order
    receipt: Arrival
    device: int | None = None
    import_id: int | None = None
    has_prices: bool = True
    doubt: Doubt | None = None
    serial: int = field(default=0, compare=False)
    key: Key = field(init=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "key", Key.of(self.order))

    @property
    def road(self) -> Road:
        return road_of(self.order.id, self.device is not None)

    @property
    def source(self) -> int | Road:
        """Two records from one source are never one order."""
        return self.import_id or self.road

    @property
    def stored(self) -> Stored[Order]:
        return Stored(self.order, self.receipt)

    @property
    def revision(self) -> int:
        return max(self.receipt.revisions, default=0)

    def is_from(self, other: "Copy") -> bool:
        """Whether the two are one record, though perhaps in different states."""
        return self.source == other.source and self.key == other.key


@dataclass(frozen=True)
class Booked:
    """An order as it counts, with its copies."""

    row: Copy
    copies: list[Copy]

    @cached_property
    def own(self) -> Copy | None:
        return next((copy for copy in self.copies if copy.is_from(self.row)), None)

    @cached_property
    def records(self) -> list[Copy]:
        """Each road's, beginning with the row's own, and with those that are held back."""
        return [self.own or self.row, *(copy for copy in self.copies if copy is not self.own)]

    @cached_property
    def agreed(self) -> list[Copy]:
        return [copy for copy in self.records if not copy.doubt]

    @cached_property
    def sources(self) -> set[int | Road]:
        return {copy.source for copy in self.agreed}

    @property
    def held(self) -> list[Copy]:
        return [copy for copy in self.copies if copy.doubt]


class _Packed(msgspec.Struct, array_like=True, omit_defaults=True):
    """As stored, so fields are only ever added, at the end."""

    id: str
    lines: tuple[StoredLine, ...]
    at: datetime | None
    received_at: datetime
    in_adding_order: bool
    has_prices: bool = True
    abandoned: bool = False
    is_refund: bool = False
    voided: tuple[StoredLine, ...] = ()
    refunded: tuple[StoredLine, ...] = ()
    revisions: dict[int, str] = {}
    sent_at: datetime | None = None
    stated_at: datetime | None = None
    lane: str | None = None
    weather: str | None = None
    temperature_c: float | None = None


_OF_THE_RECEIPT = ("received_at", "revisions", "sent_at", "stated_at")
_OF_THE_ORDER = tuple(
    name for name in _Packed.__struct_fields__ if name not in (*_OF_THE_RECEIPT, "has_prices")
)


def booked(tx: Tx, key: Key) -> Booked | None:
    return _first(tx, "number = ? AND business_day = ?", *key)


def by_serial(tx: Tx, serial: int) -> Booked | None:
    return _first(tx, "serial = ?", serial)


def as_stated(tx: Tx, number: str, stated_at: datetime) -> Booked | None:
    return _first(tx, "number = ? AND stated_at = ?", number, values.time_text(stated_at))


def last_dated(tx: Tx, number: str) -> Booked | None:
    return _first(tx, "number = ? AND business_day > '' ORDER BY business_day DESC", number)


def _first(tx: Tx, condition: str, *given: object) -> Booked | None:
    row = tx.execute(f"SELECT * FROM booked_orders WHERE {condition} LIMIT 1", given).fetchone()
    return from_row(tx, row) if row else None


def from_row(tx: Tx, row: sqlite3.Row) -> Booked:
    """For a row of `orders`."""
    order = orders.from_row(tx, row)
    receipt, sent = sales.stored(row, order).receipt, (row["device"], row["import_id"])
    counted = Copy(order, receipt, *sent, bool(row["has_prices"]), serial=row["serial"])
    return Booked(counted, of_order(tx, counted.key))


def put_row(tx: Tx, *new: Copy) -> None:
    orders.put_all(tx, [(c.order, c.receipt, c.device, c.import_id, c.has_prices) for c in new])


def of_order(tx: Tx, key: Key) -> list[Copy]:
    sql = f"SELECT * FROM booked_order_copies WHERE {_OF_ORDER} ORDER BY serial"
    return list(map(unpacked, tx.execute(sql, key)))


def add(tx: Tx, key: Key, copy: Copy) -> None:
    order = sales.with_lines(_fields(copy.order, _OF_THE_ORDER), sales.to_store)
    packed = _Packed(has_prices=copy.has_prices, **order, **_fields(copy.receipt, _OF_THE_RECEIPT))
    row = {
        "order_number": key.number,
        "order_day": key.day,
        "number": copy.key.number,
        "business_day": copy.key.day,
        "device": copy.device,
        "import_id": copy.import_id,
        "doubt": copy.doubt,
        "revenue": copy.order.counted_revenue,
        "stored": values.json_text(packed),
        "since": editions.since(tx),
    }
    values.insert(tx, "order_copies", row)


def remove(tx: Tx, copies: Iterable[Copy]) -> None:
    for copy in copies:
        editions.remove(tx, "order_copies", "serial = ?", [copy.serial])


def follow_draft(tx: Tx, old: Key, new: Key) -> None:
    """An upload has moved an order, so the copies that a draft has for it move too."""
    sql = f"""UPDATE order_copies SET order_number = ?, order_day = ? WHERE {_OF_ORDER}
              AND since > (SELECT edition FROM editions)"""
    tx.execute(sql, [*new, *old])


def keep_own(tx: Tx, order: Order) -> None:
    """Before a manager changes an order, so that what its road said is still recognised."""
    if (found := booked(tx, Key.of(order))) and not found.own:
        add(tx, found.row.key, found.row)


def unpacked(row: sqlite3.Row) -> Copy:
    """For a row of `order_copies`."""
    packed = values.from_json(row["stored"], _Packed)
    fields = sales.with_lines(_fields(packed, _OF_THE_ORDER), sales.from_store)
    order = Order(business_day=orders.day_from(row["business_day"]), **fields)
    receipt = Arrival(**_fields(packed, _OF_THE_RECEIPT))
    doubt = Doubt(row["doubt"]) if row["doubt"] else None
    sent = row["device"], row["import_id"]
    return Copy(order, receipt, *sent, packed.has_prices, doubt, row["serial"])


def with_content(copy: Copy, other: Copy) -> Copy:
    """`copy`, with what `other` says was sold."""
    sold = other.order
    order = replace(copy.order, lines=sold.lines, voided=sold.voided, abandoned=sold.abandoned)
    return replace(copy, order=order, has_prices=other.has_prices)


def with_picks(copy: Copy, others: Iterable[Copy]) -> Copy:
    """`copy`, with the options and parts that the others know of, if it has none."""
    order = with_picks_of(copy.order, (other.order for other in others))
    return copy if order is copy.order else replace(copy, order=order)


def _fields(source: object, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}
