"""Undoing an import, and deciding on the orders that are held back."""

from functools import partial
from typing import Annotated, NamedTuple

from flask import Response, render_template
from msgspec import Meta, Struct

from edge.access.model import Role
from edge.core.errors import NotFound
from edge.db import Tx
from edge.sales.booking.bulk import undo_job
from edge.sales.booking.deciding import Decision, decide
from edge.sales.model.roads import Doubt
from edge.sales.sql import copies, finding, held, imports
from edge.sales.sql.copies import Copy
from edge.web.console import jobs
from edge.web.console.browser import see
from edge.web.console.messages import worded
from edge.web.console.sales import address
from edge.web.http import offload
from edge.web.http.routes import Older, RequestContext, Serial, route

_IMPORTS_A_PAGE, _HELD_A_GROUP, _GROUPS = 20, 10, 10
_IMPORTS, _HELD = "/console/sales/imports", "/console/sales/held"
_DECIDED = "That was decided already, or has changed since you opened the page."


class DecideOne(Struct):
    serial: Serial
    decision: Decision


class DecideGroup(Struct):
    doubt: Doubt
    origin: Annotated[int, Meta(ge=-(2**53), le=2**53)]
    last: Serial
    decision: Decision


class Pair(NamedTuple):
    held: Copy
    stored: Copy


@route("GET", _IMPORTS, Role.MANAGER, pool=offload.management)
def listed(context: RequestContext, form: Older) -> str:
    with context.appliance.db.read() as tx:
        found = imports.newest(tx, form.before, _IMPORTS_A_PAGE + 1)
    shown, has_more = found[:_IMPORTS_A_PAGE], len(found) > _IMPORTS_A_PAGE
    return render_template("console/imports.html", imports=shown, has_more=has_more)


@route("POST", f"{_IMPORTS}/undo", Role.MANAGER, pool=offload.management)
def undo(context: RequestContext, form: jobs.Chosen) -> Response:
    work = partial(undo_job, context.appliance.db.folder, form.id, context.who)
    try:
        # With its number, since two files may have one name and the title tells jobs apart.
        title = f"Undoing import {form.id}, of {context.appliance.read(imports.name, form.id)}"
        result = jobs.quick_result(jobs.start(context, title, work)[1])
    except NotFound:
        return see(_IMPORTS, "That import was undone already.")
    return see(_IMPORTS, worded(result[0])) if result else see(jobs.PAGE)


@route("GET", _HELD, Role.MANAGER, pool=offload.management)
def held_back(context: RequestContext) -> str:
    with context.appliance.db.read() as tx:
        groups = [(summary, _pairs(tx, summary.group)) for summary in held.groups(tx)[:_GROUPS]]
        orders = [copy.order for _, pairs in groups for pair in pairs for copy in pair]
        return render_template(
            "console/held.html",
            groups=groups,
            totals=held.totals(tx),
            names=finding.names(tx, (line for order in orders for line in order.lines)),
            address=address,
        )


@route("POST", _HELD, Role.MANAGER, pool=offload.management)
def decide_one(context: RequestContext, form: DecideOne) -> Response:
    done = decide(context.appliance.db, [form.serial], form.decision, context.who)
    return see(_HELD, done or _DECIDED)


@route("POST", f"{_HELD}/all", Role.MANAGER, pool=offload.management)
def decide_group(context: RequestContext, form: DecideGroup) -> Response:
    """Only those that the page counted, and not any that were held back since."""
    db = context.appliance.db
    with db.read() as tx:
        serials = held.serials(tx, held.Group(form.doubt, form.origin, form.last))
    return see(_HELD, decide(db, serials, form.decision, context.who) or _DECIDED)


def _pairs(tx: Tx, group: held.Group) -> list[Pair]:
    first = (held.by_serial(tx, serial) for serial in held.serials(tx, group, _HELD_A_GROUP))
    return [
        Pair(held_order.copy, rival.row)
        for held_order in filter(None, first)
        if (rival := copies.booked(tx, held_order.rival))
    ]
