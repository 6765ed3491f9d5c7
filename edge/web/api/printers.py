"""The restaurant's printers, and what waits for them."""

from typing import Annotated

from msgspec import Struct

from edge.access.model import Role
from edge.core.decoding import Strict, doc
from edge.kitchen.model.printers import Printer, PrinterSetup
from edge.web.api.bills import BillId
from edge.web.http import offload
from edge.web.http.routes import RequestContext, Serial, route

PrinterId = Annotated[Serial, doc("The printer's `id`.")]


class Printers(Struct):
    """Every printer."""

    printers: Annotated[tuple[Printer, ...], doc("In the order of adding.")]


class Dismissal(Strict, frozen=True):
    """Waiting tickets that need not print."""

    up_to: Annotated[Serial, doc("The printer's `last_waiting`, as shown. Later tickets stay.")]


class Rerouting(Strict, frozen=True):
    """Where a printer's waiting tickets should print."""

    to: Annotated[Serial, doc("The other printer's `id`.")]


class BillPrint(Strict, frozen=True):
    """Where a bill should print."""

    printer: Annotated[Serial | None, doc("Its `id`. Null: one that prints bills.")] = None


@route("GET", "/v1/printers", Role.STAFF)
def get_printers(context: RequestContext) -> Printers:
    """Each printer, with how many tickets wait for it, and why."""
    return Printers(context.appliance.printing.printers)


@route("POST", "/v1/printers", Role.MANAGER, pool=offload.management)
def post_printer(context: RequestContext, body: PrinterSetup) -> Printer:
    """Add a printer."""
    return context.appliance.printing.save(context.who, body)


@route("PUT", "/v1/printers/<id>", Role.MANAGER, pool=offload.management)
def put_printer(context: RequestContext, id: PrinterId, body: PrinterSetup) -> Printer:
    """Replace a printer's set-up. What waits for it goes to the new address."""
    return context.appliance.printing.save(context.who, body, id)


@route("DELETE", "/v1/printers/<id>", Role.MANAGER, pool=offload.management)
def delete_printer(context: RequestContext, id: PrinterId) -> Printers:
    """Remove a printer, with what waits for it."""
    context.appliance.printing.remove(context.who, id)
    return get_printers(context)


@route("POST", "/v1/printers/<id>/test", Role.MANAGER, pool=offload.service)
def post_test_print(context: RequestContext, id: PrinterId) -> Printer:
    """Put a test print in its queue."""
    context.appliance.printing.print_test(id)
    return context.appliance.printing.printer(id)


@route("POST", "/v1/printers/<id>/retry", Role.STAFF)
def post_printer_retry(context: RequestContext, id: PrinterId) -> Printer:
    """Try the waiting tickets at once. They are also tried again by themselves."""
    context.appliance.printing.retry(id)
    return context.appliance.printing.printer(id)


@route("POST", "/v1/printers/<id>/dismiss", Role.STAFF, pool=offload.service)
def post_printer_dismissal(context: RequestContext, id: PrinterId, body: Dismissal) -> Printer:
    """Take waiting tickets out of its queue. They stay on the stations' screens."""
    context.appliance.printing.dismiss(context.who, id, body.up_to)
    return context.appliance.printing.printer(id)


@route("POST", "/v1/printers/<id>/move", Role.STAFF, pool=offload.service)
def post_printer_move(context: RequestContext, id: PrinterId, body: Rerouting) -> Printer:
    """Send its tickets to another printer, until it prints again."""
    context.appliance.printing.move(context.who, id, body.to)
    return context.appliance.printing.printer(id)


@route("POST", "/v1/bills/<id>/print", Role.STAFF, pool=offload.service)
def print_bill(context: RequestContext, id: BillId, body: BillPrint) -> Printer:
    """Put a pro-forma bill in a printer's queue. It is not a receipt."""
    return context.appliance.printing.print_bill(id, body.printer)
