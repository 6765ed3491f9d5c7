"""Taking a ticket exactly once, and putting a round on its party's bill."""

import hashlib
import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

import msgspec
from msgspec.structs import replace

from edge.bills import joining, routing, settling
from edge.bills.model.allergies import PartyTickets, checked
from edge.bills.model.bills import Bill, Party, Seat
from edge.bills.model.pricing import Pricing
from edge.bills.model.tickets import (
    LATE_AFTER_S,
    Announce,
    AskedLine,
    Event,
    EventKind,
    Ticket,
    TicketKind,
    TicketLine,
    TicketOrigin,
    TicketUpload,
)
from edge.bills.sql import bills, tickets
from edge.core import limits
from edge.core.errors import BadInput
from edge.db import Tx, values
from edge.impressions.sql import sequences
from edge.menu.model.allergens import Allergens, excluded_by
from edge.menu.model.menu import Menu
from edge.menu.snapshot import MenuConfig
from edge.menu.sql import menus
from edge.sales.model.uploads import Result, Status

_KEPT_TOO = "id: a different ticket is stored under it; the staff have both"
_TOO_LATE = "session: its bill is closed, so this round is on none; the staff have it"
_LONGEST_OFFLINE = timedelta(hours=12)
_RECENT_MENUS = 6


@dataclass
class Taking:
    tx: Tx
    config: MenuConfig
    now: datetime
    announce: Announce

    def from_tablet(self, device: int, upload: TicketUpload) -> Result:
        """A different ticket under a used id is stored too, under an id from its content."""
        tx, content = self.tx, _fingerprint(upload)
        if upload.earlier:
            return self._join(device, upload)
        if tickets.fingerprint_of(tx, device, second_id := f"{upload.id} {content}"):
            return Result(upload.id, Status.CONFLICT, _KEPT_TOO)
        first = tickets.fingerprint_of(tx, device, upload.id)
        if first and self._is_resent(upload, *first):
            return self._resent(device, upload, tickets.by_serial(tx, first[0]))
        tickets.require_room(tx, device, upload.kind)
        row: dict[str, object] = {
            "id": second_id if first else upload.id,
            "origin": TicketOrigin.CONFLICT if first else TicketOrigin.TABLET,
            "fingerprint": content,
            "session": upload.session,
            "was_late": upload.waited_s > LATE_AFTER_S,
        }
        ticket = self._take(device, upload, self.now - timedelta(seconds=upload.waited_s), row)
        if first:
            return Result(upload.id, Status.CONFLICT, _KEPT_TOO)
        return _result(upload, ticket, Status.STORED)

    def spoken(
        self, bill: Bill, asked: Sequence[AskedLine], told: Allergens, row: Mapping[str, object]
    ) -> Ticket:
        """With no lines, it only tells of an allergy. That is of anyone on a merged bill."""
        host, avoided = bill.parties[0], told | bill.avoided
        row = {**row, "origin": TicketOrigin.STAFF}

        def store(party: Party, kind: TicketKind, lines: list[TicketLine], **more: str) -> Ticket:
            own = {**row, "party": party.id, **more}
            return self._store(party.key.device, kind, lines, avoided, self.now, own)

        lines = self._lines(asked, avoided, host, self.now, True)
        _require_room(bill, host, lines)
        for party in bill.parties[1:]:
            if unsafe := self._unsafe(bill, party, told):
                store(party, TicketKind.ALLERGY, unsafe, id=secrets.token_hex(16))
        if lines:
            return store(host, TicketKind.ORDER, lines)
        return store(host, TicketKind.ALLERGY, self._unsafe(bill, host, told))

    def warning(self, party: PartyTickets, lines: Sequence[TicketLine]) -> None:
        row: dict[str, object] = {"id": secrets.token_hex(16), "origin": TicketOrigin.MENU}
        row |= {"session": party.session, "party": party.party}
        self._store(party.device, TicketKind.ALLERGY, lines, party.avoided, self.now, row)

    def open_bill(self, key: Seat, table: str, at: datetime, is_seated: bool = True) -> Party:
        sequence = sequences.find(self.tx, *key)
        menu = sequence.menu if sequence else self._menu_at(at)
        party = bills.open_for(self.tx, key, table, menu.version, at, is_seated)
        if settling.withdraw(self.tx, party, self.now):  # its upload overtook its first round
            bills.finish(self.tx, party)
        return party

    def _resent(self, device: int, upload: TicketUpload, ticket: Ticket) -> Result:
        if upload.waited_s > LATE_AFTER_S and not (ticket.was_late or ticket.done):
            tickets.update(self.tx, ticket.serial, was_late=True)  # the guest never heard it arrive
        if added := excluded_by(upload.exclude).difference(ticket.excluded):
            id = f"{upload.id} {fingerprint(sorted(added))}"
            self.from_tablet(device, replace(upload, id=id, kind=TicketKind.ALLERGY, lines=()))
        return _result(upload, ticket, Status.DUPLICATE)

    def _unsafe(self, bill: Bill, party: Party, told: Allergens) -> list[TicketLine]:
        """Those of the party's dishes that get a new risk, once the staff are told an allergy."""
        ordered = (line for line in bill.lines_of(party) if not line.is_cancelled)
        judged = ((n, checked(n, told | bill.avoided, self.config.menu)) for n in ordered)
        return [after for before, after in judged if told and {*after.risks} - {*before.risks}]

    def _join(self, device: int, upload: TicketUpload) -> Result:
        """The earlier tickets have reached the staff already, so nothing is announced."""
        if upload.kind is not TicketKind.ORDER or upload.lines or not upload.session:
            raise BadInput(
                "earlier_alone", "send it in an order with a session and no lines", field="earlier"
            )
        if not (earlier := tickets.without_session(self.tx, device, upload.earlier)):
            return Result(upload.id, Status.DUPLICATE)
        party, _ = self._party(device, upload, min(ticket.asked_at for ticket in earlier))
        if party is None or not (bill := bills.by_id(self.tx, party.bill)).is_open:
            return Result(upload.id, Status.STORED, _TOO_LATE)
        _require_room(bill, party, [n for t in earlier if t.is_round for n in t.lines])
        joining.adopt(self.tx, party, upload.session, earlier)
        return Result(upload.id, Status.STORED)

    def _take(
        self, device: int, upload: TicketUpload, at: datetime, row: dict[str, object]
    ) -> Ticket:
        kind, avoided = upload.kind, excluded_by(upload.exclude)
        party, is_closed = self._party(device, upload, at)
        bill = bills.by_id(self.tx, party.bill) if party else None
        is_closed = is_closed or bool(bill and not bill.is_open)
        is_round = kind is TicketKind.ORDER
        if is_round:
            avoided |= joining.told_elsewhere(self.tx, device, upload.session, party, bill)
        asked = () if bill and kind is TicketKind.BILL else upload.lines
        lines = self._lines(asked, avoided, party, at, is_round and bool(upload.session))
        if is_round and is_closed:
            row["origin"] = TicketOrigin.CLOSED
        elif is_round and bill and party:
            _require_room(bill, party, lines)
        elif self._is_needless(device, upload, bill, lines):
            row["done_at"] = values.time_text(at)
        return self._store(device, kind, lines, avoided, at, row | {"party": party and party.id})

    def _party(self, device: int, upload: TicketUpload, at: datetime) -> tuple[Party | None, bool]:
        """A first round opens its bill. True if the party's sale is final already."""
        if upload.session is None:
            return None, False
        if party := bills.party_of(self.tx, seat := Seat(device, upload.session)):
            return party, False
        is_closed = settling.was_billed(self.tx, seat) or settling.is_managers(self.tx, seat)
        if is_closed or upload.kind is not TicketKind.ORDER:
            return None, is_closed
        return self.open_bill(seat, bills.table_of(self.tx, device), at), False

    def _is_needless(
        self, device: int, upload: TicketUpload, bill: Bill | None, lines: Sequence[TicketLine]
    ) -> bool:
        """The same request waits already, or the party has left."""
        if upload.kind not in (TicketKind.BILL, TicketKind.CALL):
            return False
        if bill:
            return not bill.is_open or bill.waiting(upload.kind) is not None
        waiting = tickets.waiting_requests(self.tx, device, upload.kind, upload.session)
        return any(ticket.lines == tuple(lines) for ticket in waiting)

    def _lines(
        self,
        asked: Sequence[AskedLine],
        avoided: Allergens,
        party: Party | None,
        at: datetime,
        is_billed: bool,
    ) -> list[TicketLine]:
        config = self.config
        served = menus.by_digest(self.tx, party.menu) if party else self._menu_at(at)
        station_of = partial(routing.station_of, config)
        pricing = Pricing(served, config.menu, partial(self._recent, at), station_of, is_billed)
        return [checked(line, avoided, config.menu) for line in pricing.lines(asked)]

    def _menu_at(self, moment: datetime) -> Menu:
        then = menus.in_force_at(self.tx, moment)
        return then if then.items and moment < self.now else self.config.menu

    def _recent(self, asked_at: datetime) -> Iterator[Menu]:
        oldest = menus.in_force_at(self.tx, asked_at - _LONGEST_OFFLINE)
        latest = self.config.menu.version
        for version in range(latest - 1, max(oldest.version, latest - _RECENT_MENUS), -1):
            yield menus.by_version(self.tx, version)
        yield oldest

    def _store(
        self,
        device: int,
        kind: TicketKind,
        lines: Sequence[TicketLine],
        avoided: Allergens,
        at: datetime,
        row: dict[str, object],
    ) -> Ticket:
        content = {"lines": values.json_text(lines), "excluded": values.json_text(sorted(avoided))}
        ticket = tickets.insert(self.tx, device, at, {"kind": kind, "was_late": 0} | content | row)
        if ticket.is_round or kind is TicketKind.ALLERGY:
            event = EventKind.ROUND if ticket.is_round else EventKind.ALLERGY
            self.announce(Event(event, ticket, ticket.lines, self.now, ticket.taken_by))
        return ticket

    def _is_resent(self, upload: TicketUpload, serial: int, content: str | None) -> bool:
        if content:
            return content == _fingerprint(upload)
        ticket = tickets.by_serial(self.tx, serial)
        stored, sent = ([(n.item, n.quantity) for n in t.lines] for t in (ticket, upload))
        return (ticket.kind, stored) == (upload.kind, sent)


def fingerprint(*content: object) -> str:
    return hashlib.sha256(msgspec.json.encode(content)).hexdigest()[:32]


def _result(upload: TicketUpload, ticket: Ticket, status: Status) -> Result:
    return Result(upload.id, status, _TOO_LATE if ticket.origin is TicketOrigin.CLOSED else None)


def _fingerprint(upload: TicketUpload) -> str:
    """An app may resend with its filter as it stands by then, which must not bill a round twice."""
    is_billed = upload.session and upload.kind is TicketKind.ORDER
    excluded = [] if is_billed else sorted(excluded_by(upload.exclude))
    return fingerprint(upload.kind, upload.session, upload.lines, excluded)


def _require_room(bill: Bill, party: Party, new: Sequence[TicketLine]) -> None:
    """The bill must fit into one session."""
    lines = [*bill.lines_of(party), *new]
    if len(lines) > limits.RECORD_LINES or sum(n.amount for n in lines) > limits.RECORD_REVENUE:
        raise BadInput(
            "long_bill",
            "a bill holds at most {n} lines; the staff must close this one first",
            field="lines",
            n=limits.RECORD_LINES,
        )
