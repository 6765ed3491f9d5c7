"""What one tablet needs to know of its table."""

from dataclasses import dataclass
from enum import StrEnum

from edge.bills import joining, settling
from edge.bills.model.bills import Bill, Seat
from edge.bills.model.pricing import former_prices
from edge.bills.model.tickets import TicketKind
from edge.bills.sql import bills, tickets
from edge.db import Tx
from edge.impressions.sql import sequences
from edge.menu.model.allergens import Allergens
from edge.menu.model.menu import Menu
from edge.menu.sql import menus


class PartyState(StrEnum):
    """`new`: it has no bill yet. `closed` and `moved`: reset the tablet for the next guests."""

    NEW = "new"
    OPEN = "open"
    CLOSED = "closed"
    MOVED = "moved"


@dataclass(frozen=True)
class TableState:
    table: str
    state: PartyState
    bill: Bill | None
    prices: dict[str, int]
    is_calling: bool
    other: tuple[str, Bill] | None  # a session id to carry on with, and its bill
    told: Allergens = frozenset()  # to a waiter, or to another of the bill's tablets


def of_tablet(tx: Tx, device: int, session: str | None, menu: Menu) -> TableState:
    seat, last = Seat(device, session or ""), bills.last_seated_at(tx, device)
    other = None
    if last and last.seat and last.seat != seat:
        other = last.seat.session, bills.by_id(tx, last.bill)
    table = bills.table_of(tx, device)
    if (party := bills.party_of(tx, seat)) is None:
        sequence = sequences.find(tx, *seat)
        state = PartyState.CLOSED if settling.was_billed(tx, seat) else PartyState.NEW
        prices = former_prices(sequence.menu, menu) if sequence else {}
        is_calling = bool(tickets.waiting_requests(tx, device, TicketKind.CALL, session))
        told = joining.told_elsewhere(tx, device, session, None, None) if session else frozenset()
        return TableState(table, state, None, prices, is_calling, other, told)
    if party.seat != seat:
        return TableState(table, PartyState.MOVED, None, {}, False, other)
    bill = bills.by_id(tx, party.bill)
    state = PartyState.OPEN if bill.is_open else PartyState.CLOSED
    prices = former_prices(menus.by_digest(tx, party.menu), menu)
    told = joining.told_elsewhere(tx, device, session, party, bill)
    return TableState(table, state, bill, prices, bool(bill.waiting(TicketKind.CALL)), other, told)
