"""The tables' bills, and what the staff do to them."""

from datetime import datetime
from typing import Annotated

from msgspec import Struct

from edge.access.model import Role, device_name
from edge.bills import seating, waiving
from edge.bills.model import splitting
from edge.bills.model.bills import Bill, BillLine, Entry, Merged, ServiceRate, Split
from edge.bills.model.tickets import AskedLines, Progress, Waiver, WaiverKind
from edge.bills.sql import bills
from edge.bills.staff import Staff
from edge.core import limits
from edge.core.decoding import Id, Strict, doc
from edge.core.errors import BadInput
from edge.menu.model.allergens import Allergen, excluded_by
from edge.sales.model.uploads import Exclusions
from edge.web.http import offload
from edge.web.http.routes import RequestContext, Serial, route

BillId = Annotated[Serial, doc("The bill's `id`.")]
LineId = Annotated[Id, doc("The line's `id`.")]
TableName = Annotated[Id, doc("A tablet's name, or any other name for a table.")]


class BilledLine(Struct):
    """One line of a bill."""

    id: Annotated[str, doc("Its id on this bill.")]
    item: Annotated[str, doc("The item's id.")]
    name: Annotated[str, doc("Its name when it was ordered.")]
    quantity: Annotated[int, doc("How many.")]
    price: Annotated[int, doc("For one, with its options, in minor units.")]
    amount: Annotated[int, doc("What the line adds to the bill. 0 if it is void or comp.")]
    options: Annotated[list[str], doc("The ids of the choices that were picked.")]
    choices: Annotated[list[str], doc("The ids of the items picked for a meal's parts.")]
    names: Annotated[dict[str, str], doc("The name of each of those choices and items.")]
    note: Annotated[str | None, doc("For the kitchen.")]
    state: Annotated[
        str, doc("How far it has got.", extra_json_schema={"enum": [*Progress, *WaiverKind]})
    ]
    ticket: Annotated[str, doc("The id of its round, as its sender gave it.")]
    waiver: Annotated[Waiver | None, doc("Who took it off, and why. Never sent to a tablet.")]


class GuestsBill(Struct):
    """A bill, as its guests see it. Amounts are in minor units."""

    id: Annotated[int, doc("Its id.")]
    table: Annotated[str, doc("The name of its table.")]
    lines: Annotated[list[BilledLine], doc("In the order of ordering, void ones too.")]
    subtotal: Annotated[int, doc("The lines' amounts. This is the tab's value in sales.")]
    service_rate: ServiceRate
    service_charge: Annotated[int, doc("It is in no sales figure.")]
    total: Annotated[int, doc("What the table pays.")]


class ShownBill(GuestsBill):
    """A bill, as the staff see it. Amounts are in minor units."""

    opened_at: Annotated[datetime, doc("When its first round was ordered.")]
    closed_at: Annotated[datetime | None, doc("Null while it is open.")]
    excluded: Annotated[list[Allergen], doc("The allergens that anyone at the table avoids.")]
    split: Annotated[Split, doc("Who pays for what.")]
    shares: Annotated[list[int], doc("What each payer owes. They add up to `total`.")]
    log: Annotated[tuple[Entry, ...], doc("What the staff did to it, oldest first.")]
    merged: Annotated[tuple[Merged, ...], doc("The bills that were merged into it.")]


class Bills(Struct):
    """The open bills."""

    bills: Annotated[list[ShownBill], doc("Oldest first.")]


class SpokenOrder(Strict, frozen=True):
    """What a guest told a waiter. Give either `bill` or `table`."""

    id: Annotated[Id, doc("New for each order, and the same in a resend.")]
    lines: AskedLines = ()
    bill: BillId | None = None
    table: TableName | None = None
    exclude: Exclusions | None = None


class Waiving(Strict, frozen=True):
    """Takes a line off the bill."""

    reason: Annotated[str, doc("Why.", min_length=1, max_length=limits.NOTE_LENGTH)]
    keep: Annotated[int, doc("Portions that stay as they are.", ge=0, le=limits.QUANTITY)] = 0


class Closing(Strict, frozen=True):
    """Closes a bill."""

    total: Annotated[int | None, doc("If given, a bill with another total is refused.")] = None


class BillEdit(Strict, frozen=True):
    """A change to a bill. What is left out stays as it is."""

    table: TableName | None = None
    service_rate: ServiceRate | None = None
    split: Annotated[Split | None, doc("Who pays for what.")] = None


class Merging(Strict, frozen=True):
    """Makes a bill part of another."""

    into: BillId
    keeps_tablet: Annotated[bool, doc("Both tables go on ordering on it.")] = False


@route("GET", "/v1/bills", Role.STAFF, pool=offload.live)
def get_bills(context: RequestContext) -> Bills:
    """The open bills."""
    return Bills(list(map(shown, context.appliance.floor.view().bills.values())))


@route("GET", "/v1/bills/<id>", Role.STAFF, pool=offload.pages)
def get_bill(context: RequestContext, id: BillId) -> ShownBill:
    """One bill, open or lately closed."""
    return shown(context.appliance.read(bills.by_id, id))


@route("POST", "/v1/bills", Role.STAFF, pool=offload.service)
def post_spoken_order(context: RequestContext, body: SpokenOrder) -> ShownBill:
    """Add a spoken order or allergy, exactly once. A table with no bill gets one."""
    where = body.bill or (body.table and device_name(body.table, "table"))
    if not where or (body.bill and body.table):
        raise BadInput("bill_or_table", "give either `bill` or `table`", field="bill")
    avoided = excluded_by(body.exclude)
    return shown(context.act(lambda staff: staff.add_spoken(body.id, where, body.lines, avoided)))


@route("PATCH", "/v1/bills/<id>", Role.STAFF, pool=offload.service)
def patch_bill(context: RequestContext, id: BillId, body: BillEdit) -> ShownBill:
    """Move a bill to another table, set its service charge, or split it."""

    def change(staff: Staff) -> Bill:
        if body.table:
            seating.move(staff, id, device_name(body.table, "table"))
        if body.service_rate is not None:
            staff.set_service_rate(id, body.service_rate)
        return staff.set_split(id, body.split) if body.split else staff.current(id)

    return shown(context.act(change))


@route("POST", "/v1/bills/<id>/lines/<line>/void", Role.STAFF, pool=offload.service)
def void_line(context: RequestContext, id: BillId, line: LineId, body: Waiving) -> ShownBill:
    """Cancel a line. It is not made, charged or counted."""
    return _waive(context, id, line, WaiverKind.VOID, body)


@route("POST", "/v1/bills/<id>/lines/<line>/comp", Role.STAFF, pool=offload.service)
def comp_line(context: RequestContext, id: BillId, line: LineId, body: Waiving) -> ShownBill:
    """Give a line free. It counts as a dish that brought in nothing."""
    return _waive(context, id, line, WaiverKind.COMP, body)


@route("POST", "/v1/bills/<id>/lines/<line>/charge", Role.STAFF, pool=offload.service)
def charge_line(context: RequestContext, id: BillId, line: LineId) -> ShownBill:
    """Undo a void or a comp."""
    return shown(context.act(lambda staff: waiving.charge_again(staff, id, line)))


@route("POST", "/v1/bills/<id>/merge", Role.STAFF, pool=offload.service)
def merge_bill(context: RequestContext, id: BillId, body: Merging) -> ShownBill:
    """Make this bill part of another. The answer is that other one."""
    return shown(context.act(lambda s: seating.merge(s, id, body.into, body.keeps_tablet)))


@route("POST", "/v1/bills/<id>/unmerge", Role.STAFF, pool=offload.service)
def unmerge_bill(context: RequestContext, id: BillId) -> ShownBill:
    """Undo this bill's merge. It gets its parties back, with their rounds."""
    return shown(context.act(lambda staff: seating.unmerge(staff, id)))


@route("POST", "/v1/bills/<id>/close", Role.STAFF, pool=offload.service)
def close_bill(context: RequestContext, id: BillId, body: Closing) -> ShownBill:
    """Write the party's session with what was charged, and reset its tablet."""
    return shown(context.act(lambda staff: staff.close(id, body.total)))


@route("POST", "/v1/bills/<id>/reopen", Role.STAFF, pool=offload.service)
def reopen_bill(context: RequestContext, id: BillId) -> ShownBill:
    """Undo the closing. Its session stops counting until it is closed again."""
    return shown(context.act(lambda staff: staff.reopen(id)))


def for_guests(bill: Bill) -> GuestsBill:
    return GuestsBill(bill.id, bill.table, [_line(n, None) for n in bill.lines], *_amounts(bill))


def shown(bill: Bill) -> ShownBill:
    lines = [_line(billed, billed.line.waiver) for billed in bill.lines]
    return ShownBill(
        *(bill.id, bill.table, lines),
        *_amounts(bill),
        opened_at=bill.opened_at,
        closed_at=bill.closed_at,
        excluded=sorted(bill.avoided),
        split=bill.split,
        shares=splitting.totals(bill),
        log=bill.log,
        merged=bill.merged,
    )


def _waive(
    context: RequestContext, id: int, line: str, kind: WaiverKind, body: Waiving
) -> ShownBill:
    return shown(context.act(lambda s: waiving.waive(s, id, line, kind, body.reason, body.keep)))


def _amounts(bill: Bill) -> tuple[int, int, int, int]:
    return bill.subtotal, bill.service_rate, bill.service_charge, bill.total


def _line(billed: BillLine, waiver: Waiver | None) -> BilledLine:
    line = billed.line
    return BilledLine(
        id=billed.id,
        item=line.item,
        name=line.name,
        quantity=line.quantity,
        price=line.price,
        amount=line.charged,
        options=[choice.id for choice in line.options],
        choices=[id for id, _ in line.choices],
        names=dict(line.choices) | {choice.id: choice.name for choice in line.options},
        note=line.note,
        state=line.waiver.kind if line.waiver else line.progress,
        ticket=billed.ticket.id,
        waiver=waiver,
    )
