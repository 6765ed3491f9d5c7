"""Tablets, boards and cashiers' screens: pairing and revoking them, and their own pages."""

from enum import StrEnum
from typing import Annotated
from urllib.parse import urlsplit

from flask import Response, make_response, render_template, request
from markupsafe import Markup
from msgspec import Meta, Struct
from werkzeug.exceptions import NotFound

from edge.access import sql as access_sql
from edge.access.devices import VALID_FOR_S, Invitation
from edge.access.model import Role, device_name
from edge.app.site import Site
from edge.boards.model.setup import Screen
from edge.core import limits
from edge.core.errors import BadInput
from edge.system import authority
from edge.tills import sql as tills_sql
from edge.web.console.browser import see
from edge.web.console.forms import Named
from edge.web.http.routes import RequestContext, route


class Use(StrEnum):
    TABLET = "tablet"
    BOARD = "board"
    COUNTER = "counter"  # a menu board with no lane
    TILL = "till"


class NewDevice(Struct):
    name: str
    use: Use
    lane: Annotated[int, Meta(ge=1, le=limits.LANES)] = 1
    screen: Screen = 1
    again: bool = False

    @property
    def page(self) -> str:
        screen = f"&screen={self.screen}" if self.screen > 1 else ""
        return {
            Use.TABLET: "/tablet",
            Use.BOARD: f"/board?lane={self.lane}{screen}",
            Use.COUNTER: f"/board?screen={self.screen}",
            Use.TILL: f"/till?lane={self.lane}",
        }[self.use]


@route("GET", "/console/devices", Role.MANAGER)
def list_devices(context: RequestContext) -> str:
    devices = context.appliance.read(access_sql.all_devices)
    seen = {d.id: d.last_seen_at for d in devices} | context.appliance.presence.last_seen()
    return render_template(
        "console/devices.html", devices=devices, seen=seen, feed_device=tills_sql.DEVICE
    )


@route("POST", "/console/devices", Role.MANAGER)
def invite(context: RequestContext, form: NewDevice) -> str:
    name = device_name(form.name)
    paired = context.appliance.access.current.devices.values()
    if not form.again and any(device.name == name for device in paired):
        raise BadInput(
            "paired_already",
            "{name} is paired already. Tick the box to replace it, or use another name.",
            name=name,
        )
    role = Role.TABLET if form.use is Use.TABLET else Role.BOARD
    code = context.appliance.pairing.invite(Invitation(name, role, form.page, context.who))
    address = f"{request.host_url}pair"
    import segno  # here, since few runs need its memory

    # After the #, so that the code reaches no log.
    picture = segno.make(f"{address}#{code}", "m").svg_inline(omitsize=True, light="#fff")
    return render_template(
        "console/invitation.html",
        name=name,
        code=code,
        address=address,
        needs_trust=request.is_secure and bool(authority.certificate(context.appliance.db.folder)),
        picture=Markup(picture),
        minutes=VALID_FOR_S // 60,
        only_here=urlsplit(address).hostname in ("localhost", "127.0.0.1", "::1"),
    )


@route("POST", "/console/devices/revoke", Role.MANAGER)
def revoke(context: RequestContext, form: Named) -> Response:
    context.appliance.pairing.revoke(context.who, form.name)
    return see("/console/devices", f"{form.name} is revoked.")


@route("GET", "/pair")
@route("GET", "/tablet")
@route("GET", "/board")
@route("GET", "/till")
def screen(site: Site) -> Response | str:
    """Public, and holds no data: it keeps its device's token, and calls the API as any app does."""
    return render_template(f"{request.path[1:]}.html") if site.appliance else see("/setup")


@route("GET", "/offline.js")
def offline_worker(site: Site) -> Response:
    """At the root, since a service worker serves only the paths below its own."""
    response = make_response(render_template("offline.js"))
    response.content_type = "text/javascript; charset=utf-8"
    return response


# How a screen comes to trust the box's HTTPS. These are the only pages served without it.


@route("GET", "/trust")
def explain_trust(site: Site) -> str:
    if (fingerprint := authority.fingerprint_in(site.first_run.folder)) is None:
        raise NotFound
    return render_template("trust.html", fingerprint=fingerprint, secure=f"https://{request.host}/")


@route("GET", "/trust/maitre.crt")
def download_certificate(site: Site) -> Response:
    if (certificate := authority.certificate(site.first_run.folder)) is None:
        raise NotFound
    # With this type, and not as an attachment, iOS offers to install it.
    return Response(certificate, content_type="application/x-x509-ca-cert")
