"""Saying which dish each of the till's products is."""

from flask import Response, render_template
from msgspec import Struct

from edge.access.model import Role
from edge.core.decoding import Id
from edge.core.errors import BadInput
from edge.lanes import managing
from edge.lanes.managing import State
from edge.lanes.model.lines import Code, Text, TillLine
from edge.web.console.browser import see
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

PAGE = "/console/till-items"
_AT_A_TIME = 20


class Entry(Struct):
    id: Id | None = None
    item: Id | None = None  # for a new one


class Answer(Struct):
    plu: Code = ""
    name: Text = ""
    item: Id | None = None
    no_dish: bool = False
    corrects: bool = False


@route("GET", PAGE, Role.MANAGER, pool=offload.management)
def show(context: RequestContext) -> str:
    entries = context.appliance.till_items.listed(_AT_A_TIME)
    waiting = [entry for entry in entries if entry.state is State.WAITING]
    known = [entry for entry in entries if entry.state is not State.WAITING]
    return render_template(
        "console/till_items.html",
        waiting=waiting[:_AT_A_TIME],
        later=len(waiting[_AT_A_TIME:]),
        known=sorted(known, key=lambda entry: (entry.label.name.casefold(), entry.label.plu)),
    )


@route("GET", f"{PAGE}/one", Role.MANAGER, pool=offload.management)
def show_one(context: RequestContext, form: Entry) -> str:
    """With no entry, it takes a PLU or a name that the till has yet to send."""
    entry = next((e for e in context.appliance.till_items.listed() if e.id == form.id), None)
    chosen = entry.item if entry else form.item
    return render_template("console/till_item.html", entry=entry, chosen=chosen)


@route("POST", PAGE, Role.MANAGER, pool=offload.management)
def answer(context: RequestContext, form: Answer) -> Response:
    if not (form.item or form.no_dish):
        raise BadInput("no_dish_for_till_item", "Choose a dish.")
    label, item = TillLine(plu=form.plu, name=form.name).label, None if form.no_dish else form.item
    return see(PAGE, context.edit(lambda e: managing.map_to(e, label, item, form.corrects)))


@route("POST", f"{PAGE}/forget", Role.MANAGER, pool=offload.management)
def forget(context: RequestContext, form: Entry) -> Response:
    return see(PAGE, context.edit(lambda editor: managing.forget(editor, form.id or "")))
