"""A tablet in a restaurant that has staff: it sends rounds, and follows its bill."""

import random
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from firmware_sim.link import Json, Link, Offline
from firmware_sim.outbox import TicketQueue
from firmware_sim.staff import Staff
from firmware_sim.tablet import Tablet
from firmware_sim.visit import Visit, allergies
from firmware_sim.worlds.guests.parties import Guests

_WAIT_FOR_STAFF_S, _POLL_S = 20, 0.05  # when parties follow each other at once


class Table(Tablet):
    """Call `poll` often, and `go_on` whenever the guests should do their next thing."""

    def __init__(self, link: Link, world: Guests, dice: random.Random, keeps_tab: bool) -> None:
        super().__init__(link, world, dice)
        self.keeps_tab, self.tickets = keeps_tab, TicketQueue(link)
        self.name: str = link.get("/v1/table")["table"]
        self.guests: Visit | None = None
        self._record: Json = None

    def visit(self, at: datetime | None = None, uploads: bool = True) -> Json:
        """A past one has no tickets, since the staff know only the present."""
        if at:
            return super().visit(at, uploads)
        self.poll()
        self.go_on()
        deadline = time.monotonic() + _WAIT_FOR_STAFF_S
        while self.guests:
            if not self.guests.to_send:
                time.sleep(_POLL_S)
            if time.monotonic() > deadline or not (self.link.has_signal or self.guests.to_send):
                self.leave()
            else:
                self.go_on()
                self.poll()
        return self._record

    def flush(self) -> bool:
        """Tickets first: one with no session belongs to the next upload."""
        return self.tickets.flush() and super().flush()

    def poll(self) -> None:
        if not self.flush() or self.keeps_tab:
            return
        with suppress(Offline):
            guests = self.guests
            table = self.link.get(f"/v1/table?session={guests.id}" if guests else "/v1/table")
            if table["state"] == "closed":
                self.leave()
            elif table["state"] == "moved":
                self.guests = None
            elif table["other"] and not (guests and guests.has_a_bill):
                self._seat(Visit.carrying_on(table["other"]))

    def go_on(self) -> None:
        if not self.guests:
            self.seat()
        elif self.guests.to_send:
            self.tickets.add(self.guests.next_ticket())
            self.flush()
        elif not self.guests.has_a_bill:
            self.leave()

    def seat(self, has_allergy: bool = False) -> Visit:
        self.refresh_menu()
        avoided = allergies(self.picker, self.dice, has_allergy)
        return self._seat(Visit(next(self._ids), self.keeps_tab, avoided))

    def leave(self) -> None:
        if self.guests:
            self._record["lines"], self.guests = self.guests.lines, None
            self.outbox.waiting.append(self._record)
            self.flush()

    def _seat(self, guests: Visit) -> Visit:
        party = self.choose(guests.query, 1, guests.avoided)
        guests.plan(party.items, self.picker, self.dice)
        self.guests, self._record = guests, self.session(guests.id, party)
        return guests


def staff_for(tables: Sequence[Table], dice: random.Random, pace_s: float) -> Staff:
    return Staff({table.name: table.keeps_tab for table in tables}, tables[0].picker, dice, pace_s)
