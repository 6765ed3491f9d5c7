"""What tables ask for, and the staff's list of it."""

from typing import Annotated

from msgspec import Meta, Struct

from edge.restaurant.devices import Role
from edge.restaurant.revisions import Result, Status
from edge.restaurant.tickets import Ticket, TicketUpload
from edge.restaurant.uploads import Strict
from edge.web import offload
from edge.web.endpoints import Call, Endpoints

Serial = Annotated[int, Meta(ge=1, le=2**53)]

endpoints = Endpoints()


class Tickets(Struct):
    tickets: list[Ticket]


class TicketState(Strict, frozen=True):
    done: bool


@endpoints.add("POST", "/v1/tickets", Role.TABLET)
def post_ticket(call: Call, body: TicketUpload) -> Result:
    """Put a round of dishes, or a request for the bill, on the staff's list, exactly once."""
    is_new = offload.uploads.run(call.appliance.floor.take, call.device, body)
    return Result(body.id, Status.STORED if is_new else Status.DUPLICATE)


@endpoints.add("GET", "/v1/tickets", Role.STAFF)
def get_tickets(call: Call) -> Tickets:
    """Those that wait, oldest first, and then the last five that were done."""
    return Tickets(offload.pages.run(call.appliance.floor.tickets))


@endpoints.add("PUT", "/v1/tickets/<serial>", Role.STAFF)
def put_ticket(call: Call, serial: Serial, body: TicketState) -> TicketState:
    """Take a ticket off the list, or put it back."""
    offload.pages.run(call.appliance.floor.set_done, serial, body.done)
    return body
