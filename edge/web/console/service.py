"""What staff use during service: the tables' requests."""

from collections import Counter

from flask import Response, render_template
from msgspec import Struct

from edge.access.model import Role
from edge.bills.model.tickets import Ticket, TicketKind
from edge.web.console.browser import see
from edge.web.http import offload
from edge.web.http.routes import RequestContext, Serial, route

_MOST_CARDS = 600
_USUAL_OF_A_TABLE = 20


class Done(Struct):
    serial: Serial
    done: bool = False
    with_earlier: bool = False  # of the same table


@route("GET", "/console/tables", Role.STAFF)
def tables(context: RequestContext) -> str:
    tickets = context.appliance.floor.tickets()
    waiting = [ticket for ticket in tickets if not ticket.done]
    return render_template(
        "console/tables.html",
        waiting=waiting,
        cards=_cards(waiting),
        piles=_piles(waiting),
        done=tickets[len(waiting) :],
        unsaved_warnings=context.appliance.floor.unsaved_warnings,
        availability=context.config.availability(),
    )


@route("POST", "/console/tables", Role.STAFF, pool=offload.service)
def set_done(context: RequestContext, form: Done) -> Response:
    if form.with_earlier:
        count = context.act(lambda staff: staff.tick_up_to(form.serial))
        return see("/console/tables", f"{count} done.")
    context.act(lambda staff: staff.tick(form.serial, form.done))
    return see("/console/tables", "Done. It is under “Done lately”." if form.done else "")


def _cards(waiting: list[Ticket]) -> list[Ticket]:
    """Allergies first, then the oldest. One table's pile comes last, so that it hides no other."""
    seen: Counter[tuple[str, bool]] = Counter()
    ranks = {}
    for ticket in waiting:
        seen[ticket.table, ticket.warns] += 1
        is_surplus = seen[ticket.table, ticket.warns] > _USUAL_OF_A_TABLE
        ranks[ticket.serial] = is_surplus, not ticket.warns
    return sorted(waiting, key=lambda ticket: ranks[ticket.serial])[:_MOST_CARDS]


def _piles(waiting: list[Ticket]) -> list[list[Ticket]]:
    """The orders and bills of each table that has more than a party would send."""
    tables: dict[str, list[Ticket]] = {}
    for ticket in waiting:
        if ticket.kind is not TicketKind.ALLERGY:
            tables.setdefault(ticket.table, []).append(ticket)
    return [pile for pile in tables.values() if len(pile) > _USUAL_OF_A_TABLE]
