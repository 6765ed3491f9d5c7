"""Booking or withdrawing a whole file's orders in a draft, while devices go on uploading."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import date

from sqlite_utils import Database

from edge.core.settings import Settings
from edge.core.wording import counted
from edge.db import changes, editions, restaurant
from edge.db.database import Db
from edge.sales.booking import by_content, drafts, reconsidering
from edge.sales.booking.book import Book, Outcome
from edge.sales.booking.drafts import Draft
from edge.sales.booking.matching import Matcher, Plan
from edge.sales.sql import copies, imports, order_search, refunds
from edge.sales.sql.copies import Booked, Copy, Key

_COMPARED_AT_ONCE = range(500, 2_000)  # and whole days, where they fit
_UPLOADS_A_BATCH = 50
# Told what became of a record. None takes back that it was added, since it is booked again.
Tell = Callable[[Copy, Outcome | None], None]


class Bulk:
    def __init__(self, draft: Draft, settings: Settings, tell: Tell = lambda *_: None) -> None:
        self.settled_refunds = 0
        self._draft, self._settings, self._tell = draft, settings, tell
        self._to_reconsider, self._uploads = set[Key](), list[Copy]()
        with draft.read() as db:
            self._first = self._seen = order_search.last_serials(db)

    def add(self, records: Iterable[Copy], is_told: bool = True) -> None:
        """From one source, oldest first."""
        matcher = Matcher(self._settings)
        for some in _in_parts(records):
            with self._draft.read() as db:
                plans = matcher.plans(db, some)
            self._draft.each(plans, self._add_and_tell if is_told else self._add)

    def withdraw(self, import_id: int) -> int:
        """How many counted sales go with it."""
        gone: list[bool] = []

        def withdraw_one(db: Database, key: Key) -> None:
            gone.append(self._book(db).withdraw(key, import_id))

        while keys := self._orders_of(import_id):  # more, if a manager has just moved one
            self._draft.each(keys, withdraw_one)
        return sum(gone)

    @contextmanager
    def publishing(self) -> Iterator[Database]:
        """The last batch, which shows all of them."""
        self._reconsider()
        with self._draft.batch() as db:
            unsettled = refunds.to_settle(db)
        self._draft.each(unsettled, self._settle)
        with self._draft.read() as db:
            self._note_uploads(db)  # here, since it has all of the draft's rows to pass over
        while True:
            with self._draft.batch() as db:
                if self._catch_up(db):
                    yield db
                    editions.publish(db)
                    return

    def _book(self, db: Database) -> Book:
        return Book(db, self._settings, self._to_reconsider)

    def _add(self, db: Database, plan: Plan) -> Outcome:
        return self._book(db).add(plan)

    def _add_and_tell(self, db: Database, plan: Plan) -> None:
        self._tell(plan.copy, self._add(db, plan))

    def _orders_of(self, import_id: int) -> list[Key]:
        with self._draft.read() as db:
            return imports.orders_of(db, import_id)

    def _settle(self, db: Database, serial: int) -> None:
        self.settled_refunds += refunds.settle_one(db, serial)

    def _reconsider(self) -> None:
        released: list[Copy] = []
        keys = sorted(self._to_reconsider)
        self._draft.each(keys, lambda db, key: released.extend(reconsidering.release(db, key)))
        for records in reconsidering.by_source(released):
            self.add(records, is_told=False)

    def _note_uploads(self, db: Database) -> None:
        self._uploads += order_search.uploaded_after(db, self._seen)
        self._seen = order_search.last_serials(db)

    def _catch_up(self, db: Database) -> bool:
        """Book again what may have been uploaded meanwhile. True if no upload is left to see."""
        self._note_uploads(db)
        uploads = self._uploads[:_UPLOADS_A_BATCH]
        del self._uploads[:_UPLOADS_A_BATCH]
        near = {
            drafted.row.serial: drafted
            for upload in uploads
            for drafted in order_search.drafted_near(db, upload, by_content.NEARBY)
            if by_content.may_be_one(upload, drafted.row)
        }
        again = [self._take_back(db, drafted) for drafted in near.values()]
        for records in reconsidering.by_source(again):
            for plan in Matcher(self._settings, self._first.order).plans(db, records):
                self._add_and_tell(db, plan)
        if again or any(upload.revision for upload in uploads):
            refunds.settle(db, min(upload.order.business_day or date.min for upload in uploads))
        return not self._uploads

    def _take_back(self, db: Database, drafted: Booked) -> Copy:
        (record, *others) = drafted.records
        if others or record.device:
            raise editions.Outdated
        refunds.forget(db, record.order)
        copies.remove(db, drafted.copies)
        editions.remove(db, "orders", "serial = ?", [drafted.row.serial])
        self._tell(record, None)
        return record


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


def undo_import(store: Db, id: int, *, who: str) -> str:
    """An order that another file or a device brought too stays. Gives what was done, in words."""

    def undo(draft: Draft) -> str:
        with draft.read() as db:
            name, settings = imports.name(db, id), restaurant.settings(db)
        bulk = Bulk(draft, settings)
        gone = bulk.withdraw(id)
        with bulk.publishing() as db:
            imports.remove(db, id)
            what = f"Undid the import of {name}: {counted(gone, 'order')} taken out."
            changes.log(db, restaurant.corrected_now(db), who, what)
        return what

    return drafts.run(store, undo)
