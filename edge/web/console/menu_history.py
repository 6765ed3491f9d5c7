"""Who changed what, and going back to an earlier menu."""

from flask import Response, render_template
from msgspec import Struct

from edge.access.model import Role
from edge.core.errors import NotFound, Outdated
from edge.db import changes
from edge.importing.menu import replacing
from edge.web.api.rules import CHANGES_A_PAGE
from edge.web.console.browser import see
from edge.web.console.messages import sentence
from edge.web.http import offload
from edge.web.http.routes import Older, RequestContext, Serial, route

_DETAILS_SHOWN = 6


class ChangesPage(Older, frozen=True):
    whole: bool = False  # only the one change, with all of its details


class Earlier(Struct):
    to: Serial | None = None
    take_off: tuple[str, ...] = ()
    previewed: str = "nothing"


@route("GET", "/console/changes", Role.MANAGER)
def change_log(context: RequestContext, form: ChangesPage) -> str:
    found = context.appliance.read(changes.newest, form.before, 1 if form.whole else CHANGES_A_PAGE)
    return render_template(
        "console/changes.html",
        changes=found,
        has_more=len(found) == CHANGES_A_PAGE,
        most=None if form.whole else _DETAILS_SHOWN,
    )


@route("GET", "/console/menu/back", Role.MANAGER, pool=offload.management)
def preview(context: RequestContext, form: Earlier) -> str:
    return _page(context, form)


@route("POST", "/console/menu/back", Role.MANAGER, pool=offload.management)
def go_back(context: RequestContext, form: Earlier) -> Response | str:
    try:
        context.edit(
            lambda editor: replacing.go_back(editor, form.to, form.take_off, form.previewed)
        )
    except (Outdated, NotFound) as error:
        return _page(context, form, sentence(error))
    return see("/console/changes", "The earlier menu is back.")


def _page(context: RequestContext, form: Earlier, warning: str = "") -> str:
    with context.appliance.db.read() as tx:
        try:
            way = replacing.way_back(tx, form.to)
        except NotFound:
            way = None
    return render_template("console/going_back.html", way=way, warning=warning)
