"""Undoing an import, and deciding on the orders that are held back."""

from typing import Annotated, NamedTuple

from flask import Response, render_template
from msgspec import Meta, Struct

from edge.access.model import Role
from edge.core.errors import NotFound
from edge.db import Tx
from edge.sales.booking.bulk import undo_import
from edge.sales.booking.deciding import Decision, decide
from edge.sales.model.roads import Doubt
from edge.sales.sql import copies, finding, held, imports
from edge.sales.sql.copies import Copy
from edge.web.console.browser import see
from edge.web.console.sales import address
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

Serial = Annotated[int, Meta(ge=1, le=2**53)]

_IMPORTS_A_PAGE, _HELD_A_GROUP, _GROUPS = 20, 10, 10
_HELD = "/console/sales/held"
_DECIDED = "That was decided already, or has changed since you opened the page."


class Older(Struct):
    before: Serial | None = None


class Undo(Struct):
    id: Serial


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


@route("GET", "/console/sales/imports", Role.MANAGER, pool=offload.management)
def listed(context: RequestContext, form: Older) -> str:
    with context.appliance.db.read() as tx:
        found = imports.newest(tx, form.before, _IMPORTS_A_PAGE + 1)
    shown, has_more = found[:_IMPORTS_A_PAGE], len(found) > _IMPORTS_A_PAGE
    return render_template("console/imports.html", imports=shown, has_more=has_more)


@route("POST", "/console/sales/imports/undo", Role.MANAGER, pool=offload.management)
def undo(context: RequestContext, form: Undo) -> Response:
    try:
        done = undo_import(context.appliance.db, form.id, who=context.who)
    except NotFound:
        done = "That import was undone already."
    return see("/console/sales/imports", done)


@route("GET", _HELD, Role.MANAGER, pool=offload.management)
def held_back(context: RequestContext) -> str:
    with context.appliance.db.read() as tx:
        groups = [(one, _pairs(tx, one.group)) for one in held.groups(tx)[:_GROUPS]]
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
        Pair(one.copy, rival.row)
        for one in filter(None, first)
        if (rival := copies.booked(tx, one.rival))
    ]
