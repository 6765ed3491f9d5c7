"""The box's health, a backup of it, and the pages that do not fit a phone's bar."""

from contextlib import suppress

from flask import Response, render_template, send_file
from msgspec import Struct

from edge.access.model import Role
from edge.app import health as app_health
from edge.core.errors import TryAgain
from edge.db import changes, restaurant
from edge.fleet.member.membership import share_sales
from edge.runtime.snapshots import REQUEST_WAIT_S
from edge.sales.sql import refused
from edge.system import authority
from edge.system.backup import taking
from edge.web.api.system import REFUSED_A_PAGE
from edge.web.console.browser import see
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route


class Sharing(Struct):
    on: bool = False


@route("GET", "/console/health", Role.MANAGER)
def health(context: RequestContext) -> str:
    uploads = context.appliance.read(refused.newest, None, REFUSED_A_PAGE)
    return render_template(
        "console/health.html",
        checks=app_health.checks(context.appliance),
        fingerprint=authority.fingerprint_in(context.appliance.db.folder),
        refused=uploads,
        is_in_fleet=context.appliance.fleet.membership is not None,
        waiting=context.appliance.fleet.waiting(),
    )


@route("POST", "/console/share", Role.MANAGER, pool=offload.management)
def share(context: RequestContext, form: Sharing) -> Response:
    context.edit(lambda editor: share_sales(editor, form.on))
    return see("/console/health", f"Sales {'go to head office' if form.on else 'stay here'}.")


@route("POST", "/console/backup", Role.MANAGER, pool=offload.management)
def backup(context: RequestContext) -> Response:
    archive, config = taking.to_download(context.appliance.db.folder), context.config
    # A failing card is when a backup matters most.
    with suppress(TryAgain, OSError), context.appliance.db.write(REQUEST_WAIT_S) as tx:
        restaurant.set_backed_up_at(tx, now := config.clock.now())
        changes.log(tx, now, context.who, "Downloaded a backup.")
    name = f"maitre-{config.settings.to_local(config.clock.now()):%Y-%m-%d}.zip"
    return send_file(archive, "application/zip", as_attachment=True, download_name=name)


@route("GET", "/console/more", Role.STAFF)
def more(context: RequestContext) -> str:
    """On a phone, the pages that do not fit into its bar."""
    return render_template("console/more.html")
