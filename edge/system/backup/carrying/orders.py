"""Orders are booked in the backup anew: uploads, imports, undos and a manager's decisions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import chain, groupby
from typing import NamedTuple

from edge.db import Db, Tx, restaurant, revocations, values
from edge.sales.booking import deciding, drafts
from edge.sales.booking.book import Book, BookingResult, by_source
from edge.sales.booking.bulk import Bulk, undo_import
from edge.sales.booking.comparing import says_the_same
from edge.sales.booking.deciding import Decision
from edge.sales.booking.drafts import Draft
from edge.sales.booking.matching import Matcher
from edge.sales.model.records import Line, Order
from edge.sales.model.roads import TWIN_MARK, without_twin_mark
from edge.sales.sql import copies, held, imports, order_search, refunds
from edge.sales.sql.copies import Booked, Copy, Key

_WHO = "Maitre"


class _File(NamedTuple):
    id: int
    name: str
    options: str
    imported_at: datetime
    mark: bytes
    linked: int  # how many orders a link has put under it. A file's never grow.


def carry_uploads(source: Tx, target: Tx, device_ids: Mapping[int, int]) -> int:
    """`device_ids` leads from the source's to the target's. Gives how many orders changed there."""
    book, changed = Book(target, restaurant.settings(target)), 0
    for booked in order_search.unlike_in(source, target):
        uploads = [
            replace(_without_correction(record), device=device_ids[record.device])
            for record in booked.records
            if record.device and record.device in device_ids
        ]
        is_changed = [_carry_upload(book, upload) for upload in uploads]
        changed += any([*is_changed, _carry_correction(book, booked.row)])
    return changed


def _without_correction(record: Copy) -> Copy:
    """As it arrived, before it was held back or a manager changed it."""
    return replace(record, receipt=replace(record.receipt, by_manager=None), doubt=None)


def _carry_upload(book: Book, upload: Copy) -> bool:
    number, day = without_twin_mark(upload.key.number), upload.order.business_day
    for booked, known in order_search.on_day(book.tx, number, day) if day else ():
        if known.device and known.receipt.revisions.items() & upload.receipt.revisions.items():
            if upload.revision > known.revision:
                order = replace(upload.order, id=known.order.id)
                book.revise(booked, known, replace(upload, order=order))
            return upload.revision > known.revision
    (plan,) = Matcher(book.settings).plans(book.tx, [upload])
    return book.add(plan) is not BookingResult.KNOWN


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


def carry_imports(live: Tx, backup: Db, former_ids: Mapping[str, str]) -> list[str]:
    """What either has undone stays so. Gives what changed in the backup, in phrases."""
    with backup.read() as tx:
        ours, undone = _files(tx), {*revocations.latest(tx), *revocations.latest(live)}
    theirs, done = _files(live), []
    for sha256, file in ours.items():
        if file.mark in undone and sha256 not in theirs:
            undo_import(backup, file.id, who=_WHO)
            done.append(f"the undoing of {file.name}")
    for sha256, file in theirs.items():
        own = ours.get(sha256)
        is_newer = own and (own.options != file.options or file.linked > own.linked)
        if is_newer or not (own or file.mark in undone):
            drafts.run(backup, partial(_book, live, former_ids, sha256, file))
            done.append(f"the import of {file.name}")
    return done


def carry_decisions(live: Tx, backup: Db) -> bool:
    """Whether there were any."""
    decided = defaultdict(list)
    with backup.read() as tx:
        for serial in (n for found in held.groups(tx) for n in held.serials(tx, found.group)):
            if (order := held.by_serial(tx, serial)) and (decision := _decision(live, tx, order)):
                decided[decision].append(serial)
    for decision, serials in decided.items():
        deciding.decide(backup, serials, decision, _WHO)
    return bool(decided)


def _book(live: Tx, former_ids: Mapping[str, str], sha256: str, file: _File, draft: Draft) -> None:
    with draft.batch() as tx:
        settings, earlier = restaurant.settings(tx), imports.of_file(tx, sha256)
        id = earlier.id if earlier else imports.record(tx, file.name, sha256, file.imported_at)
    bulk = Bulk(draft, settings)
    bulk.withdraw(id)
    bulk.add(
        replace(record, import_id=id, order=_with_ids(record.order, former_ids))
        for record in _imported_records(live, file.id)
    )
    with bulk.publishing() as tx:
        imports.note_reading(tx, id, file.options, None)


def _imported_records(live: Tx, import_id: int) -> Iterator[Copy]:
    """As the file had them, oldest first."""
    for of_day in _days_of(live, import_id):
        own = (copy for booked in of_day for copy in booked.records if copy.import_id == import_id)
        for copy in chain.from_iterable(by_source(own)):
            yield replace(_without_correction(copy), order=refunds.as_exported(live, copy.order))


def _with_ids(order: Order, ids: Mapping[str, str]) -> Order:
    def moved(lines: tuple[Line, ...]) -> tuple[Line, ...]:
        return tuple(_line_with_ids(line, ids) for line in lines)

    lines, voided, refunded = map(moved, (order.lines, order.voided, order.refunded))
    return replace(order, lines=lines, voided=voided, refunded=refunded)


def _line_with_ids(line: Line, ids: Mapping[str, str]) -> Line:
    parts = tuple(part._replace(id=ids.get(part.id, part.id)) for part in line.parts)
    return line._replace(item=ids.get(line.item, line.item), parts=parts)


def _decision(live: Tx, tx: Tx, order: held.Held) -> Decision | None:
    there, rival = _counting(live, order.copy), copies.booked(tx, order.rival)
    if not (there and rival):
        return None
    if not any(_counts(there, record) for record in rival.agreed):
        return Decision.ADD if _counting(live, rival.agreed[0]) else None
    return Decision.REPLACE if says_the_same(there.row, order.copy) else Decision.KEEP


def _files(tx: Tx) -> dict[str, _File]:
    """By their hashes, oldest first."""
    sql = "SELECT sha256, id, file, options, imported_at FROM booked_imports ORDER BY id"
    return {
        sha256: _File(
            *(id, name, options, datetime.fromisoformat(at), imports.mark(sha256, at)),
            linked=len(imports.orders_of(tx, id)) if imports.is_a_links(sha256) else 0,
        )
        for sha256, id, name, options, at in tx.execute(sql).fetchall()
    }


def _days_of(tx: Tx, import_id: int) -> Iterator[list[Booked]]:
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


def _counting(tx: Tx, record: Copy) -> Booked | None:
    """The order that counts a record from the other database, if it is not held back."""
    number = without_twin_mark(record.key.number)
    alike = "(number = ?1 OR number BETWEEN ?2 || '0' AND ?2 || ':') AND business_day = ?3"
    keys = tx.execute(
        f"""SELECT number, business_day FROM booked_orders WHERE {alike}
            UNION SELECT order_number, order_day FROM booked_order_copies WHERE {alike}""",
        [number, number + TWIN_MARK, record.key.day],
    )
    found = filter(None, (copies.booked(tx, Key(*key)) for key in keys.fetchall()))
    return next((booked for booked in found if _counts(booked, record)), None)


def _counts(booked: Booked, record: Copy) -> bool:
    return _identity(record) in map(_identity, booked.agreed)


def _identity(record: Copy) -> object:
    """What stays the same in another database, where devices and imports have other ids."""
    number = without_twin_mark(record.key.number)
    times = map(values.time_text, (record.order.at, record.receipt.received_at))
    return number, record.key.day, record.road, *times
