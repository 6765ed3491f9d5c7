"""Parties change tables, tables are pushed together, and tablets are swapped."""

import secrets

from edge.bills.model.bills import Bill, Party, Split
from edge.bills.model.tickets import EventKind, TicketOrigin
from edge.bills.sql import bills
from edge.bills.staff import Staff
from edge.core.errors import BadInput, Outdated
from edge.db import Tx, changes, values


def move(staff: Staff, id: int, table: str) -> Bill:
    """The old table's tablet is reset, and the new one's offers to carry on with the bill."""
    if (bill := staff.opened(id)).table == table:
        return bill
    if _has_other_guests(staff.tx, table, bill):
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
    brought = (entry for entry in source.log if entry not in target.log)
    log = sorted((*brought, *target.log), key=lambda entry: entry.at)
    opened_at = values.time_text(min(source.opened_at, target.opened_at))
    bills.update(staff.tx, target, None, log=values.json_text(log), opened_at=opened_at)
    merged = staff.note(staff.opened(into), f"Merged the bill of {source.table} into it.")
    _redirect_rounds(staff, source, merged)
    return merged


def unmerge(staff: Staff, id: int) -> Bill:
    """Its parties take their tablets' rounds along, also those ordered since.

    A spoken order stays on the bill that it was added to.
    """
    tx = staff.tx
    if not (source := bills.by_id(tx, id)).merged_into:
        return source
    whole = staff.opened(source.merged_into)
    bills.return_parties(tx, source)
    bills.update(tx, source, None, merged_into=None, closed_at=None)
    _keep_the_rest(staff, bills.by_id(tx, whole.id), source.table)
    _seat_again(tx, bills.by_id(tx, id), whole.table)
    parted = staff.note(source, f"Took it off the bill of {whole.table}.")
    _redirect_rounds(staff, whole, parted)
    # Nobody knows which party a waiter heard these from, so both bills keep them.
    spoken = (ticket for ticket in whole.tickets if ticket.origin is TicketOrigin.STAFF)
    since = (t for t in spoken if source.closed_at and t.asked_at >= source.closed_at)
    if told := frozenset().union(*(ticket.excluded for ticket in since)) - parted.avoided:
        return staff.add_spoken(secrets.token_hex(16), id, (), told)
    return parted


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
    elif table and (seated := bills.seated_at(tx, table)):
        bills.hand_over(tx, _host(seated[-1]), device)
        staff.note(seated[-1], what)


def _keep_the_rest(staff: Staff, rest: Bill, parted_table: str) -> None:
    opened_at = min((ticket.asked_at for ticket in rest.rounds), default=rest.opened_at)
    own = {billed.id for billed in rest.lines}
    split = Split(rest.split.payers, {id: who for id, who in rest.split.lines.items() if id in own})
    columns = {"opened_at": values.time_text(opened_at), "split": values.json_text(split)}
    staff.note(rest, f"Took the bill of {parted_table} off it.", **columns)


def _seat_again(tx: Tx, bill: Bill, other_table: str) -> None:
    """It gets its table's tablet back, unless other guests sit there by now."""
    tablets, present = bills.tablets(tx), [party for party in bill.parties if not party.has_left]
    others = tablets.get(other_table) if other_table != bill.table else None
    if not present or any(party.seat and party.seat.device != others for party in present):
        return
    for party in present:
        bills.hand_over(tx, party, None)
    if not _has_other_guests(tx, bill.table, bill):
        bills.hand_over(tx, present[0], tablets.get(bill.table))
        return
    for party in present:
        bills.finish(tx, party)


def _has_other_guests(tx: Tx, table: str, bill: Bill) -> bool:
    """Also if they order on another table's bill."""
    device = bills.tablets(tx).get(table)
    if device and (party := bills.last_seated_at(tx, device)) and party.bill != bill.id:
        return True
    return any(other.id != bill.id for other in bills.seated_at(tx, table))


def _host(bill: Bill) -> Party:
    return next(party for party in bill.parties if not party.has_left)


def _redirect_rounds(staff: Staff, before: Bill, after: Bill) -> None:
    waiting = {ticket.serial for ticket in before.rounds if not ticket.done}
    for ticket in (ticket for ticket in after.rounds if ticket.serial in waiting):
        if before.table != after.table:
            staff.announce(EventKind.MOVE, ticket, ticket.lines, before.table)
