"""Parties change tables, tables are pushed together, and tablets are swapped."""

from edge.bills.model.bills import Bill, Party
from edge.bills.model.tickets import EventKind
from edge.bills.sql import bills
from edge.bills.staff import Staff
from edge.core.errors import BadInput, Outdated
from edge.db import changes, values


def move(staff: Staff, id: int, table: str) -> Bill:
    """The old table's tablet is reset, and the new one's offers to carry on with the bill."""
    if (bill := staff.opened(id)).table == table:
        return bill
    if any(not other.has_left for other in bills.open_at(staff.tx, table)):
        raise BadInput(
            "table_taken",
            "{table} has an open bill. Merge the two, or close that one first",
            field="table",
            table=table,
        )
    for party in bill.parties:
        bills.hand_over(staff.tx, party, None)
    if not bill.has_left:
        bills.hand_over(staff.tx, _host(bill), bills.tablets(staff.tx).get(table))
    moved = staff.note(bill, f"Moved it from {bill.table} to {table}.", table_name=table)
    _redirect_rounds(staff, bill, moved)
    return moved


def merge(staff: Staff, id: int, into: int, keeps_tablet: bool) -> Bill:
    """Each party keeps its prices and its own session, since each was shown its own menu.

    With `keeps_tablet`, both tables go on ordering. Otherwise the first table is free again.
    """
    if id == into or bills.by_id(staff.tx, id).merged_into == into:
        return staff.current(into)
    source, target = staff.opened(id), staff.opened(into)
    for party in () if keeps_tablet else source.parties:
        bills.hand_over(staff.tx, party, None)
    bills.move_parties(staff.tx, source, target)
    bills.update(staff.tx, source, None, merged_into=into, closed_at=values.time_text(staff.now))
    log = sorted((*source.log, *target.log), key=lambda entry: entry.at)
    opened_at = values.time_text(min(source.opened_at, target.opened_at))
    bills.update(staff.tx, target, None, log=values.json_text(log), opened_at=opened_at)
    merged = staff.note(staff.opened(into), f"Merged the bill of {source.table} into it.")
    _redirect_rounds(staff, source, merged)
    return merged


def stand_in(staff: Staff, tablet: str, table: str | None) -> None:
    """A spare takes over a table, with its bill and allergies. With none, it hands that back."""
    tx = staff.tx
    device, before = bills.tablet_named(tx, tablet), bills.tablets(tx)
    if (former := bills.table_of(tx, device)) == (table or tablet):
        return
    if table and (party := bills.last_seated_at(tx, device)):
        raise Outdated(
            "tablet_in_use",
            "{tablet} has guests at {table}. Close or move their bill first.",
            tablet=tablet,
            table=bills.by_id(tx, party.bill).table,
        )
    bills.set_stand_in(tx, device, table)
    what = f"{tablet} took over {table}." if table else f"{tablet} left {former}."
    changes.log(tx, staff.now, staff.who, what)
    name = table or former
    if party := bills.last_seated_at(tx, before[name]) if name in before else None:
        bills.hand_over(tx, party, bills.tablets(tx).get(name))
        staff.note(bills.by_id(tx, party.bill), what)
    elif table and (seated := [bill for bill in bills.open_at(tx, table) if not bill.has_left]):
        bills.hand_over(tx, _host(seated[-1]), device)
        staff.note(seated[-1], what)


def _host(bill: Bill) -> Party:
    return next(party for party in bill.parties if not party.has_left)


def _redirect_rounds(staff: Staff, before: Bill, after: Bill) -> None:
    waiting = {ticket.serial for ticket in before.rounds if not ticket.done}
    for ticket in (ticket for ticket in after.rounds if ticket.serial in waiting):
        if before.table != after.table:
            staff.announce(EventKind.MOVE, ticket, ticket.lines, before.table)
