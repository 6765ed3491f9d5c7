"""What waits in the kitchen and at the bar."""

from typing import Annotated

from edge.access.model import Role
from edge.core.decoding import Strict, doc
from edge.kitchen.screens import Screen, Tap
from edge.menu.model.rules import Station
from edge.web.api.tickets import TicketSerial
from edge.web.http import offload
from edge.web.http.answers import Tagged
from edge.web.http.routes import RequestContext, route


class StationQuery(Strict, frozen=True):
    station: Annotated[Station | None, doc("Leave it out for every station.")] = None


class CardTap(Strict, frozen=True):
    """A cook's tap on a card."""

    station: Annotated[Station, doc("The card's `station`.")]
    tap: Annotated[Tap, doc("`served` marks a warning as read. `unseen` and `unserved` undo.")]


@route("GET", "/v1/kitchen", Role.STAFF)
def get_kitchen(context: RequestContext, query: StationQuery) -> Tagged[Screen]:
    """The cards of a station's screen."""
    screens = context.appliance.screens
    return Tagged(screens.version, lambda: offload.pages.run(screens.screen, query.station))


@route("POST", "/v1/kitchen/<serial>", Role.STAFF, pool=offload.service)
def post_tap(context: RequestContext, serial: TicketSerial, body: CardTap) -> Screen:
    """Tap a card. A tap that comes twice, or after a colleague's, changes nothing."""
    context.appliance.screens.tap(context.who, serial, body.station, body.tap)
    return context.appliance.screens.screen(body.station)
