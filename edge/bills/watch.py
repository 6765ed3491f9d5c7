"""The floor as screens read it. It reads again only what has changed."""

import secrets
import threading
from dataclasses import dataclass
from functools import cached_property

from msgspec import structs

from edge.bills.model.bills import Bill
from edge.bills.model.tickets import Ticket, TicketKind
from edge.bills.sql import bills, tickets, versions
from edge.db import Db, Tx, restaurant


@dataclass(frozen=True)
class FloorView:
    bills: dict[int, Bill]  # the open ones, by id, oldest first
    tablets: dict[str, int]  # each table that has one, with its device
    by_device: dict[int, list[Ticket]]

    @cached_property
    def waiting(self) -> list[Ticket]:
        """Oldest first. A request for the bill has that bill's lines, as they are now."""
        found = (ticket for own in self.by_device.values() for ticket in own)
        return sorted(map(self._with_its_bill, found), key=lambda ticket: ticket.serial)

    def _with_its_bill(self, ticket: Ticket) -> Ticket:
        if ticket.kind is not TicketKind.BILL or not (bill := self.bills.get(ticket.bill or 0)):
            return ticket
        lines = (billed.line for billed in bill.lines if not billed.line.is_void)
        return structs.replace(
            ticket, lines=tuple(structs.replace(n, amount=n.charged) for n in lines)
        )


class FloorWatch:
    def __init__(self, db: Db) -> None:
        self._db, self._start = db, secrets.token_hex(4)
        self._refreshing, self._viewing = threading.Lock(), threading.Lock()
        with db.read() as tx:
            self._refreshed = self._viewed = versions.latest(tx)
            self._spares = bills.spares(tx)
        self._changes = 0
        self._changed_at: dict[int, int] = {}  # by device
        self._view: FloorView | None = None
        self._setup = 0

    @property
    def version(self) -> str:
        """Changes with any ticket or bill. It never blocks, and nor does `version_for`."""
        return f"{self._start}-{self._changes}"

    def version_for(self, device: int) -> str:
        return f"{self._start}-{self._changed_at.get(device, 0)}"

    def refresh(self) -> None:
        """After a commit, and before its caller is answered."""
        with self._refreshing, self._db.read() as tx:
            if (latest := versions.latest(tx)) != self._refreshed:
                _, devices = versions.changed_since(tx, self._refreshed)
                self._refreshed, self._changes = latest, self._changes + 1
                self._changed_at.update(dict.fromkeys(devices, self._changes))
            if (spares := bills.spares(tx)) != self._spares:  # a table's name has moved
                self._spares, self._start = spares, secrets.token_hex(4)

    def view(self) -> FloorView:
        with self._viewing, self._db.read() as tx:
            latest, setup = versions.latest(tx), restaurant.setup_version(tx)
            if self._view is None or setup != self._setup:
                by_id = {bill.id: bill for bill in bills.still_open(tx)}
                self._view = FloorView(by_id, bills.tablets(tx), tickets.waiting(tx))
            elif latest != self._viewed:
                self._view = self._caught_up(tx, self._view)
            self._viewed, self._setup = latest, setup
            return self._view

    def _caught_up(self, tx: Tx, view: FloorView) -> FloorView:
        changed, devices = versions.changed_since(tx, self._viewed)
        # What was closed or done since the last look may be deleted by now, with its version.
        still_open, still_waiting = bills.open_ids(tx), tickets.waiting_serials(tx)
        devices |= {
            id for id, own in view.by_device.items() if {t.serial for t in own} - still_waiting
        }
        by_id = {id: bill for id, bill in view.bills.items() if id in still_open}
        by_id |= {bill.id: bill for bill in bills.still_open(tx, changed)}
        waiting = view.by_device | tickets.waiting(tx, devices)
        return FloorView(dict(sorted(by_id.items())), view.tablets, waiting)
