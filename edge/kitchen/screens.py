"""What waits at each station, and what a cook's tap does."""

import threading
from datetime import timedelta
from enum import StrEnum
from typing import Annotated, NamedTuple

from msgspec import Struct

from edge.bills.model.tickets import Progress, Ticket, TicketKind
from edge.bills.service import Floor
from edge.bills.sql import tickets
from edge.bills.staff import Staff
from edge.bills.watch import FloorView
from edge.core.clock import Clock
from edge.core.decoding import doc
from edge.core.errors import NotFound
from edge.db import Db, Tx
from edge.kitchen.model import cards
from edge.kitchen.model.cards import Card
from edge.kitchen.sql import warnings
from edge.menu.model.allergens import Allergens
from edge.menu.model.rules import Station

_UNDOABLE = 5
_LATEST_ROUNDS = 40  # among which the served ones are looked for
_UNREAD_STAYS = timedelta(hours=2)  # once the staff have seen to it, and nothing is cooking


class Tap(StrEnum):
    """What a cook says of a card."""

    SEEN = "seen"
    SERVED = "served"
    UNSEEN = "unseen"
    UNSERVED = "unserved"


# From which states a tap leads where. In any other it is late, and a colleague's tap stands.
_STEPS = {
    Tap.SEEN: ({Progress.SENT}, Progress.SEEN),
    Tap.SERVED: ({Progress.SENT, Progress.SEEN}, Progress.SERVED),
    Tap.UNSEEN: ({Progress.SEEN}, Progress.SENT),
    Tap.UNSERVED: ({Progress.SERVED}, Progress.SEEN),
}


class Screen(Struct, frozen=True):
    """The cards of one station, or of all."""

    waiting: Annotated[list[Card], doc("Allergy warnings first, then the oldest round.")]
    served: Annotated[list[Card], doc("The last five, newest first, to undo a tick.")]


class _Round(NamedTuple):
    ticket: Ticket
    avoided: Allergens
    cards: list[Card]


class Screens:
    def __init__(self, db: Db, floor: Floor, clock: Clock) -> None:
        self._db, self._floor, self._clock = db, floor, clock
        self._readings, self._lock = 0, threading.Lock()
        self._built: tuple[str, Screen] | None = None
        self._rounds: dict[int, _Round] = {}  # as last built, since most do not change

    @property
    def version(self) -> str:
        """Changes whenever a card may have. It never blocks."""
        period = self._clock.now().timestamp() // 600  # for old warnings, which go by themselves
        return f"{self._floor.watch.version}-{self._readings}-{period:.0f}"

    def screen(self, station: Station | None) -> Screen:
        with self._lock:
            version = self.version
            if not self._built or self._built[0] != version:
                self._built = version, self._build()
            whole = self._built[1]
        waiting, served = (
            [card for card in part if station in (card.station, None)]
            for part in (whole.waiting, whole.served)
        )
        return Screen(waiting, served[:_UNDOABLE])

    def tap(self, who: str, serial: int, station: Station, tap: Tap) -> None:
        def step(staff: Staff) -> None:
            ticket, (origins, target) = tickets.by_serial(staff.tx, serial), _STEPS[tap]
            if ticket.kind is not TicketKind.ALLERGY:
                if ticket.progress_at(station) in origins:
                    staff.advance(serial, station, target)
            elif not warnings.set_read(
                staff.tx, serial, station, staff.now if target is Progress.SERVED else None
            ):
                raise NotFound("unknown_warning", "that station was not warned", field="station")

        self._floor.act(who, step)
        with self._lock:
            self._readings += 1

    def _build(self) -> Screen:
        floor = self._floor.view()
        with self._db.read() as tx:
            told, unread, read = self._warnings(tx)
            latest = tickets.latest(tx, _LATEST_ROUNDS, TicketKind.ORDER)
        self._rounds = {
            ticket.serial: self._round(ticket, _avoided(ticket, floor, told))
            for ticket in (*latest, *floor.waiting)
            if ticket.is_round
        }

        def cards_of(found: list[Ticket], is_served: bool) -> list[Card]:
            own = (card for t in found if t.is_round for card in self._rounds[t.serial].cards)
            return [card for card in own if (card.state is Progress.SERVED) == is_served]

        oldest_first = sorted(floor.waiting, key=lambda ticket: ticket.asked_at)
        return Screen(unread + cards_of(oldest_first, False), read + cards_of(latest, True))

    def _round(self, ticket: Ticket, avoided: Allergens) -> _Round:
        kept = self._rounds.get(ticket.serial)
        if kept and (kept.ticket, kept.avoided) == (ticket, avoided):
            return kept
        states = ((station, ticket.progress_at(station)) for station in Station)
        own = [cards.card_of(ticket, at, state, avoided) for at, state in states if state]
        return _Round(ticket, avoided, own)

    def _warnings(self, tx: Tx) -> tuple[list[Ticket], list[Card], list[Card]]:
        """The allergy tickets, the cards that are unread, and those that were read just now."""
        now = self._clock.now()
        found = warnings.since(tx, now - _UNREAD_STAYS)
        told = {serial: tickets.by_serial(tx, serial) for serial in {w.ticket for w in found}}
        unread = [cards.card_of(told[w.ticket], w.station) for w in found if not w.read_at]
        read = [
            cards.card_of(told[w.ticket], w.station, Progress.SERVED)
            for w in reversed(found)
            if w.read_at and now - w.read_at < timedelta(minutes=2)
        ]
        return list(told.values()), unread, read[:2]


def _avoided(ticket: Ticket, floor: FloorView, told: list[Ticket]) -> Allergens:
    if bill := floor.bills.get(ticket.bill or 0):
        return bill.avoided
    return frozenset(a for other in told if cards.concerns(other, ticket) for a in other.excluded)
