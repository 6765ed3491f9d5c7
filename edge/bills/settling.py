"""A billed party's one session. The bill says what was sold, and the tablet how the visit went.

While the bill is open, a session that the tablet has uploaded is stored as abandoned, so it counts
in no total and teaches nothing, and verdicts leave it out. Closing gives it the bill's lines.
Neither undoes the other's part, so they may come in any order.
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

import msgspec
from msgspec import structs

from edge.bills.model.bills import Bill, Party, Seat
from edge.bills.model.tickets import TicketKind, TicketLine
from edge.bills.sql import bills, versions
from edge.bills.sql.versions import Versions
from edge.core.decoding import decode
from edge.core.names import slug
from edge.db import Tx
from edge.impressions.sql import sequences
from edge.menu.model.menu import Menu
from edge.menu.model.options import Picked
from edge.menu.sql import menus
from edge.sales import session_intake
from edge.sales.model.records import Line, Session, quantities
from edge.sales.model.uploads import Feedback, Result, SessionUpload, Status, judge, with_revision
from edge.sales.session_intake import SessionIntake
from edge.sales.sql import sales, sessions
from edge.sales.sql.sales import Arrival, Stored

# As a revision below any that a device can send. It outlasts the bill.
_FROM_A_BILL = {-1: "bill"}
_LONGEST_LOOK = timedelta(hours=12)  # from the first poll to the first round
_LONGEST_LINGER = timedelta(hours=1)  # after the last round, for a bill that is closed much later
_STILL_OPEN = "id: its bill is still open; change the bill, or close it first"
_BILL_COUNTS = "lines: they differ from the party's bill, which is what counts"


def settle(tx: Tx, bill: Bill, who: str, now: datetime) -> None:
    todays_id = partial(_todays_id, tx, menus.current(tx))
    for party in bill.parties:
        lines = tuple(_sold(line, todays_id) for line in bill.lines_of(party) if not line.is_void)
        if earlier := sessions.find(tx, *party.key):
            session, receipt = earlier.record, earlier.receipt
            if session.lines:
                sales.keep_superseded(tx, "session", earlier, now, f"Its bill was closed by {who}.")
        else:
            session, receipt = _as_the_bill_saw_it(tx, bill, party, now), Arrival(now)
        receipt = replace(receipt, received_at=now, by_manager=None)
        _put(tx, replace(session, lines=lines, abandoned=False), receipt)


def withdraw(tx: Tx, party: Party, now: datetime) -> bool:
    """Its session stops counting until its bill is closed. False if it has none."""
    if stored := sessions.find(tx, *party.key):
        _put(tx, replace(stored.record, abandoned=True), replace(stored.receipt, received_at=now))
    return stored is not None


def was_billed(tx: Tx, key: Seat) -> bool:
    stored = sessions.find(tx, *key)
    return stored is not None and _FROM_A_BILL.items() <= stored.receipt.revisions.items()


def is_managers(tx: Tx, key: Seat) -> bool:
    """A manager has voided or corrected its session, which no waiter or tablet may undo."""
    stored = sessions.find(tx, *key)
    return stored is not None and stored.receipt.by_manager is not None


def move_times(tx: Tx, seen: Versions, start: datetime, end: datetime, by: timedelta) -> None:
    """After a wrong clock: the bills, and the sessions that took their time from one."""
    for bill in (bills.by_id(tx, id) for id in versions.changed_since(tx, seen)[0]):
        for party in bill.parties:
            if start <= (at := _first_asked(bill, party)) <= end:
                sessions.move_session(*party.key, at, tx, timedelta(0, round(by.total_seconds())))
    versions.move_times(tx, seen, start, end, by)


class BilledIntake(SessionIntake):
    """A party with no bill is taken as any other session, and so is a manager's correction."""

    def take(self, record: msgspec.Raw) -> Result:
        upload = decode(record, SessionUpload, whole="record")
        party = bills.party_of(self.tx, seat := Seat(self.device, upload.id))
        if party is None and not was_billed(self.tx, seat):
            if self._corrects_an_open_bill(upload):
                return Result(upload.id, Status.CONFLICT, _STILL_OPEN)
            return self.take_upload(upload)
        key = party.key if party else seat
        stored = sessions.find(self.tx, *key) or self._unsettled(party, upload)
        is_own, receipt = key == seat, stored.receipt
        # A manager's revision says what was sold, so the stars of a lower one are still news.
        is_news = receipt.by_manager and upload.revision not in receipt.revisions
        result = judge(upload, receipt.revisions)
        if is_own and result.status is not Status.STORED and not is_news:
            return result
        is_last = party is None or party.seat == seat
        if party and is_last:
            bills.finish(self.tx, party)
        session = _with_visit(stored.record, upload, saw_it_all=is_own and is_last)
        if is_own:
            receipt = replace(receipt, revisions=with_revision(receipt.revisions, upload))
        elif session == stored.record and receipt.revisions:
            return Result(upload.id, Status.DUPLICATE)
        _put(self.tx, session, replace(receipt, received_at=self.clocks.arrived_at))
        differs = not session.abandoned and quantities(upload.lines) != quantities(session.lines)
        return Result(upload.id, Status.STORED, _BILL_COUNTS if differs else None)

    def _corrects_an_open_bill(self, upload: SessionUpload) -> bool:
        """Closing would undo that."""
        others = self.possible_owners(upload).keys() - {self.device}
        parties = (bills.party_of(self.tx, Seat(owner, upload.id)) for owner in others)
        return any(bills.by_id(self.tx, party.bill).is_open for party in parties if party)

    def _unsettled(self, party: Party | None, upload: SessionUpload) -> Stored[Session]:
        assert party, "a session that outlasts its bill is stored"
        bill, now = bills.by_id(self.tx, party.bill), self.clocks.now
        session = _as_the_bill_saw_it(self.tx, bill, party, now)
        if upload.started_at and party.key.device == self.device and not session.sequence_id:
            session = replace(session, started_at=self.true_time(upload.started_at))
        return Stored(session, Arrival(now))


def _with_visit(session: Session, upload: SessionUpload, saw_it_all: bool) -> Session:
    """A party that changed tablets has an upload from each, and neither knows its whole stay."""
    stars = {n: v for n, v in structs.asdict(upload.feedback or Feedback()).items() if v}
    return replace(
        session,
        duration_s=upload.duration_s if saw_it_all else max(session.duration_s, upload.duration_s),
        covers=upload.covers or session.covers,
        hidden=tuple(dict.fromkeys((*session.hidden, *(upload.hidden or ())))),
        feedback=structs.replace(session.feedback, **stars),
    )


def _as_the_bill_saw_it(tx: Tx, bill: Bill, party: Party, now: datetime) -> Session:
    """From its first poll until it asked for the bill."""
    started_at, sequence = _first_asked(bill, party), sequences.find(tx, *party.key)
    if sequence and timedelta() <= started_at - sequence.served_at <= _LONGEST_LOOK:
        started_at = sequence.served_at
    last_round = max((ticket.asked_at for ticket in bill.rounds), default=started_at)
    asked = (t.asked_at for t in bill.tickets if t.kind is TicketKind.BILL)
    ended_at = min((at for at in asked if at >= last_round), default=last_round + _LONGEST_LINGER)
    return Session(
        id=party.key.session,
        lines=(),
        abandoned=True,
        device=party.key.device,
        sequence_id=sequence.id if sequence else None,
        started_at=started_at,
        duration_s=max(round((min(ended_at, now) - started_at).total_seconds()), 0),
        covers=None,
        hidden=(),
        feedback=Feedback(),
    )


def _first_asked(bill: Bill, party: Party) -> datetime:
    own = (ticket.asked_at for ticket in bill.tickets if ticket.party == party.id)
    return min(own, default=bill.opened_at)


def _sold(line: TicketLine, todays_id: Callable[[str, str], str]) -> Line:
    parts = tuple(Picked(todays_id(id, name), name) for id, name in line.choices)
    item = todays_id(line.item, line.name)
    return Line(item, line.quantity, line.charged, options=line.options, parts=parts)


def _todays_id(tx: Tx, menu: Menu, id: str, name: str) -> str:
    """A dish may get a new id during the meal. Its sales move to that, and its old id is gone."""
    if id in menu.items or menus.last_price(tx, id) is not None:
        return id
    return next((item.id for item in menu.items.values() if slug(item.name) == slug(name)), id)


def _put(tx: Tx, session: Session, receipt: Arrival) -> None:
    receipt = replace(receipt, revisions=_FROM_A_BILL | receipt.revisions)
    session_intake.put_again(tx, session, receipt)
