"""What tables ask for, and the staff's list of it."""

from typing import Annotated

from msgspec import Struct
from werkzeug.exceptions import TooManyRequests

from edge.access.model import Role
from edge.bills.model.tickets import Progress, Ticket, TicketLine, TicketUpload
from edge.bills.sql.tickets import TooManyWaiting
from edge.core.decoding import Id, Strict, doc
from edge.menu.model.rules import Station
from edge.sales.model.uploads import Result
from edge.web.api.bills import ShownBill, shown
from edge.web.http import offload
from edge.web.http.routes import RequestContext, Serial, route

TicketSerial = Annotated[Serial, doc("The ticket's `serial` on the staff's list.")]

_TRY_AFTER_S = 5


class Tickets(Struct):
    """The staff's list."""

    tickets: Annotated[list[Ticket], doc("Those that wait, oldest first, then five done.")]


class PartyQuery(Strict, frozen=True):
    session: Annotated[Id | None, doc("The party's id, as sent with its tickets.")] = None


class AtRisk(Struct):
    """A party's allergy warnings."""

    lines: Annotated[list[TicketLine], doc("The ordered dishes that may not be safe.")]


class TicketState(Strict, frozen=True):
    """Whether a ticket is off the staff's list."""

    done: Annotated[bool, doc("True takes it off the list, and false puts it back.")]


class StationState(Strict, frozen=True):
    """How far a station has got with a round."""

    state: Annotated[Progress, doc("An earlier state undoes a tick.")]
    station: Annotated[Station | None, doc("Null: every station.")] = None


@route("POST", "/v1/tickets", Role.TABLET, pool=offload.service)
def post_ticket(context: RequestContext, body: TicketUpload) -> Result:
    """Send a round, ask for the bill, call a waiter or declare an allergy, exactly once."""
    try:
        return context.appliance.floor.take(context.device, body)
    except TooManyWaiting as error:
        raise TooManyRequests(str(error), retry_after=_TRY_AFTER_S) from None


@route("GET", "/v1/warnings", Role.TABLET, pool=offload.first_polls)
def get_warnings(context: RequestContext, query: PartyQuery) -> AtRisk:
    """What this party has ordered that has, or may have, an allergen that it avoids."""
    return AtRisk(context.appliance.floor.at_risk(context.device, query.session))


@route("GET", "/v1/tickets", Role.STAFF, pool=offload.live)
def get_tickets(context: RequestContext) -> Tickets:
    """Those that wait, oldest first, and then the last five that were done."""
    return Tickets(context.appliance.floor.tickets())


@route("PUT", "/v1/tickets/<serial>", Role.STAFF, pool=offload.service)
def put_ticket(context: RequestContext, serial: TicketSerial, body: TicketState) -> TicketState:
    """Take a ticket off the list, or put it back. A round that is done has been served."""
    context.act(lambda staff: staff.tick(serial, body.done))
    return body


@route("PUT", "/v1/tickets/<serial>/state", Role.STAFF, pool=offload.service)
def put_ticket_state(context: RequestContext, serial: TicketSerial, body: StationState) -> Ticket:
    """Say that a station has seen a round, or served it."""
    return context.act(lambda staff: staff.advance(serial, body.station, body.state))


@route("POST", "/v1/tickets/<serial>/accept", Role.STAFF, pool=offload.service)
def accept_ticket(context: RequestContext, serial: TicketSerial) -> ShownBill:
    """Give a round that came after its bill was closed a bill of its own, and have it made."""
    return shown(context.act(lambda staff: staff.accept_late(serial)))
