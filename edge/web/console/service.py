"""The Tables page: what needs someone now, and how every table stands."""

from collections import Counter
from typing import Literal

from flask import Response, render_template
from markupsafe import Markup
from msgspec import Struct

from edge.access.model import Role
from edge.bills.model.tickets import Progress, Ticket, TicketKind
from edge.bills.sql import bills, tickets
from edge.bills.staff import Staff
from edge.web.console import fragments, live
from edge.web.console.browser import see
from edge.web.console.floor_plan import TABLES, FloorPlan, Table, address, bill_address
from edge.web.http import offload
from edge.web.http.routes import RequestContext, Serial, route

_PARTS = "console/tables_parts.html"
_MOST_CARDS = 600
_USUAL_OF_A_TABLE = 20
_DONE_SEARCHED = 30  # for this login's last tick, among the kitchen's
_LATELY = 5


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


class Tile(Struct):
    """A table in the grid."""

    name: str
    address: str
    state: str
    minutes: int | None  # that it has waited, or else sat
    total: int | None
    merged_with: str | None
    has_allergy: bool
    is_out_of_touch: bool


@route("GET", TABLES, Role.STAFF)
def tables(context: RequestContext, form: Shown) -> Response:
    appliance, floor = context.appliance, context.appliance.floor
    alerts = tuple(printer for printer in appliance.printing.printers if printer.trouble)
    state = floor.watch.version, context.config.availability().digest, len(floor.unsaved_warnings)
    looking = frozenset(floor.browsing().items())
    return live.page(lambda version: _page(context, form, version), state, looking, alerts)


@route("POST", TABLES, Role.STAFF, pool=offload.service)
def set_done(context: RequestContext, form: Done) -> Response:
    if form.with_earlier:
        count = context.act(lambda staff: staff.tick_up_to(form.serial))
        return see(form.address, f"{count} done.")
    browsing = context.appliance.floor.browsing()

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


def _page(context: RequestContext, form: Shown, version: str) -> str:
    appliance, plan = context.appliance, FloorPlan(context.appliance)
    waiting, on_sale = plan.view.waiting, context.config.availability().available
    listed = [] if form.only else _in_order(waiting)[:_MOST_CARDS]
    with appliance.db.read() as tx:
        done = [t for t in tickets.done_lately(tx, _DONE_SEARCHED) if not _ended_with_its_bill(t)]
        closed = bills.closed_lately(tx, _LATELY)
    return render_template(
        "console/tables.html",
        version=version,
        form=form,
        plan=plan,
        waiting=waiting,
        cards=[_card(plan, ticket, on_sale) for ticket in listed if not _is_in_hand(ticket)],
        in_hand=[_card(plan, ticket, on_sale) for ticket in listed if _is_in_hand(ticket)],
        piles=_piles(waiting),
        tiles=[fragments.rendered(_PARTS, "tile", _tile(plan, t)) for t in plan.tables.values()],
        own_tick=next((ticket for ticket in done if ticket.ticked_by == context.who), None),
        done=done[:_LATELY],
        closed=closed,
        printers=appliance.printing.printers,
        unsaved_warnings=appliance.floor.unsaved_warnings,
    )


def _card(plan: FloorPlan, ticket: Ticket, on_sale: frozenset[str]) -> Markup:
    bill = plan.view.bills.get(ticket.bill or 0)
    wanted = ((line.item, *dict(line.choices)) for line in ticket.lines)
    return fragments.rendered(
        _PARTS,
        "card",
        ticket,
        plan.minutes_since(ticket.asked_at),
        sorted({*ticket.excluded, *(bill.avoided if bill else ())}),
        [ticket.kind is TicketKind.ORDER and not on_sale.issuperset(ids) for ids in wanted],
        bool(bill),
        bill.total if bill and ticket.kind is TicketKind.BILL else None,
    )


def _tile(plan: FloorPlan, table: Table) -> Tile:
    bill, ticket = table.bill or next(iter(table.left_open), None), table.most_urgent
    since = ticket.asked_at if ticket else table.bill.opened_at if table.bill else None
    idle = (
        "seated" if table.bill else "unclosed" if bill else "looking" if table.looking else "free"
    )
    return Tile(
        name=table.name,
        address=address("table", name=table.name),
        state=ticket.kind if ticket else idle,
        minutes=plan.minutes_since(since) if since else None,
        total=bill.total if bill else None,
        merged_with=bill.table if bill and bill.table != table.name else None,
        has_allergy=bool(table.bill and table.bill.avoided),
        is_out_of_touch=table.is_out_of_touch,
    )


def _ended_with_its_bill(ticket: Ticket) -> bool:
    return ticket.kind is TicketKind.BILL and ticket.bill is not None


def _is_in_hand(ticket: Ticket) -> bool:
    """Every station has seen it, and there is nothing to ask the table."""
    is_plain = ticket.is_round and not (ticket.warns or ticket.was_late)
    stations = (progress for line in ticket.lines for progress in line.stations.values())
    return is_plain and bool(ticket.lines) and Progress.SENT not in stations


def _in_order(waiting: list[Ticket]) -> list[Ticket]:
    """Allergies, then what needs a word with the table, then rounds; each with the oldest first.

    One table's pile comes last, so that it hides no other.
    """
    seen: Counter[tuple[str, bool]] = Counter()
    ranks = {}
    for ticket in waiting:
        seen[kind := (ticket.table, ticket.warns)] += 1
        is_routine = ticket.is_round and not ticket.was_late
        ranks[ticket.serial] = seen[kind] > _USUAL_OF_A_TABLE, not kind[1], is_routine
    return sorted(waiting, key=lambda ticket: ranks[ticket.serial])


def _piles(waiting: list[Ticket]) -> list[list[Ticket]]:
    """The orders and bills of each table that has more than a party would send."""
    tables: dict[str, list[Ticket]] = {}
    for ticket in waiting:
        if ticket.kind is not TicketKind.ALLERGY:
            tables.setdefault(ticket.table, []).append(ticket)
    return [pile for pile in tables.values() if len(pile) > _USUAL_OF_A_TABLE]
