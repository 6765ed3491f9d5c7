"""Tokens for devices."""

from typing import Annotated, Literal

from msgspec import Struct
from werkzeug import Request
from werkzeug.exceptions import UnsupportedMediaType

from edge.access.model import Role, device_name
from edge.app.site import Site
from edge.core import limits
from edge.core.decoding import Id, Strict, doc
from edge.core.errors import BadInput
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route


class PairingCode(Strict, frozen=True):
    """A request to pair a device."""

    code: Annotated[str, doc("From the console's Devices page.", max_length=40)]


class Paired(Struct):
    """A newly paired device."""

    token: Annotated[str, doc("To send as `Authorization: Bearer TOKEN`.")]
    name: Annotated[str, doc("The device's name, as the manager gave it.")]
    role: Annotated[Role, doc("What the token may call.")]
    page: Annotated[str | None, doc("The path of its page on the appliance. Null if none.")]


class NewDevices(Strict, frozen=True):
    """Devices to pair."""

    role: Annotated[Literal["tablet", "board"], doc("The role that all of them get.")]
    names: Annotated[list[Id], doc("Each device's name.", max_length=limits.DEVICES_AT_ONCE)]


class Tokens(Struct):
    """The new devices' tokens. They cannot be shown again."""

    tokens: Annotated[list[str], doc("One for each name, in the order sent.")]


@route("POST", "/v1/devices", Role.MANAGER, pool=offload.management)
def post_devices(context: RequestContext, body: NewDevices) -> Tokens:
    """Pair many tablets or boards at once. A known name gets a new token in place of its old."""
    if len(set(names := list(map(device_name, body.names)))) < len(names):
        raise BadInput("device_named_twice", "a name comes twice", field="names")
    return Tokens(context.appliance.pairing.pair_all(context.who, names, Role(body.role)))


@route("POST", "/v1/pair", pool=offload.secrets)
def post_pair(site: Site, request: Request, body: PairingCode) -> Paired:
    """Trade a code from the console for a token. It works once."""
    if "Origin" in request.headers and not request.is_json:  # or any site could use up the guesses
        raise UnsupportedMediaType("from a browser, send Content-Type: application/json")
    invitation, token = site.open().pairing.redeem(request.remote_addr or "", body.code)
    return Paired(token, invitation.name, invitation.role, invitation.page)
