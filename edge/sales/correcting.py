"""A manager voids, puts back or corrects a session or an order.

The record is stored anew, under the next serial, which is how learners, verdicts and head office
come to follow. It keeps its device's revisions, so that a resend is still a duplicate.
"""

from dataclasses import replace
from datetime import date, datetime
from typing import NamedTuple

from edge.core import limits
from edge.core.decoding import decode
from edge.core.errors import BadInput, NotFound
from edge.core.wording import Notice, notice
from edge.db import Tx, changes, editions, restaurant
from edge.menu.service import Editor
from edge.menu.sql import menus
from edge.sales import pricing, session_intake
from edge.sales.booking.book import Book
from edge.sales.model.records import Line, Order, Session
from edge.sales.model.roads import road_of
from edge.sales.model.uploads import OrderUpload, SessionUpload, Upload, with_revision
from edge.sales.sql import copies, finding, orders, refunds, refused, sales, sessions
from edge.sales.sql.sales import Arrival, ByManager, Kind, Stored
from edge.sales.wording import SaleWording

Record = Session | Order


class Proposal(NamedTuple):
    """A revision that a manager's change held off. One that was too long to keep has no more."""

    dispute: refused.Dispute
    upload: Upload | None = None
    record: Record | None = None


class Found:
    """One record as it is stored."""

    def __init__(self, tx: Tx, kind: Kind, key: str) -> None:
        self.tx, self.settings = tx, restaurant.settings(tx)
        if (entry := finding.by_key(tx, self.settings, kind, key)) is None:
            raise _gone()
        stored = _stored(tx, entry)
        self.entry, self.record, self.receipt = entry, stored.record, stored.receipt
        self.wording = SaleWording(tx, self.settings, entry.sender)

    @property
    def earlier_states(self) -> list[sales.EarlierState]:
        return sales.earlier_states(self.tx, self.entry.kind, self.record)

    def proposal(self) -> Proposal | None:
        for dispute in refused.disputes(self.tx, 1, (self.entry.kind, self.entry.key)):
            try:
                return Proposal(dispute, *self._as_revised(dispute))
            except BadInput:
                return Proposal(dispute)
        return None

    def _as_revised(self, dispute: refused.Dispute) -> tuple[Upload, Record]:
        tx, record, currency = self.tx, self.record, self.settings.currency
        upload: SessionUpload | OrderUpload
        if isinstance(record, Session):
            upload = decode(dispute.record, SessionUpload)
            record = replace(record, **session_intake.about_the_visit(upload))
        else:
            upload = decode(dispute.record, OrderUpload)
        menu = menus.current(tx)
        lines = pricing.priced(tx, currency, dispute.device, upload, menu, record.lines)
        return upload, replace(record, lines=lines, abandoned=upload.abandoned)


class Correction(Found):
    """Each method answers with what now holds. Called twice, it changes nothing more.

    `seen` is the serial that the record had when the manager looked at it.
    """

    def __init__(self, editor: Editor, kind: Kind, key: str) -> None:
        super().__init__(editor.tx, kind, key)
        self._editor = editor

    def void(self, seen: int, reason: str) -> Notice:
        if self.receipt.by_manager == "void":
            return notice("void_already", "It is void already.")
        self._require_unchanged(seen)
        self._save("Voided", replace(self.record, abandoned=True), self._marked("void"), reason)
        return notice("voided", "Voided. It is in no total.")

    def put_back(self, seen: int) -> Notice:
        """A void record returns to what it was. One that its device abandoned starts to count."""
        if not self.record.abandoned:
            return notice("counts_already", "It counts already.")
        self._require_unchanged(seen)
        record, receipt = replace(self.record, abandoned=False), self._marked("corrected")
        before = next((s for s in self.earlier_states if s.receipt.by_manager != "void"), None)
        if self.receipt.by_manager == "void" and before:
            record = replace(record, abandoned=before.record.abandoned)
            receipt = self._marked(before.receipt.by_manager)
        self._save("Put back", record, receipt)
        return notice("put_back", "Put back.")

    def correct(self, lines: tuple[Line, ...], at: datetime | None, reason: str) -> Notice:
        """Only a session takes another time, since an order's day is part of its key."""
        record = replace(self.record, lines=lines)
        if isinstance(record, Session) and at:
            record = replace(record, started_at=at)
        if record == self.record:
            return notice("record_unchanged", "Nothing was changed.")
        if self.receipt.by_manager == "void":
            raise BadInput(
                "record_void", "this record is void, so nothing was saved. Put it back first"
            )
        if isinstance(record, Order) and not lines:
            raise BadInput("record_emptied", "that would leave nothing. Void the record instead")
        if len(lines) > limits.RECORD_LINES or abs(record.revenue) > limits.RECORD_REVENUE:
            raise BadInput("large_record", "that is more than one record can hold")
        self._save("Corrected", record, self._marked("corrected"), reason)
        return notice("corrected", "Corrected.")

    def settle(self, seen: int, dispute: int, takes_it: bool) -> Notice:
        """Choose between the manager's own state and a device's later revision."""
        if (proposal := self.proposal()) is None:
            return notice("settled_already", "That is settled already.")
        self._require_unchanged(seen, proposal.dispute.serial == dispute)
        refused.settle(self.tx, self.entry.kind, self.entry.key)
        version = f"the version from {(name := proposal.dispute.sender)}"
        if takes_it and proposal.record and proposal.upload:
            self._note("Replaced", proposal.record, f"it is {version}.")
            self._take(proposal.record, proposal.upload, proposal.dispute.device)
            return notice("revision_taken", "It is now the version from {name}.", name=name)
        self._editor.log(f"Kept {self.wording.title(self.record)} as it is, and not {version}.")
        return notice("revision_declined", "Kept as it is.")

    def _take(self, record: Record, upload: Upload, device: int) -> None:
        if isinstance(record, Order):
            _revise_order(Book(self.tx, self.settings), record, upload, device, self._editor.now)
        else:
            revisions = with_revision(self.receipt.revisions, upload)
            session_intake.put_again(
                self.tx, record, replace(self._marked(None), revisions=revisions)
            )

    def _require_unchanged(self, seen: int, is_same_dispute: bool = True) -> None:
        if seen != self.entry.serial or not is_same_dispute:
            raise BadInput(
                "record_changed",
                "this record was changed after you opened it, so nothing was saved. "
                "Reload the page",
            )

    def _marked(self, by_manager: ByManager | None) -> Arrival:
        return replace(self.receipt, by_manager=by_manager)

    def _save(self, verb: str, record: Record, receipt: Arrival, reason: str = "") -> None:
        self._note(verb, record, reason)
        if isinstance(record, Session):
            session_intake.put_again(self.tx, record, receipt)
        else:
            _put_order(self.tx, record, receipt, self.settings.business_day(self._editor.now))

    def _note(self, verb: str, record: Record, reason: str) -> None:
        editor, before = self._editor, Stored(self.record, self.receipt)
        why = f": {reason}" if reason else "."
        note = f"{verb} by {editor.who}{why}"
        sales.keep_superseded(self.tx, self.entry.kind, before, editor.now, note)
        what = f"{verb} {self.wording.title(self.record)}{why}"
        differences = self.wording.differences(self.record, record)
        changes.log(self.tx, editor.now, editor.who, what, differences)


def _put_order(tx: Tx, order: Order, receipt: Arrival, today: date) -> None:
    row = _with_copies(tx, order).row
    copies.keep_own(tx, row.order)
    has_prices = row.has_prices or order.lines != row.order.lines
    copies.put_row(tx, replace(row, order=order, receipt=receipt, has_prices=has_prices))
    if row.import_id:  # what is learned from imports is read anew only when they change
        editions.touch(tx)
    if not order.is_refund:
        refunds.note_revision(tx, row.order, order, today)


def _revise_order(book: Book, order: Order, upload: Upload, device: int, at: datetime) -> None:
    """As if the revision had just arrived, and no manager had changed the order."""
    booked, road = _with_copies(book.tx, order), road_of(upload.id, is_uploaded=True)
    sent = next((copy for copy in booked.agreed if copy.source == road), booked.row)
    earlier = booked.row if sent.is_from(booked.row) else sent
    revisions = with_revision(earlier.receipt.revisions, upload)
    receipt = replace(earlier.receipt, received_at=at, revisions=revisions, by_manager=None)
    revised = replace(earlier.order, lines=order.lines, abandoned=order.abandoned)
    book.revise(booked, earlier, copies.Copy(revised, receipt, device))


def _with_copies(tx: Tx, order: Order) -> copies.Booked:
    if (booked := copies.booked(tx, copies.Key.of(order))) is None:
        raise _gone()
    return booked


def _stored(tx: Tx, entry: finding.SaleEntry) -> Stored[Session] | Stored[Order]:
    first, _, rest = entry.key.partition("/")
    found: Stored[Session] | Stored[Order] | None
    if entry.kind == "session":
        found = sessions.find(tx, int(first), rest)
    else:
        found = orders.on_day(tx, rest, orders.day_from(first))
    if found is None:
        raise _gone()
    return found


def _gone() -> NotFound:
    return NotFound(
        "record_gone",
        "that record is not stored; if it was imported, its import may have been undone",
    )
