"""One bill: taking a line off it, printing it and closing it. And the bills that were closed."""

from typing import Annotated

from flask import Response, make_response, render_template
from msgspec import Meta, Struct

from edge.access.model import Role
from edge.bills import waiving
from edge.bills.model import splitting
from edge.bills.model.bills import Bill
from edge.bills.model.tickets import WaiverKind
from edge.bills.sql import bills
from edge.bills.staff import Staff
from edge.core import limits
from edge.core.decoding import Id
from edge.core.errors import Outdated
from edge.web.console import formats, live
from edge.web.console.browser import see
from edge.web.console.floor_plan import TABLES, FloorPlan, bill_address
from edge.web.http import offload
from edge.web.http.routes import RequestContext, Serial, route

BILL = f"{TABLES}/bill"

_CLOSED_LISTED = 100


class WhichIfAny(Struct):
    number: Serial | None = None


class Which(Struct):
    number: Serial


class OfLine(Which):
    line: Id


class Waived(OfLine):
    """`how` is the kind, a colon, and the reason on the button. A typed reason goes before that."""

    how: Annotated[str, Meta(pattern="^(void|comp):", max_length=limits.NOTE_LENGTH)]
    reason: Annotated[str, Meta(max_length=limits.NOTE_LENGTH)] = ""
    keep: Annotated[int, Meta(ge=0, le=limits.QUANTITY)] = 0


class Printed(Which):
    printer: Serial | None = None


class Closed(Which):
    total: int


@route("GET", BILL, Role.STAFF)
def bill_page(context: RequestContext, form: WhichIfAny) -> Response:
    if (id := form.number) is None:
        return closed_bills(context)
    appliance = context.appliance
    if (bill := appliance.read(bills.by_id, id)).merged_into:
        return see(bill_address(bill.merged_into))

    def render(version: str) -> str:
        plan = FloorPlan(appliance)
        return render_template(
            "console/bill.html",
            version=version,
            bill=bill,
            plan=plan,
            table=plan.tables.get(bill.table),
            shares=splitting.shares(bill) if bill.split.payers > 1 else [],
            usual_rate=appliance.read(bills.usual_service_rate),
            printers=appliance.printing.printers,
            for_bills=appliance.printing.for_bills,
        )

    alerts = tuple(printer for printer in appliance.printing.printers if printer.trouble)
    return live.page(render, repr(bill), alerts)


def closed_bills(context: RequestContext) -> Response:
    closed = context.appliance.read(bills.closed_lately, _CLOSED_LISTED)
    return make_response(render_template("console/closed_bills.html", closed=closed))


@route("POST", f"{BILL}/waive", Role.STAFF, pool=offload.service)
def waive_line(context: RequestContext, form: Waived) -> Response:
    how, _, usual = form.how.partition(":")
    kind, reason = WaiverKind(how), form.reason.strip() or usual

    def waive(staff: Staff) -> Bill:
        """The page offers this only for a charged line. A late tap must not undo a void."""
        earlier = staff.current(form.number).line(form.line).line.waiver
        if earlier and earlier.kind is not kind:
            raise Outdated("line_waived", "{who} has just taken that off the bill.", who=earlier.by)
        return waiving.waive(staff, form.number, form.line, kind, reason, form.keep)

    bill = context.act(waive)
    return see(bill_address(bill.id), f"The total is {formats.money(bill.total)}.")


@route("POST", f"{BILL}/charge", Role.STAFF, pool=offload.service)
def charge_line(context: RequestContext, form: OfLine) -> Response:
    bill = context.act(lambda staff: waiving.charge_again(staff, form.number, form.line))
    return see(bill_address(bill.id), f"Put back. The total is {formats.money(bill.total)}.")


@route("POST", f"{BILL}/print", Role.STAFF, pool=offload.service)
def print_pro_forma(context: RequestContext, form: Printed) -> Response:
    """If it does not print, the bill's page shows the printer's alert."""
    printer = context.appliance.printing.print_bill(form.number, form.printer)
    return see(bill_address(form.number), f"Sent to the printer {printer.setup.name}.")


@route("POST", f"{BILL}/close", Role.STAFF, pool=offload.service)
def close(context: RequestContext, form: Closed) -> Response:
    bill = context.act(lambda staff: staff.close(form.number, form.total))
    return see(bill_address(bill.id), f"Closed at {formats.money(bill.total)}.")


@route("POST", f"{BILL}/reopen", Role.STAFF, pool=offload.service)
def reopen(context: RequestContext, form: Which) -> Response:
    context.act(lambda staff: staff.reopen(form.number))
    return see(
        bill_address(form.number), "Open again. It is in no sales figure until you close it."
    )
