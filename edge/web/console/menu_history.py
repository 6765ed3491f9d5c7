"""Who changed what, undoing a change, and going back to an earlier menu."""

from typing import Annotated
from urllib.parse import parse_qs, urlsplit

from flask import Response, render_template
from msgspec import Meta, Struct

from edge.access.model import Role
from edge.core.errors import BadInput, NotFound, Outdated
from edge.db import changes
from edge.importing.menu import replacing
from edge.menu.editing import undo
from edge.menu.model.menu import Menu
from edge.menu.service import Editor
from edge.web.api.rules import CHANGES_A_PAGE
from edge.web.console.browser import see
from edge.web.console.messages import sentence
from edge.web.http import offload
from edge.web.http.routes import Older, RequestContext, Serial, route

_DETAILS_SHOWN = 6


class ChangesPage(Older, frozen=True):
    whole: bool = False  # only the one change, with all of its details


class OneChange(Struct):
    change: Serial | None = None  # by default the latest


class Undone(Struct):
    change: Serial
    first: Serial | None = None  # of several that one form made
    back: Annotated[str, Meta(pattern=r"^/console([/?][^\x00-\x1f]*)?\Z")] = "/console/changes"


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


@route("GET", "/console/changes/undo", Role.MANAGER, pool=offload.management)
def preview_undo(context: RequestContext, form: OneChange) -> Response | str:
    with context.appliance.db.read() as tx:
        if not (serial := form.change or changes.last_serial(tx)):
            return see("/console/changes")
        change, undoing, refusal = undo.logged(tx, serial), None, ""
        try:
            undoing = undo.plan(Editor(tx, context.who, context.appliance.clock.now()), serial)
        except BadInput as error:
            refusal = sentence(error)
    return render_template("console/undoing.html", change=change, undoing=undoing, refusal=refusal)


@route("POST", "/console/changes/undo", Role.MANAGER, pool=offload.management)
def undo_change(context: RequestContext, form: Undone) -> Response:
    def undo_all(editor: Editor) -> str:
        serials = range(form.change, min(form.first or form.change, form.change) - 1, -1)
        return " ".join(dict.fromkeys(undo.undo(editor, serial).what for serial in serials))

    before = context.config.menu
    what, made = context.edit(undo.tracked(undo_all))
    gone = _ids(before) - _ids(context.config.menu)
    is_gone = any(gone.intersection(ids) for ids in parse_qs(urlsplit(form.back).query).values())
    return see("/console/menu" if is_gone else form.back.removesuffix("?"), what, made)


def _ids(menu: Menu) -> set[str]:
    """Of all that has a page of its own."""
    return {*menu.items, *menu.groups, *(category.id for category in menu.categories)}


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
