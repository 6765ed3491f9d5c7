"""Booking in the backup the later imports and undos, and the decisions on held-back orders."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from edge.db import Tx, restaurant, revocations
from edge.db.database import Db
from edge.sales.booking import deciding, drafts
from edge.sales.booking.book import by_source
from edge.sales.booking.bulk import Bulk, undo_import
from edge.sales.booking.comparing import says_the_same
from edge.sales.booking.deciding import Decision
from edge.sales.booking.drafts import Draft
from edge.sales.model.records import Line, Order
from edge.sales.sql import copies, held, imports, refunds
from edge.sales.sql.copies import Copy
from edge.system.backup.carrying import orders
from edge.system.backup.carrying.orders import File

_WHO = "Maitre"


def carry_imports(live: Tx, backup: Db, former_ids: Mapping[str, str]) -> list[str]:
    """What either has undone stays so. Gives what changed in the backup, in phrases."""
    with backup.read() as tx:
        ours, undone = orders.files(tx), {*revocations.latest(tx), *revocations.latest(live)}
    theirs, done = orders.files(live), []
    for sha256, file in ours.items():
        if file.mark in undone and sha256 not in theirs:
            undo_import(backup, file.id, who=_WHO)
            done.append(f"the undoing of {file.name}")
    for sha256, file in theirs.items():
        own = ours.get(sha256)
        if (own.options != file.options) if own else (file.mark not in undone):
            drafts.run(backup, partial(_book, live, former_ids, sha256, file))
            done.append(f"the import of {file.name}")
    return done


def carry_decisions(live: Tx, backup: Db) -> bool:
    """Whether there were any."""
    decided = defaultdict(list)
    with backup.read() as tx:
        for serial in (serial for one in held.groups(tx) for serial in held.serials(tx, one.group)):
            if (one := held.by_serial(tx, serial)) and (decision := _decision(live, tx, one)):
                decided[decision].append(serial)
    for decision, serials in decided.items():
        deciding.decide(backup, serials, decision, _WHO)
    return bool(decided)


def _book(live: Tx, former_ids: Mapping[str, str], sha256: str, file: File, draft: Draft) -> None:
    with draft.batch() as tx:
        settings, earlier = restaurant.settings(tx), imports.of_file(tx, sha256)
        id = earlier.id if earlier else imports.record(tx, file.name, sha256, file.imported_at)
    bulk = Bulk(draft, settings)
    bulk.withdraw(id)
    bulk.add(
        replace(record, import_id=id, order=_with_ids(record.order, former_ids))
        for record in _records(live, file.id)
    )
    with bulk.publishing() as tx:
        imports.note_reading(tx, id, file.options, None)


def _records(live: Tx, import_id: int) -> Iterator[Copy]:
    """As the file had them, oldest first."""
    for of_day in orders.days_of(live, import_id):
        own = (one for booked in of_day for one in booked.records if one.import_id == import_id)
        for records in by_source(own):
            for one in records:
                order, receipt = refunds.as_exported(live, one.order), one.receipt
                yield replace(
                    one, order=order, receipt=replace(receipt, by_manager=None), doubt=None
                )


def _with_ids(order: Order, ids: Mapping[str, str]) -> Order:
    def moved(lines: tuple[Line, ...]) -> tuple[Line, ...]:
        return tuple(line._replace(item=ids.get(line.item, line.item)) for line in lines)

    lines, voided, refunded = map(moved, (order.lines, order.voided, order.refunded))
    return replace(order, lines=lines, voided=voided, refunded=refunded)


def _decision(live: Tx, tx: Tx, one: held.Held) -> Decision | None:
    there, rival = orders.counting(live, one.copy), copies.booked(tx, one.rival)
    if not (there and rival):
        return None
    if not any(orders.counts(there, record) for record in rival.agreed):
        return Decision.ADD if orders.counting(live, rival.agreed[0]) else None
    return Decision.REPLACE if says_the_same(there.row, one.copy) else Decision.KEEP
