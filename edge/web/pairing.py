"""Trading a short code for a token."""

from typing import Annotated

from flask import request
from msgspec import Meta, Struct
from werkzeug.exceptions import UnsupportedMediaType

from edge.restaurant.devices import Role
from edge.restaurant.uploads import Strict
from edge.web import offload
from edge.web.endpoints import Endpoints
from edge.web.site import Site

endpoints = Endpoints()


class PairingCode(Strict, frozen=True):
    code: Annotated[str, Meta(max_length=40)]


class Paired(Struct):
    """`page` is the appliance's own page for this device, if it was paired for one."""

    token: str
    name: str
    role: Role
    page: str | None


@endpoints.add("POST", "/v1/pair")
def post_pair(site: Site, body: PairingCode) -> Paired:
    """Trade a code from the console for a token. It works once."""
    if "Origin" in request.headers and not request.is_json:  # or any site could use up the guesses
        raise UnsupportedMediaType("from a browser, send Content-Type: application/json")
    address = request.remote_addr or ""
    invitation, token = offload.secrets.run(site.open().pairing.redeem, address, body.code)
    return Paired(token, invitation.name, invitation.role, invitation.page)
