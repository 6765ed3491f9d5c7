"""One table: clearing it, giving it a spare tablet, and moving or merging its bill."""

from flask import Response, make_response, render_template
from msgspec import Struct

from edge.access.model import Role
from edge.bills import seating
from edge.bills.sql import bills
from edge.core.decoding import Id
from edge.core.errors import BadInput
from edge.web.console.bill import BILL, Which, WhichIfAny, closed_bills
from edge.web.console.browser import see
from edge.web.console.floor_plan import TABLES, FloorPlan, Table, bill_address
from edge.web.http import offload
from edge.web.http.routes import RequestContext, Serial, route

_TABLE = f"{TABLES}/table"


class WhichTable(Struct):
    name: str = ""


class StandIn(Struct):
    name: Id
    tablet: Id
    hands_back: bool = False


class Move(Which):
    """A typed name goes before one that was picked."""

    picked: str = ""
    typed: str = ""


class Merge(Which):
    into: Serial
    keeps_tablet: bool = False


class Unmerge(Which):
    part: Serial


@route("GET", _TABLE, Role.STAFF)
def table_page(context: RequestContext, form: WhichTable) -> Response:
    """Where a party sits, its bill stands for the table."""
    if not form.name.strip():
        return make_response(render_template("console/which_table.html"))
    plan = FloorPlan(context.appliance)
    if (table := plan.table_called(form.name)).bill:
        return see(bill_address(table.bill.id))
    return _page(context, "console/table.html", plan, table)


@route("POST", f"{_TABLE}/clear", Role.STAFF, pool=offload.service)
def clear_table(context: RequestContext, form: WhichTable) -> Response:
    table = FloorPlan(context.appliance).table_called(form.name)
    context.act(lambda staff: staff.clear(table.name))
    if table.device in context.appliance.floor.polls.browsing():
        return see(TABLES, f"{table.name} is ready for the next guests.")
    return see(TABLES, f"The tablet of {table.name} is reset already, or is not answering.")


@route("POST", f"{_TABLE}/tablet", Role.STAFF, pool=offload.service)
def place_tablet(context: RequestContext, form: StandIn) -> Response:
    table = FloorPlan(context.appliance).table_called(form.name).name
    place = None if form.hands_back else table
    context.act(lambda staff: seating.stand_in(staff, form.tablet, place))
    said = f"{form.tablet} has {'left' if form.hands_back else 'taken over'} {table}."
    return see(TABLES, said)


@route("GET", f"{BILL}/move", Role.STAFF)
def move_page(context: RequestContext, form: WhichIfAny) -> Response:
    if form.number is None:
        return closed_bills(context)
    plan = FloorPlan(context.appliance)
    if (bill := plan.view.bills.get(form.number)) is None:
        return see(bill_address(form.number))
    return _page(context, "console/move.html", plan, plan.tables[bill.table], bill=bill)


@route("POST", f"{BILL}/move", Role.STAFF, pool=offload.service)
def move(context: RequestContext, form: Move) -> Response:
    if not (name := form.typed.strip() or form.picked):
        raise BadInput("no_table_chosen", "Choose a table, or type its name.")
    table = FloorPlan(context.appliance).table_called(name)
    context.act(lambda staff: seating.move(staff, form.number, table.name))
    return see(bill_address(form.number), f"Moved to {table.name}.")


@route("POST", f"{BILL}/merge", Role.STAFF, pool=offload.service)
def merge(context: RequestContext, form: Merge) -> Response:
    bill = context.act(lambda s: seating.merge(s, form.number, form.into, form.keeps_tablet))
    return see(bill_address(bill.id), f"Both are on the bill of {bill.table}.")


@route("POST", f"{BILL}/unmerge", Role.STAFF, pool=offload.service)
def unmerge(context: RequestContext, form: Unmerge) -> Response:
    part = context.act(lambda staff: seating.unmerge(staff, form.part))
    return see(bill_address(form.number), f"{part.table} has its own bill again.")


def _page(
    context: RequestContext, template: str, plan: FloorPlan, table: Table, **more: object
) -> Response:
    spares = {at: name for name, at in context.appliance.read(bills.spares).items()}
    idle = (t for t in plan.tables.values() if t.device and not (t.bill or t.looking))
    free = [t.name for t in idle if t.name != table.name and t.name not in spares]
    spare = spares.get(table.name)
    return make_response(
        render_template(template, plan=plan, table=table, spare=spare, free_tablets=free, **more)
    )
