"""The box's health, and the pages that do not fit a phone's bar."""

from flask import Response, render_template
from msgspec import Struct

from edge.access.model import Role
from edge.app import health
from edge.fleet.member.membership import share_sales
from edge.sales.sql import refused
from edge.system import authority
from edge.web.api.system import REFUSED_A_PAGE
from edge.web.console.browser import see
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route


class Sharing(Struct):
    on: bool = False


@route("GET", "/console/health", Role.MANAGER)
def show_health(context: RequestContext) -> str:
    uploads = context.appliance.read(refused.newest, None, REFUSED_A_PAGE)
    return render_template(
        "console/health.html",
        checks=health.checks(context.appliance),
        fingerprint=authority.fingerprint_in(context.appliance.db.folder),
        refused=uploads,
        is_in_fleet=context.appliance.fleet.membership is not None,
        waiting=context.appliance.fleet.waiting(),
    )


@route("POST", "/console/share", Role.MANAGER, pool=offload.management)
def share(context: RequestContext, form: Sharing) -> Response:
    context.edit(lambda editor: share_sales(editor, form.on))
    return see("/console/health", f"Sales {'go to head office' if form.on else 'stay here'}.")


@route("GET", "/console/more", Role.STAFF)
def more(context: RequestContext) -> str:
    """On a phone, the pages that do not fit into its bar."""
    return render_template("console/more.html")
