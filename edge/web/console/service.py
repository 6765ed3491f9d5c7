"""The Tables page: what needs someone now, and how every table stands."""

import weakref
from typing import Literal

from flask import Response, render_template, request
from msgspec import Struct

from edge.access.model import Role
from edge.bills.model.tickets import TicketKind
from edge.bills.sql import bills, tickets
from edge.bills.staff import Staff
from edge.web.console import live, overview
from edge.web.console.browser import see
from edge.web.console.floor_plan import TABLES, bill_address
from edge.web.http import offload
from edge.web.http.routes import RequestContext, Serial, route


class Shown(Struct):
    only: Literal["tables"] | None = None

    @property
    def address(self) -> str:
        return f"{TABLES}?only=tables" if self.only else TABLES


class Chosen(Shown, kw_only=True):
    serial: Serial


class Done(Chosen):
    done: bool = False
    with_earlier: bool = False  # of the same table


@route("GET", TABLES, Role.STAFF, pool=offload.live)
def tables(context: RequestContext, form: Shown) -> Response:
    appliance = context.appliance
    printers, unsaved = appliance.printing.printers, appliance.floor.unsaved_warnings
    shared = overview.recent() if request.headers.get("X-Refresh") else None
    state = shared.state if shared else overview.state_of(appliance)

    def render(version: str) -> str:
        floor = shared or overview.build(appliance, state)
        return render_template(
            "console/tables.html",
            version=version,
            form=form,
            floor=weakref.proxy(floor),  # or Jinja's cycles would keep it all for the collector
            printers=printers,
            unsaved_warnings=appliance.floor.unsaved_warnings,  # building may have found more
        )

    return live.page(render, state, len(unsaved), tuple(p for p in printers if p.trouble))


@route("POST", TABLES, Role.STAFF, pool=offload.service)
def set_done(context: RequestContext, form: Done) -> Response:
    if form.with_earlier:
        count = context.act(lambda staff: staff.tick_up_to(form.serial))
        return see(form.address, f"{count} done.")
    browsing = context.appliance.floor.polls.browsing()

    def tick(staff: Staff) -> int | None:
        """A request for the bill ends only with its party. The answer is the bill to close."""
        ticket = tickets.by_serial(staff.tx, form.serial)
        if form.done and ticket.kind is TicketKind.BILL and ticket.session:
            if ticket.bill and bills.by_id(staff.tx, ticket.bill).is_open:
                return ticket.bill
            if browsing.get(bills.tablets(staff.tx).get(ticket.table, 0)) == ticket.session:
                staff.clear(ticket.table)
        staff.tick(form.serial, form.done)
        return None

    bill = context.act(tick)
    return see(bill_address(bill) if bill else form.address)


@route("POST", f"{TABLES}/accept", Role.STAFF, pool=offload.service)
def accept_late_round(context: RequestContext, form: Chosen) -> Response:
    bill = context.act(lambda staff: staff.accept_late(form.serial))
    return see(form.address, f"It will be made, and has a bill of its own at {bill.table}.")
