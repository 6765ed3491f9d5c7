"""Between the tables and the staff."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import TypeVar

from edge.access.model import Device
from edge.bills import sql
from edge.bills.model import Party, RiskReview, Ticket, TicketLine, TicketUpload
from edge.core.errors import TryAgain
from edge.db import Db, Tx
from edge.menu.snapshot import MenuConfig
from edge.runtime.snapshots import REQUEST_WAIT_S, SAVE_WAIT_S, ConfigSnapshot
from edge.sales.model.uploads import Status

T = TypeVar("T")

_UNDOABLE = 5
_PARTIES_A_WRITE = 25  # so that no ticket waits long behind the warnings of a large restaurant
_LONGEST_STAY = timedelta(hours=8)  # of a party whose session never arrives


class Floor:
    def __init__(self, db: Db, config: ConfigSnapshot[MenuConfig]) -> None:
        self._db, self._config, self._clock = db, config, config.current.clock
        self._reviewed = "", 0  # against this menu, up to this ticket
        # Each table and its dishes, while their warning cannot be written.
        self.unsaved_warnings: list[tuple[str, list[TicketLine]]] = []

    def take(self, device: Device, upload: TicketUpload) -> Status:
        menu = self._config.current.menu
        asked_at = self._clock.now() - timedelta(seconds=upload.waited_s)
        return self._write(lambda tx: sql.add(tx, device.id, upload, menu, asked_at))

    def set_done(self, serial: int, done: bool) -> None:
        at = self._clock.now() if done else None
        self._write(lambda tx: sql.set_done(tx, serial, at))

    def set_done_up_to(self, serial: int) -> int:
        at = self._clock.now()
        return self._write(lambda tx: sql.set_done_up_to(tx, serial, at))

    def tickets(self) -> list[Ticket]:
        """Those that wait, oldest first, and then the last few that were done."""
        self.check_allergens(SAVE_WAIT_S)
        with self._db.read() as tx:
            return sql.waiting(tx) + sql.done_lately(tx, _UNDOABLE)

    def at_risk(self, device: Device, session: str | None) -> list[TicketLine]:
        with self._db.read() as tx:
            parties = sql.parties(tx, device.id, self._seated_since, session)
        own = (p for p in parties if p.session in (session, None) and not p.has_left)
        return [line for party in own for line in party.at_risk(self._config.current.menu)]

    def check_allergens(self, wait_s: float = REQUEST_WAIT_S) -> None:
        """Warns of each ordered dish that a new menu, or a later ticket, shows to be unsafe."""
        digest, (reviewed, serial) = self._config.current.menu.digest, self._reviewed
        with self._db.read() as tx:
            if (latest := (digest, sql.last_serial(tx))) == (reviewed, serial):
                return
            after = serial if digest == reviewed else 0
            devices = sql.devices_with_allergies(tx, self._seated_since, after)
            due = list(self._reviews(tx, devices))
        try:
            for start in range(0, len(due), _PARTIES_A_WRITE):
                part = {party.device for party, _ in due[start : start + _PARTIES_A_WRITE]}
                self._write(partial(self._warn, devices=part), wait_s)
        except TryAgain:
            self.unsaved_warnings = [(p.tickets[0].table, r.to_warn) for p, r in due if r.to_warn]
        else:
            self._reviewed, self.unsaved_warnings = latest, []

    def _warn(self, tx: Tx, devices: set[int]) -> None:
        """It looks again, since another thread may have given these warnings meanwhile."""
        for party, review in self._reviews(tx, sorted(devices)):
            for serial, lines in review.marked.items():
                sql.set_lines(tx, serial, lines)
            if review.to_warn:
                sql.add_warning(tx, party, review.to_warn, self._clock.now())

    def _reviews(self, tx: Tx, devices: Iterable[int]) -> Iterator[tuple[Party, RiskReview]]:
        menu, since = self._config.current.menu, self._seated_since
        for party in (party for id in devices for party in sql.parties(tx, id, since)):
            if party.avoided and (review := party.review(menu)).marked:
                yield party, review

    @property
    def _seated_since(self) -> datetime:
        return self._clock.passed(self._clock.now()) - _LONGEST_STAY

    def _write(self, work: Callable[[Tx], T], wait_s: float = REQUEST_WAIT_S) -> T:
        return self._db.submit(work, wait_s, urgent=True).result()
