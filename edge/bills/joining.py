"""What belongs to a party, although it did not come with that party's session id."""

from collections.abc import Collection

from edge.bills.model.bills import Bill, Party
from edge.bills.model.tickets import Progress, Ticket
from edge.bills.sql import tickets
from edge.db import Tx
from edge.impressions.sql import sequences
from edge.menu.model.allergens import Allergens


def told_elsewhere(
    tx: Tx, device: int, session: str | None, party: Party | None, bill: Bill | None
) -> Allergens:
    """What a waiter or another tablet was told, so that this tablet's filter may lack it.

    A waiter's word is on a bill of its own if the tablet was offline, or keeps its own tab.
    A party that opened the menu later, with a connection, has been asked if that bill is its own.
    """
    spoken = tickets.spoken_allergies(tx, device, since_upload=session is None)
    if spoken and session and (sequence := sequences.find(tx, device, session)):
        spoken = [ticket for ticket in spoken if ticket.asked_at >= sequence.served_at]
    on_its_bill = bill.told_elsewhere(party, session) if bill and party else frozenset()
    return on_its_bill.union(*(ticket.excluded for ticket in spoken))


def adopt(tx: Tx, party: Party, session: str, earlier: Collection[Ticket]) -> None:
    """Version 0.1.0 kept no progress on a line, so a round that is done counts as served."""
    for ticket in earlier:
        tickets.update(tx, ticket.serial, party=party.id, session=session)
        if ticket.done:
            served = [line.advanced(None, Progress.SERVED) for line in ticket.lines]
            tickets.set_lines(tx, ticket.serial, served)
