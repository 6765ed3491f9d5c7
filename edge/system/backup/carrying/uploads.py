"""Taking devices' orders, and a manager's word on any order, from one database into another."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from edge.db import Tx, restaurant
from edge.sales.booking.book import Book, Outcome
from edge.sales.booking.matching import Matcher
from edge.sales.model.roads import without_twin_mark
from edge.sales.sql import copies, order_search, refunds
from edge.sales.sql.copies import Booked, Copy


def carry_uploads(source: Tx, target: Tx, device_ids: Mapping[int, int]) -> int:
    """`device_ids` leads from the source's to the target's. Gives how many orders changed there."""
    book, changed = Book(target, restaurant.settings(target)), 0
    for booked in order_search.unlike_in(source, target):
        uploads = [one for one in _records(booked) if one.device in device_ids]
        moved = [replace(one, device=device_ids[one.device or 0], doubt=None) for one in uploads]
        is_changed = [_carry(book, one) for one in moved]
        changed += any([*is_changed, _carry_correction(book, booked.row)])
    return changed


def _records(booked: Booked) -> Iterator[Copy]:
    for record in booked.records:
        yield replace(record, receipt=replace(record.receipt, by_manager=None))


def _carry(book: Book, upload: Copy) -> bool:
    number, day = without_twin_mark(upload.key.number), upload.order.business_day
    for booked, known in order_search.on_day(book.tx, number, day) if day else ():
        if known.device and known.receipt.revisions.items() & upload.receipt.revisions.items():
            if upload.revision > known.revision:
                order = replace(upload.order, id=known.order.id)
                book.revise(booked, known, replace(upload, order=order))
            return upload.revision > known.revision
    (plan,) = Matcher(book.settings).plans(book.tx, [upload])
    return book.add(plan) is not Outcome.KNOWN


def _carry_correction(book: Book, row: Copy) -> bool:
    manager, there = row.receipt.by_manager, copies.booked(book.tx, row.key)
    if not (manager and there):
        return False
    signed = replace(there.row, receipt=replace(there.row.receipt, by_manager=manager))
    if (after := copies.with_content(signed, row)) == there.row:
        return False
    copies.keep_own(book.tx, there.row.order)
    copies.put_row(book.tx, after)
    refunds.note_revision(book.tx, there.row.order, after.order, book.day_of_arrival(row))
    return True
