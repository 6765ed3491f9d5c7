"""Reading the live database's imports and orders, so that they can be booked in the backup."""

from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from edge.db import Tx, values
from edge.sales.model.roads import TWIN_MARK, without_twin_mark
from edge.sales.sql import copies, imports
from edge.sales.sql.copies import Booked, Copy, Key


class File(NamedTuple):
    id: int
    name: str
    options: str
    imported_at: datetime
    mark: bytes


def files(tx: Tx) -> dict[str, File]:
    """By their hashes, oldest first."""
    sql = "SELECT sha256, id, file, options, imported_at FROM booked_imports ORDER BY id"
    return {
        sha256: File(id, name, options, datetime.fromisoformat(at), imports.mark(sha256, at))
        for sha256, id, name, options, at in tx.execute(sql)
    }


def days_of(tx: Tx, import_id: int) -> Iterator[list[Booked]]:
    """The orders that a file speaks for, by the day that it gave them."""
    rows = tx.execute(
        """SELECT * FROM (
               SELECT business_day AS day, number AS own, number, business_day FROM booked_orders
               WHERE import_id = ?1
               UNION SELECT business_day, number, order_number, order_day FROM booked_order_copies
               WHERE import_id = ?1
           ) ORDER BY day, length(own), own""",
        [import_id],
    )
    for _, of_day in groupby(rows, key=lambda row: row["day"]):
        yield list(filter(None, (copies.booked(tx, Key(*row[2:])) for row in of_day)))


def counting(tx: Tx, record: Copy) -> Booked | None:
    """The order that counts a record from the other database, if it is not held back."""
    number = without_twin_mark(record.key.number)
    alike = "(number = ?1 OR number BETWEEN ?2 || '0' AND ?2 || ':') AND business_day = ?3"
    keys = tx.execute(
        f"""SELECT number, business_day FROM booked_orders WHERE {alike}
            UNION SELECT order_number, order_day FROM booked_order_copies WHERE {alike}""",
        [number, number + TWIN_MARK, record.key.day],
    )
    found = filter(None, (copies.booked(tx, Key(*key)) for key in keys.fetchall()))
    return next((booked for booked in found if counts(booked, record)), None)


def counts(booked: Booked, record: Copy) -> bool:
    return _identity(record) in map(_identity, booked.agreed)


def _identity(record: Copy) -> object:
    """What stays the same in another database, where devices and imports have other ids."""
    number = without_twin_mark(record.key.number)
    times = map(values.time_text, (record.order.at, record.receipt.received_at))
    return number, record.key.day, record.road, *times
