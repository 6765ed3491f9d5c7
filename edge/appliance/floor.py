"""Between the tables and the staff."""

from datetime import timedelta

from edge.appliance.setup import REQUEST_WAIT_S, LiveSetup
from edge.restaurant.devices import Device
from edge.restaurant.tickets import Ticket, TicketUpload
from edge.store import tickets
from edge.store.database import Store

_UNDOABLE = 5


class Floor:
    def __init__(self, store: Store, setup: LiveSetup) -> None:
        self._store, self._setup = store, setup

    def take(self, device: Device, upload: TicketUpload) -> bool:
        """False if it was taken before."""
        setup = self._setup.current
        asked_at = setup.clock.now() - timedelta(seconds=upload.waited_s)
        with self._store.write(REQUEST_WAIT_S) as db:
            return tickets.add(db, device.id, upload, setup.menu, asked_at)

    def set_done(self, serial: int, done: bool) -> None:
        with self._store.write(REQUEST_WAIT_S) as db:
            tickets.set_done(db, serial, self._setup.current.clock.now() if done else None)

    def tickets(self) -> list[Ticket]:
        """Those that wait, oldest first, and then the last few that were done."""
        with self._store.read() as db:
            return tickets.waiting(db) + tickets.done_lately(db, _UNDOABLE)
