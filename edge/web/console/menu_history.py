"""Who changed what, and going back to an earlier menu."""

from typing import Annotated

from flask import Response, render_template
from msgspec import Meta, Struct

from edge.access.model import Role
from edge.core.errors import NotFound, Outdated
from edge.importing.menu import replacing
from edge.web.api.rules import CHANGES_A_PAGE, ChangesQuery
from edge.web.console.routes import Pages, RequestContext, see
from edge.web.http import offload

_DETAILS_SHOWN = 6

pages = Pages()


class Listing(ChangesQuery, frozen=True):
    whole: bool = False  # only the one change, with all of its details


class Earlier(Struct):
    to: Annotated[int, Meta(ge=1, le=2**53)] | None = None
    take_off: tuple[str, ...] = ()
    previewed: str = "nothing"


@pages.add("GET", "/console/changes", Role.MANAGER)
def changes(visit: RequestContext, form: Listing) -> str:
    found = visit.appliance.managing.latest_changes(
        form.before, 1 if form.whole else CHANGES_A_PAGE
    )
    return render_template(
        "console/changes.html",
        changes=found,
        has_more=len(found) == CHANGES_A_PAGE,
        most=None if form.whole else _DETAILS_SHOWN,
    )


@pages.add("GET", "/console/menu/back", Role.MANAGER, pool=offload.management)
def preview(visit: RequestContext, form: Earlier) -> str:
    return _page(visit, form)


@pages.add("POST", "/console/menu/back", Role.MANAGER, pool=offload.management)
def go_back(visit: RequestContext, form: Earlier) -> Response | str:
    try:
        visit.edit(lambda editor: replacing.go_back(editor, form.to, form.take_off, form.previewed))
    except (Outdated, NotFound) as error:
        return _page(visit, form, str(error))
    return see("/console/changes", "The earlier menu is back.")


def _page(visit: RequestContext, form: Earlier, warning: str = "") -> str:
    with visit.appliance.store.read() as db:
        try:
            way = replacing.way_back(db, form.to)
        except NotFound:
            way = None
    return render_template("console/going_back.html", way=way, warning=warning)
