"""A bill belongs to a table. It holds one party, or several once tables are merged."""

from dataclasses import dataclass
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct, field

from edge.bills.model.tickets import Ticket, TicketKind, TicketLine, TicketOrigin
from edge.core.decoding import Strict, doc
from edge.core.errors import NotFound
from edge.menu.model.allergens import Allergens

MOST_PAYERS = 50
ServiceRate = Annotated[int, doc("In hundredths of a percent: 1250 is 12.5%.", ge=0, le=5_000)]


class Seat(NamedTuple):
    """A tablet, and its id for a party."""

    device: int
    session: str


@dataclass(frozen=True)
class Party:
    id: int
    bill: int
    key: Seat  # of its sequence and its session
    menu: str  # the digest of the one whose prices it pays
    seat: Seat | None  # where it is now. It differs from `key` after a move or a change of tablet.
    has_left: bool  # that tablet has uploaded its session, or has served other guests since


class Split(Strict, frozen=True):
    """Who pays for what. A line that names nobody is shared evenly by all."""

    payers: Annotated[int, doc("How many pay.", ge=1, le=MOST_PAYERS)] = 1
    lines: Annotated[
        dict[str, Annotated[tuple[Annotated[int, Meta(ge=1)], ...], Meta(max_length=MOST_PAYERS)]],
        doc("By line id: the payers who share it, numbered from 1."),
    ] = field(default_factory=dict)


class Entry(Struct, frozen=True):
    """One thing that the staff did to a bill."""

    at: Annotated[datetime, doc("When.")]
    who: Annotated[str, doc("The login's or device's name.")]
    what: Annotated[str, doc("What was done, as a sentence.")]


class Merged(Struct, frozen=True):
    """A bill that has become part of another."""

    id: Annotated[int, doc("Its id, to undo the merge.")]
    table: Annotated[str, doc("The table that it had.")]


class BillLine(NamedTuple):
    ticket: Ticket
    number: int  # on the ticket, from 1

    @property
    def id(self) -> str:
        return f"{self.ticket.serial}-{self.number}"

    @property
    def line(self) -> TicketLine:
        return self.ticket.lines[self.number - 1]


@dataclass(frozen=True)
class Bill:
    id: int
    table: str
    opened_at: datetime
    closed_at: datetime | None
    merged_into: int | None
    service_rate: int
    coin: int  # the smallest amount that can be paid, in minor units
    split: Split
    log: tuple[Entry, ...]
    parties: tuple[Party, ...]  # the one that it was opened for comes first
    tickets: tuple[Ticket, ...]  # of every kind, oldest first
    merged: tuple[Merged, ...] = ()

    @property
    def is_open(self) -> bool:
        return self.closed_at is None

    @cached_property
    def rounds(self) -> list[Ticket]:
        return [ticket for ticket in self.tickets if ticket.is_round]

    @cached_property
    def lines(self) -> list[BillLine]:
        """Void ones too."""
        return [BillLine(t, n + 1) for t in self.rounds for n in range(len(t.lines))]

    @cached_property
    def subtotal(self) -> int:
        """The tab's value, which is what sales and learners count."""
        return sum(billed.line.charged for billed in self.lines)

    @property
    def service_charge(self) -> int:
        coins = Decimal(self.subtotal * self.service_rate) / (10_000 * self.coin)
        return int(coins.to_integral_value(ROUND_HALF_UP)) * self.coin

    @property
    def total(self) -> int:
        return self.subtotal + self.service_charge

    @cached_property
    def avoided(self) -> Allergens:
        """By anyone at the table, at any time."""
        own = (ticket for ticket in self.tickets if ticket.origin is not TicketOrigin.CLOSED)
        return frozenset().union(*(ticket.excluded for ticket in own))

    @property
    def has_left(self) -> bool:
        """Its tablets have all been reset for the next guests."""
        return all(party.has_left for party in self.parties)

    def line(self, id: str) -> BillLine:
        if found := next((billed for billed in self.lines if billed.id == id), None):
            return found
        raise NotFound("unknown_line", "this bill has no such line", field="line")

    def lines_of(self, party: Party) -> list[TicketLine]:
        return [billed.line for billed in self.lines if billed.ticket.party == party.id]

    def told_elsewhere(self, party: Party, session: str | None) -> Allergens:
        """What a waiter or another tablet was told, so that this tablet's filter may lack it."""
        others = (t for t in self.tickets if (t.party, t.session) != (party.id, session))
        return frozenset().union(*(ticket.excluded for ticket in others))

    def waiting(self, kind: TicketKind) -> Ticket | None:
        """The oldest of that kind that is not done."""
        return next((t for t in self.tickets if t.kind is kind and not t.done), None)
