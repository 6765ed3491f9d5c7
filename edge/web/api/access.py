"""Tokens for devices."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from werkzeug import Request
from werkzeug.exceptions import UnsupportedMediaType

from edge.access.model import Role, device_name
from edge.app.site import Site
from edge.core import limits
from edge.core.decoding import Id, Strict
from edge.core.errors import BadInput
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route


class PairingCode(Strict, frozen=True):
    code: Annotated[str, Meta(max_length=40)]


class Paired(Struct):
    """`page` is the appliance's own page for this device, if it was paired for one."""

    token: str
    name: str
    role: Role
    page: str | None


class NewDevices(Strict, frozen=True):
    role: Literal["tablet", "board"]
    names: Annotated[list[Id], Meta(max_length=limits.DEVICES_AT_ONCE)]


class Tokens(Struct):
    """One for each name, in the order sent."""

    tokens: list[str]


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
