"""Booking or withdrawing a whole file's orders in a draft, while devices go on uploading."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import partial
from itertools import groupby, islice
from operator import attrgetter
from pathlib import Path

from edge.core.settings import Settings
from edge.core.wording import Notice, counted, notice
from edge.db import Db, Tx, changes, editions, restaurant
from edge.runtime import jobs
from edge.sales.booking import by_content, drafts
from edge.sales.booking.book import Book, BookingResult, by_source, release
from edge.sales.booking.drafts import Draft
from edge.sales.booking.matching import BookingPlan, Matcher
from edge.sales.sql import copies, imports, order_search, refunds
from edge.sales.sql.copies import Booked, Copy, Key

_COMPARED_AT_ONCE = range(1_500, 3_000)  # and whole days, where they fit
_ROWS_AT_ONCE, _UPLOADS_A_BATCH = 128, 50
# Hears what became of a record. None takes back that it was added, since it is booked again.
Report = Callable[[Copy, BookingResult | None], None]


class Bulk:
    def __init__(self, draft: Draft, settings: Settings, report: Report = lambda *_: None) -> None:
        self.settled_refunds = 0
        self._draft, self._settings, self._report = draft, settings, report
        self._to_reconsider, self._uploads = set[Key](), list[Copy]()
        with draft.read() as tx:
            self._first = self._seen = order_search.last_serials(tx)

    def add(self, records: Iterable[Copy], is_reported: bool = True) -> None:
        """From one source, oldest first."""
        matcher = Matcher(self._settings)
        for part in _in_parts(records):
            with self._draft.read() as tx:
                plans = matcher.plans(tx, part)
            self._draft.each(_in_runs(plans), partial(self._add, is_reported=is_reported))

    def withdraw(self, import_id: int) -> int:
        """How many counted sales go with it."""
        gone: list[bool] = []

        def withdraw_one(tx: Tx, key: Key) -> None:
            gone.append(self._book(tx).withdraw(key, import_id))

        while keys := self._orders_of(import_id):  # more, if a manager has just moved one
            self._draft.each(jobs.tracked(keys, "Taking the orders out", len(keys)), withdraw_one)
        return sum(gone)

    @contextmanager
    def publishing(self) -> Iterator[Tx]:
        """The last batch, which shows all of them."""
        self._reconsider()
        with self._draft.batch() as tx:
            unsettled = refunds.to_settle(tx)
        self._draft.each(unsettled, self._settle)
        with self._draft.read() as tx:
            self._note_uploads(tx)  # here, since it has all of the draft's rows to pass over
        while True:
            with self._draft.batch() as tx:
                if self._catch_up(tx):
                    yield tx
                    editions.publish(tx)
                    return

    def _book(self, tx: Tx) -> Book:
        return Book(tx, self._settings, self._to_reconsider)

    def _add(self, tx: Tx, run: list[BookingPlan], is_reported: bool = True) -> None:
        if run[0].is_only_a_row:
            copies.put_row(tx, *(plan.copy for plan in run))
            outcome = BookingResult.ADDED
        else:
            outcome = self._book(tx).add(run[0])
        for plan in run if is_reported else ():
            self._report(plan.copy, outcome)

    def _orders_of(self, import_id: int) -> list[Key]:
        with self._draft.read() as tx:
            return imports.orders_of(tx, import_id)

    def _settle(self, tx: Tx, serial: int) -> None:
        self.settled_refunds += refunds.settle_one(tx, serial)

    def _reconsider(self) -> None:
        released: list[Copy] = []
        keys = sorted(self._to_reconsider)
        self._draft.each(keys, lambda tx, key: released.extend(release(tx, key)))
        for records in by_source(released):
            self.add(records, is_reported=False)

    def _note_uploads(self, tx: Tx) -> None:
        self._uploads += order_search.uploaded_after(tx, self._seen)
        self._seen = order_search.last_serials(tx)

    def _catch_up(self, tx: Tx) -> bool:
        """Book again what may have been uploaded meanwhile. True if no upload is left to see."""
        self._note_uploads(tx)
        uploads = self._uploads[:_UPLOADS_A_BATCH]
        del self._uploads[:_UPLOADS_A_BATCH]
        near = {
            drafted.row.serial: drafted
            for upload in uploads
            for drafted in order_search.drafted_near(tx, upload, by_content.NEARBY)
            if by_content.may_be_one(upload, drafted.row)
        }
        again = [self._take_back(tx, drafted) for drafted in near.values()]
        for records in by_source(again):
            for plan in Matcher(self._settings, self._first.order).plans(tx, records):
                self._add(tx, [plan])
        if again or any(upload.revision for upload in uploads):
            refunds.settle(tx, min(upload.order.business_day or date.min for upload in uploads))
        return not self._uploads

    def _take_back(self, tx: Tx, drafted: Booked) -> Copy:
        (record, *others) = drafted.records
        if others or record.device:
            raise editions.Outdated
        refunds.forget(tx, record.order)
        copies.remove(tx, drafted.copies)
        editions.remove(tx, "orders", "serial = ?", [drafted.row.serial])
        self._report(record, None)
        return record


def _in_runs(plans: list[BookingPlan]) -> Iterator[list[BookingPlan]]:
    """New rows are stored together, and any other plan alone."""
    for are_rows, alike in groupby(plans, attrgetter("is_only_a_row")):
        while run := list(islice(alike, _ROWS_AT_ONCE if are_rows else 1)):
            yield run


def _in_parts(records: Iterable[Copy]) -> Iterator[list[Copy]]:
    part: list[Copy] = []
    for record in records:
        is_new_day = part and record.order.business_day != part[-1].order.business_day
        is_new_kind = part and bool(record.key.day) != bool(part[-1].key.day)
        most = _COMPARED_AT_ONCE.start if is_new_day else _COMPARED_AT_ONCE.stop
        if is_new_kind or len(part) >= most:
            yield part
            part = []
        part.append(record)
    if part:
        yield part


def undo_import(db: Db, id: int, *, who: str) -> str:
    """An order that another file or a device brought too stays. Gives the log's sentence."""

    def undo(draft: Draft) -> str:
        with draft.read() as tx:
            name, settings = imports.name(tx, id), restaurant.settings(tx)
        bulk = Bulk(draft, settings)
        gone = bulk.withdraw(id)
        with bulk.publishing() as tx:
            imports.remove(tx, id)
            what = f"Undid the import of {name}: {counted(gone, 'order')} taken out."
            changes.log(tx, restaurant.corrected_now(tx), who, what)
        return what

    return drafts.run(db, undo)


def undo_job(folder: Path, id: int, who: str) -> Iterator[Notice]:
    with Db(folder) as db:
        yield notice("import_undone", "{what}", what=undo_import(db, id, who=who))
