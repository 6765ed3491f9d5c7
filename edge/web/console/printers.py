"""Setting up printers, and what staff can do about a ticket that did not print."""

from enum import StrEnum
from typing import Annotated

from flask import Response, render_template
from msgspec import Meta, Struct, structs

from edge.access.model import Role
from edge.core.decoding import convert
from edge.core.wording import counted
from edge.kitchen.model.printers import USUAL_PORT, CodePage, PrinterSetup
from edge.menu.model.rules import Station
from edge.web.console import forms
from edge.web.console.browser import see
from edge.web.http import offload
from edge.web.http.routes import RequestContext, Serial, route

_STATIONS_PAGE = "/console/stations"


class Which(Struct):
    id: Serial


class WhichIfAny(Struct):
    number: Serial | None = None


class PrinterForm(Struct):
    id: Serial | None = None
    name: str = ""
    host: str = ""
    port: int = USUAL_PORT
    stations: tuple[Station, ...] = ()
    prints_bills: bool = False
    columns: int = 42
    code_page: CodePage = CodePage.WESTERN


class Remedy(StrEnum):
    RETRY = "retry"
    DISMISS = "dismiss"
    MOVE = "move"


class AlertForm(Struct):
    id: Serial
    remedy: Remedy
    back: Annotated[str, Meta(pattern=r"^/console[\w/?=&-]*\Z")]
    up_to: Serial = 1
    to: Serial | None = None


@route("GET", "/console/stations/printer", Role.MANAGER)
def printer_page(context: RequestContext, form: WhichIfAny) -> str:
    printer = context.appliance.printing.printer(form.number) if form.number else None
    blank = PrinterSetup("", "", stations=frozenset({Station.KITCHEN}))
    return render_template(
        "console/printer.html", printer=printer, setup=printer.setup if printer else blank
    )


@route("POST", "/console/stations/printer", Role.MANAGER, pool=offload.management)
def save_printer(context: RequestContext, form: PrinterForm) -> Response:
    printing, fields = context.appliance.printing, structs.asdict(form)
    del fields["id"]
    setup = convert(fields, PrinterSetup).checked()
    if form.id:
        setup = forms.merge(setup, printing.printer(form.id).setup).settled()
    printing.save(context.who, setup, form.id)
    return see(_STATIONS_PAGE, f"{setup.name} is saved. Try a test print.")


@route("POST", "/console/stations/printer/test", Role.MANAGER, pool=offload.service)
def print_test(context: RequestContext, form: Which) -> Response:
    context.appliance.printing.print_test(form.id)
    return see(_STATIONS_PAGE, "A test print is on its way. Look at the printer.")


@route("POST", "/console/stations/printer/remove", Role.MANAGER, pool=offload.management)
def remove_printer(context: RequestContext, form: Which) -> Response:
    context.appliance.printing.remove(context.who, form.id)
    return see(_STATIONS_PAGE, "The printer is removed.")


@route("POST", "/console/printing", Role.STAFF, pool=offload.service)
def answer_alert(context: RequestContext, form: AlertForm) -> Response:
    printing = context.appliance.printing
    if form.remedy is Remedy.DISMISS:
        count = printing.dismiss(context.who, form.id, form.up_to)
        return see(form.back, f"{counted(count, 'ticket')} will not print.")
    if form.remedy is Remedy.MOVE and form.to:
        count, name = (
            printing.move(context.who, form.id, form.to),
            printing.printer(form.to).setup.name,
        )
        return see(form.back, f"{counted(count, 'ticket')} sent to {name}.")
    printing.retry(form.id)
    return see(form.back, "Trying again.")
