"""Taking a line off a bill, as a void or a comp, and putting it back."""

from msgspec import structs

from edge.bills.model.bills import Bill, BillLine
from edge.bills.model.tickets import EventKind, Progress, TicketLine, Waiver, WaiverKind
from edge.bills.sql import tickets
from edge.bills.staff import Staff
from edge.core.errors import BadInput
from edge.db import changes


def waive(staff: Staff, id: int, line_id: str, kind: WaiverKind, reason: str, keep: int) -> Bill:
    """`keep` portions stay as they are, and the others become a line of their own."""
    billed = (bill := staff.current(id)).line(line_id)
    line = billed.line
    waiver = Waiver(kind, " ".join(reason.split()), staff.who, line.was_served)
    if (line.waiver and line.waiver.kind is kind) or keep >= line.quantity:
        return bill
    if not waiver.reason:
        raise BadInput("waiver_without_reason", "give a reason", field="reason")
    waived = structs.replace(line.of(line.quantity - keep), waiver=waiver)
    _replace(staff, bill, billed, *([line.of(keep), waived] if keep else [waived]))
    verb = "Voided" if kind is WaiverKind.VOID else "Gave free"
    return _note(staff, bill, f"{verb} {waived.in_words}: {waiver.reason}", waived)


def charge_again(staff: Staff, id: int, line_id: str) -> Bill:
    billed = (bill := staff.current(id)).line(line_id)
    if not billed.line.waiver:
        return bill
    _replace(staff, bill, billed, line := structs.replace(billed.line, waiver=None))
    return _note(staff, bill, f"Put {line.in_words} back on the bill.", line)


def _replace(
    staff: Staff, bill: Bill, billed: BillLine, line: TicketLine, *added: TicketLine
) -> None:
    """A cancelled line that comes back is made, even if its void has been ticked off."""
    staff.opened(bill.id)
    lines, before, serial = [*billed.ticket.lines, *added], billed.line, billed.ticket.serial
    lines[billed.number - 1] = line
    place = -1 if added else billed.number - 1
    if comes_back := before.is_cancelled and not lines[place].is_void:
        lines[place] = lines[place].advanced(None, Progress.SENT)
        tickets.set_done(staff.tx, serial, None, staff.who)
    tickets.set_lines(staff.tx, serial, lines)
    is_stopped = lines[place].is_void and before.progress is not Progress.SERVED
    if comes_back or is_stopped:
        kind = EventKind.UNVOID if comes_back else EventKind.VOID
        staff.announce(kind, tickets.by_serial(staff.tx, serial), (lines[place],))


def _note(staff: Staff, bill: Bill, what: str, line: TicketLine) -> Bill:
    """Also in the change log, where the owner sees who took what off."""
    changes.log(staff.tx, staff.now, staff.who, f"{bill.table}, {staff.money(line.amount)}: {what}")
    return staff.note(bill, what)
