"""What tables ask for, and the staff's list of it."""

from typing import Annotated

from msgspec import Meta, Struct
from werkzeug.exceptions import TooManyRequests

from edge.access.model import Role
from edge.bills.model import Ticket, TicketLine, TicketUpload
from edge.bills.sql import TooManyWaiting
from edge.core.decoding import Id, Strict
from edge.sales.model.uploads import Result, Status
from edge.web.http import offload
from edge.web.http.endpoints import Call, Endpoints

Serial = Annotated[int, Meta(ge=1, le=2**53)]

_KEPT_TOO = "id: a different ticket is stored under it; the staff have both"
_TRY_AFTER_S = 5

endpoints = Endpoints()


class Tickets(Struct):
    tickets: list[Ticket]


class PartyQuery(Strict, frozen=True):
    session: Id | None = None


class AtRisk(Struct):
    lines: list[TicketLine]


class TicketState(Strict, frozen=True):
    done: bool


@endpoints.add("POST", "/v1/tickets", Role.TABLET)
def post_ticket(call: Call, body: TicketUpload) -> Result:
    """Put a round of dishes, or a request for the bill, on the staff's list, exactly once."""
    try:
        status = offload.service.run(call.appliance.floor.take, call.device, body)
    except TooManyWaiting as error:
        raise TooManyRequests(str(error), retry_after=_TRY_AFTER_S) from None
    return Result(body.id, status, _KEPT_TOO if status is Status.CONFLICT else None)


@endpoints.add("GET", "/v1/warnings", Role.TABLET)
def get_warnings(call: Call, query: PartyQuery) -> AtRisk:
    """What this party has ordered that has, or may have, an allergen that it avoids."""
    return AtRisk(offload.first_polls.run(call.appliance.floor.at_risk, call.device, query.session))


@endpoints.add("GET", "/v1/tickets", Role.STAFF)
def get_tickets(call: Call) -> Tickets:
    """Those that wait, oldest first, and then the last five that were done."""
    return Tickets(offload.pages.run(call.appliance.floor.tickets))


@endpoints.add("PUT", "/v1/tickets/<serial>", Role.STAFF)
def put_ticket(call: Call, serial: Serial, body: TicketState) -> TicketState:
    """Take a ticket off the list, or put it back."""
    offload.service.run(call.appliance.floor.set_done, serial, body.done)
    return body
