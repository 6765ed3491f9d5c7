"""Connecting Square or Toast, and how its link is doing."""

from datetime import date

from flask import Response, render_template
from msgspec import Struct

from edge.access.model import Role
from edge.core.errors import BadInput
from edge.importing.links.model import Credentials, LinkFault, Vendor
from edge.web.console.browser import see
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

PAGE = "/console/import/till"


class ConnectForm(Struct):
    vendor: Vendor
    token: str = ""
    client_id: str = ""
    client_secret: str = ""
    location: str = ""
    url: str = ""
    since: date | None = None
    follows_menu: bool = False


@route("GET", PAGE, Role.MANAGER)
def till_link(context: RequestContext) -> str:
    return render_template("console/till_link.html", link=context.appliance.till_link.status())


@route("POST", PAGE, Role.MANAGER, pool=offload.outward)
def connect(context: RequestContext, form: ConnectForm) -> Response:
    from edge.importing.links import connecting  # few runs need it

    db, poller = context.appliance.db, context.appliance.till_link
    credentials = Credentials(form.token, form.client_id, form.client_secret)
    choices = form.location, form.url, form.since, form.follows_menu
    try:
        found = connecting.checked(db, form.vendor, credentials, *choices)
    except LinkFault as fault:
        raise BadInput("till_not_connected", "{why}", why=fault.notice) from None
    poller.interrupt()
    what = connecting.connect(db, found, context.who)
    poller.sync_now()
    return see(PAGE, what)


@route("POST", f"{PAGE}/sync", Role.MANAGER)
def sync(context: RequestContext) -> Response:
    context.appliance.till_link.sync_now()
    return see(PAGE)


@route("POST", f"{PAGE}/disconnect", Role.MANAGER, pool=offload.management)
def disconnect(context: RequestContext) -> Response:
    from edge.importing.links import connecting

    context.appliance.till_link.interrupt()
    return see(PAGE, connecting.disconnect(context.appliance.db, context.who))
