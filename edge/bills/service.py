"""Between the tables, the staff and the kitchen."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import TypeVar

from edge.access.model import Device
from edge.bills.model.allergies import PartyTickets, RiskReview
from edge.bills.model.bills import Seat
from edge.bills.model.tickets import Event, Ticket, TicketLine, TicketUpload
from edge.bills.polls import TablePolls
from edge.bills.sql import bills, tickets
from edge.bills.staff import Staff
from edge.bills.taking import Taking
from edge.bills.watch import FloorView, FloorWatch
from edge.core.errors import TryAgain
from edge.db import Db, Tx
from edge.menu.snapshot import MenuConfig
from edge.runtime.snapshots import REQUEST_WAIT_S, SAVE_WAIT_S, ConfigSnapshot
from edge.sales.model.uploads import Result

T = TypeVar("T")

_UNDOABLE = 5
_PARTIES_A_WRITE = 25  # so that no ticket waits long behind the warnings of a large restaurant
_LONGEST_STAY = timedelta(hours=8)  # of a party whose session never arrives
_SERVED_WITHIN = timedelta(hours=2)  # of closing its bill, since guests may pay first


class Floor:
    def __init__(self, db: Db, config: ConfigSnapshot[MenuConfig]) -> None:
        self._db, self._config, self._clock = db, config, config.current.clock
        self.watch = FloorWatch(db)
        self.polls = TablePolls(db, config, self.watch)
        # Each is called inside the transaction, which may be undone and run again.
        self.listeners: list[Callable[[Tx, Event], None]] = []
        # Each table and its dishes, while their warning cannot be written.
        self.unsaved_warnings: list[tuple[str, list[TicketLine]]] = []
        self._reviewed = "", 0  # against this menu, up to this ticket

    def take(self, device: Device, upload: TicketUpload) -> Result:
        return self._write(lambda tx: self._taking(tx).from_tablet(device.id, upload))

    def act(self, who: str, change: Callable[[Staff], T]) -> T:
        return self._write(lambda tx: change(Staff(self._taking(tx), who, self.polls.session_on)))

    def view(self) -> FloorView:
        self.check_allergens(SAVE_WAIT_S)
        return self.watch.view()

    def tickets(self) -> list[Ticket]:
        """Those that wait, oldest first, and then the last few that were done."""
        waiting = self.view().waiting
        with self._db.read() as tx:
            done, listed = tickets.done_lately(tx, _UNDOABLE), {t.serial for t in waiting}
        return waiting + [ticket for ticket in done if ticket.serial not in listed]

    def at_risk(self, device: Device, session: str | None) -> list[TicketLine]:
        with self._db.read() as tx:
            billed = bills.party_of(tx, Seat(device.id, session)) if session else None
            parties = tickets.by_party(tx, device.id, self._seated_since, session)

        def is_asking(party: PartyTickets) -> bool:
            if party.party:
                return billed is not None and billed.id == party.party
            return party.session in (session, None)

        own = (party for party in parties if is_asking(party) and not party.has_left)
        return [line for party in own for line in party.at_risk(self._config.current.menu)]

    def check_allergens(self, wait_s: float = REQUEST_WAIT_S) -> None:
        """Warns of each ordered dish that a new menu, or a later ticket, shows to be unsafe."""
        digest, (reviewed, serial) = self._config.current.menu.digest, self._reviewed
        with self._db.read() as tx:
            if (latest := (digest, tickets.last_serial(tx))) == (reviewed, serial):
                return
            after = serial if digest == reviewed else 0
            devices = tickets.devices_with_allergies(tx, self._seated_since, after)
            due = [(id, *found) for id in devices for found in self._reviews(tx, [id])]
        try:
            for start in range(0, len(due), _PARTIES_A_WRITE):
                part = {device for device, _, _ in due[start : start + _PARTIES_A_WRITE]}
                self._write(partial(self._warn, devices=part), wait_s)
        except TryAgain:
            self.unsaved_warnings = [
                (p.tickets[0].table, r.to_warn) for _, p, r in due if r.to_warn
            ]
        else:
            self._reviewed, self.unsaved_warnings = latest, []

    def clear_old_rounds(self) -> None:
        """Where cooks work from paper, nobody may tick a round off, and the lists would fill up."""
        closed_before = self._clock.passed(self._clock.now()) - _SERVED_WITHIN

        def clear(staff: Staff) -> None:
            for serial in tickets.rounds_left_over(staff.tx, closed_before):
                staff.tick(serial, True)

        with self._db.read() as tx:
            is_due = bool(tickets.rounds_left_over(tx, closed_before))
        if is_due:
            self.act("Maitre", clear)

    def _warn(self, tx: Tx, devices: set[int]) -> None:
        """It looks again, since another thread may have given these warnings meanwhile."""
        for party, review in self._reviews(tx, sorted(devices)):
            for serial, lines in review.marked.items():
                tickets.set_lines(tx, serial, lines)
            if review.to_warn:
                self._taking(tx).warning(party, review.to_warn)

    def _reviews(self, tx: Tx, devices: Iterable[int]) -> Iterator[tuple[PartyTickets, RiskReview]]:
        menu, since = self._config.current.menu, self._seated_since
        for party in (party for id in devices for party in tickets.by_party(tx, id, since)):
            if party.avoided and (review := party.review(menu)).marked:
                yield party, review

    @property
    def _seated_since(self) -> datetime:
        return self._clock.passed(self._clock.now()) - _LONGEST_STAY

    def _taking(self, tx: Tx) -> Taking:
        def announce(event: Event) -> None:
            for listener in self.listeners:
                listener(tx, event)

        return Taking(tx, self._config.current, self._clock.now(), announce)

    def _write(self, work: Callable[[Tx], T], wait_s: float = REQUEST_WAIT_S) -> T:
        result = self._db.submit(work, wait_s, urgent=True).result()
        self.watch.refresh()
        return result
