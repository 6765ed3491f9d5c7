"""The box's health, a backup of it, and the pages that do not fit a phone's bar."""

from contextlib import suppress

from flask import Response, render_template, send_file
from msgspec import Struct

from edge.access.model import Role
from edge.app import health as app_health
from edge.core.errors import TryAgain
from edge.fleet.member.membership import share_sales
from edge.system import authority
from edge.system.backup import taking
from edge.web.api.system import REFUSED_A_PAGE
from edge.web.console.routes import Pages, RequestContext, see
from edge.web.http import offload

pages = Pages()


class Sharing(Struct):
    on: bool = False


@pages.add("GET", "/console/health", Role.MANAGER)
def health(context: RequestContext) -> str:
    refused = context.appliance.managing.refused_uploads(None, REFUSED_A_PAGE)
    return render_template(
        "console/health.html",
        checks=app_health.checks(context.appliance),
        fingerprint=authority.fingerprint_in(context.appliance.db.folder),
        refused=refused,
        is_in_fleet=context.appliance.fleet.membership is not None,
        waiting=context.appliance.fleet.waiting(),
    )


@pages.add("POST", "/console/share", Role.MANAGER, pool=offload.management)
def share(context: RequestContext, form: Sharing) -> Response:
    context.edit(lambda editor: share_sales(editor, form.on))
    return see("/console/health", f"Sales {'go to head office' if form.on else 'stay here'}.")


@pages.add("POST", "/console/backup", Role.MANAGER, pool=offload.management)
def backup(context: RequestContext) -> Response:
    archive, setup = taking.to_download(context.appliance.db.folder), context.setup
    with suppress(TryAgain, OSError):  # a failing card is when a backup matters most
        context.appliance.managing.note_backup(context.login.name)
    name = f"maitre-{setup.settings.to_local(setup.clock.now()):%Y-%m-%d}.zip"
    return send_file(archive, "application/zip", as_attachment=True, download_name=name)


@pages.add("GET", "/console/more", Role.STAFF)
def more(context: RequestContext) -> str:
    """On a phone, the pages that do not fit into its bar."""
    return render_template("console/more.html")
