"""What the staff do to tickets and bills. Doing any of it twice changes nothing more."""

import secrets
from collections.abc import Callable, Sequence

from msgspec import structs

from edge.access import sql as access_sql
from edge.access.model import Role
from edge.bills import settling
from edge.bills.model.bills import Bill, Entry, Party, Seat, Split
from edge.bills.model.tickets import (
    AskedLine,
    Event,
    EventKind,
    Progress,
    Ticket,
    TicketKind,
    TicketLine,
    TicketOrigin,
)
from edge.bills.sql import bills, tickets
from edge.bills.taking import Taking, fingerprint
from edge.core.errors import BadInput, Outdated
from edge.db import changes, values
from edge.menu.model.allergens import Allergens
from edge.menu.model.rules import Station
from edge.sales.sql import sessions

_NO_TABLET = "Tables without a tablet"  # a session needs a device


class Staff:
    """`session_on` gives the session that a device is showing at this moment."""

    def __init__(self, taking: Taking, who: str, session_on: Callable[[int], str | None]) -> None:
        self.tx, self.now, self.who = taking.tx, taking.now, who
        self._taking, self._session_on = taking, session_on

    def tick(self, serial: int, done: bool) -> None:
        """A round that is put back has been seen, so it sounds no new alarm."""
        if (ticket := tickets.by_serial(self.tx, serial)).done != done:
            if ticket.is_round:
                progress = Progress.SERVED if done else Progress.SEEN
                tickets.set_lines(
                    self.tx, serial, [n.advanced(None, progress) for n in ticket.lines]
                )
            tickets.set_done(self.tx, serial, self.now if done else None, self.who)

    def tick_up_to(self, serial: int) -> int:
        """How many of that device's were ticked off. An allergy must be read, and a bill closed."""
        due = [
            ticket
            for ticket in tickets.waiting_up_to(self.tx, serial)
            if ticket.kind is not TicketKind.ALLERGY
            and not (ticket.kind is TicketKind.BILL and ticket.bill)
        ]
        for ticket in due:
            self.tick(ticket.serial, True)
        return len(due)

    def advance(self, serial: int, station: Station | None, progress: Progress) -> Ticket:
        """A round is done once every station has served it, or has ticked off its void."""
        if not (ticket := tickets.by_serial(self.tx, serial)).is_round:
            raise BadInput("not_a_round", "this ticket has nothing to make", field="state")
        lines = [line.advanced(station, progress) for line in ticket.lines]
        if tuple(lines) != ticket.lines:
            is_done = all(line.progress is Progress.SERVED for line in lines)
            tickets.set_lines(self.tx, serial, lines)
            tickets.set_done(self.tx, serial, self.now if is_done else None, self.who)
            return structs.replace(ticket, lines=tuple(lines), done=is_done, ticked_by=self.who)
        return ticket

    def add_spoken(
        self, id: str, where: int | str, lines: Sequence[AskedLine], avoided: Allergens
    ) -> Bill:
        """To a bill, by its id, or to whoever sits at a table. No lines: only an allergy."""
        content = fingerprint(where, lines, sorted(avoided))
        if earlier := tickets.spoken(self.tx, id := f"spoken {id}"):
            if not tickets.has_fingerprint(self.tx, earlier.serial, content):
                raise BadInput(
                    "spoken_id_taken", "a different order was sent under it before", field="id"
                )
            return bills.by_id(self.tx, earlier.bill or 0)
        if not lines and not avoided:
            raise BadInput("empty_order", "choose a dish, or an allergy", field="lines")
        bill = self.opened(where if isinstance(where, int) else self.party_at(where).bill)
        row = {"id": id, "fingerprint": content, "taken_by": self.who}
        ticket = self._taking.spoken(bill, lines, avoided, row)
        what = ", ".join(line.in_words for line in ticket.lines)
        return self.note(bill, f"Added {what}." if lines else "Noted an allergy.")

    def accept_late(self, serial: int) -> Bill:
        """A round that came after its bill was closed gets a bill of its own, and is made."""
        ticket = tickets.by_serial(self.tx, serial)
        if ticket.is_round and ticket.bill:
            return bills.by_id(self.tx, ticket.bill)
        if ticket.origin is not TicketOrigin.CLOSED:
            raise BadInput("not_late", "this ticket is not a round that missed its bill")
        party = self._new_party(ticket.table, bills.tablets(self.tx).get(ticket.table))
        tickets.update(self.tx, serial, party=party.id, origin=TicketOrigin.TABLET, done_at=None)
        bills.finish(self.tx, party)  # so that nothing of the next guests joins it
        ticket = tickets.by_serial(self.tx, serial)
        self.announce(EventKind.ROUND, ticket, ticket.lines)
        return self.note(bills.by_id(self.tx, party.bill), "Opened for a round that came late.")

    def set_service_rate(self, id: int, rate: int) -> Bill:
        if (bill := self.opened(id)).service_rate == rate:
            return bill
        return self.note(bill, f"Set the service charge to {rate / 100:g}%.", service_rate=rate)

    def set_split(self, id: int, split: Split) -> Bill:
        if (bill := self.current(id)).split == split:
            return bill
        for line_id, payers in split.lines.items():
            if bill.line(line_id) and max(payers, default=0) > split.payers:
                raise BadInput("unknown_payer", "only {n} pay", field="split", n=split.payers)
        how = "by line" if split.lines else "evenly"
        what = f"Split it {how} between {split.payers}." if split.payers > 1 else "Undid the split."
        return self.note(bill, what, split=values.json_text(split))

    def close(self, id: int, seen_total: int | None = None) -> Bill:
        """`seen_total` is what the waiter took, so that a round of a moment ago is not missed."""
        if not (bill := self.current(id)).is_open:
            return bill
        if seen_total not in (None, bill.total):
            raise Outdated("bill_changed", "The bill has changed meanwhile. Check it again.")
        settling.settle(self.tx, bill, self.who, self.now)
        for ticket in bill.tickets:
            if ticket.kind in (TicketKind.BILL, TicketKind.CALL):
                self.tick(ticket.serial, True)
        closed = {"closed_at": values.time_text(self.now), "service_charge": bill.service_charge}
        bill = self.note(bill, f"Closed it at {self.money(bill.total)}.", **closed)
        bills.forget_old(self.tx)
        return bill

    def reopen(self, id: int) -> Bill:
        """Its tablet may have other guests by now, so it does not get the bill back."""
        if (bill := self.current(id)).is_open:
            return bill
        if any(settling.is_managers(self.tx, party.key) for party in bill.parties):
            raise BadInput(
                "bill_corrected",
                "A manager has voided or corrected this sale, so only a manager can change it.",
            )
        for party in bill.parties:
            settling.withdraw(self.tx, party, self.now)
            bills.hand_over(self.tx, party, None)
            bills.finish(self.tx, party)
        what = f"{bill.table}: opened a closed bill of {self.money(bill.total)} again."
        changes.log(self.tx, self.now, self.who, what)
        return self.note(bill, "Opened it again.", closed_at=None)

    def clear(self, table: str) -> None:
        """Resets the tablet of a party that left without ordering."""
        if party := self._party_on_tablet(table):
            if (bill := bills.by_id(self.tx, party.bill)).rounds:
                raise Outdated("has_ordered", "{table} has ordered meanwhile.", table=table)
            self.close(bill.id)

    def party_at(self, table: str) -> Party:
        """The one that the table's tablet shows, or else the latest there, or else a new one."""
        if party := self._party_on_tablet(table):
            return party
        if seated := bills.seated_at(self.tx, table):
            return seated[-1].parties[0]
        device = bills.tablets(self.tx).get(table)
        return self._new_party(table, device, is_seated=device is not None)

    def _party_on_tablet(self, table: str) -> Party | None:
        """It gets a bill, if it has none yet."""
        device = bills.tablets(self.tx).get(table)
        if device is None or not (session := self._session_on(device)):
            return None
        if party := bills.party_of(self.tx, seat := Seat(device, session)):
            return (
                party if party.seat == seat and bills.by_id(self.tx, party.bill).is_open else None
            )
        has_finished = sessions.find(self.tx, *seat) is not None
        return None if has_finished else self._taking.open_bill(seat, table, self.now)

    def current(self, id: int) -> Bill:
        if (bill := bills.by_id(self.tx, id)).merged_into:
            raise Outdated("bill_merged", "That bill is part of another one by now.")
        return bill

    def opened(self, id: int) -> Bill:
        if not (bill := self.current(id)).is_open:
            raise Outdated("bill_closed", "That bill is closed. Open it again to change it.")
        return bill

    def note(self, bill: Bill, what: str, **columns: object) -> Bill:
        bills.update(
            self.tx, bill, Entry(self.now.replace(microsecond=0), self.who, what), **columns
        )
        return bills.by_id(self.tx, bill.id)

    def _new_party(self, table: str, device: int | None, is_seated: bool = False) -> Party:
        device = device or access_sql.device_id(self.tx, _NO_TABLET, Role.TABLET)
        return self._taking.open_bill(
            Seat(device, secrets.token_hex(12)), table, self.now, is_seated
        )

    def announce(
        self,
        kind: EventKind,
        ticket: Ticket,
        lines: Sequence[TicketLine],
        former: str | None = None,
    ) -> None:
        self._taking.announce(Event(kind, ticket, tuple(lines), self.now, self.who, former))

    def money(self, amount: int) -> str:
        return self._taking.config.settings.currency.format(amount)
