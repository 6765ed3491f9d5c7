"""What tables ask for, and the staff's list of it."""

from typing import Annotated

from msgspec import Struct
from werkzeug.exceptions import TooManyRequests

from edge.access.model import Role
from edge.bills.model import Ticket, TicketLine, TicketUpload
from edge.bills.sql import TooManyWaiting
from edge.core.decoding import Id, Strict, doc
from edge.sales.model.uploads import Result, Status
from edge.web.http import offload
from edge.web.http.routes import RequestContext, Serial, route

TicketSerial = Annotated[Serial, doc("The ticket's `serial` on the staff's list.")]

_KEPT_TOO = "id: a different ticket is stored under it; the staff have both"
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


@route("POST", "/v1/tickets", Role.TABLET, pool=offload.service)
def post_ticket(context: RequestContext, body: TicketUpload) -> Result:
    """Put a round of dishes, or a request for the bill, on the staff's list, exactly once."""
    try:
        status = context.appliance.floor.take(context.device, body)
    except TooManyWaiting as error:
        raise TooManyRequests(str(error), retry_after=_TRY_AFTER_S) from None
    return Result(body.id, status, _KEPT_TOO if status is Status.CONFLICT else None)


@route("GET", "/v1/warnings", Role.TABLET, pool=offload.first_polls)
def get_warnings(context: RequestContext, query: PartyQuery) -> AtRisk:
    """What this party has ordered that has, or may have, an allergen that it avoids."""
    return AtRisk(context.appliance.floor.at_risk(context.device, query.session))


@route("GET", "/v1/tickets", Role.STAFF, pool=offload.pages)
def get_tickets(context: RequestContext) -> Tickets:
    """Those that wait, oldest first, and then the last five that were done."""
    return Tickets(context.appliance.floor.tickets())


@route("PUT", "/v1/tickets/<serial>", Role.STAFF, pool=offload.service)
def put_ticket(context: RequestContext, serial: TicketSerial, body: TicketState) -> TicketState:
    """Take a ticket off the list, or put it back."""
    context.appliance.floor.set_done(serial, body.done)
    return body
