"""Which station makes each category's dishes, and the list of printers."""

from flask import Response, render_template, request
from msgspec import Struct

from edge.access.model import Role
from edge.bills import routing
from edge.core.decoding import convert
from edge.menu.model.rules import CategoryEdit, Station
from edge.menu.service import Editor
from edge.web.console import forms, live
from edge.web.console.browser import see
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

_FIELD = "station."


class Routing(Struct):
    stations: dict[str, Station]  # by category id


@route("GET", "/console/stations", Role.MANAGER)
def stations(context: RequestContext) -> Response:
    printers = context.appliance.printing.printers

    def render(version: str) -> str:
        return render_template(
            "console/stations.html", version=version, printers=printers, routing=_routing(context)
        )

    return live.page(render, printers)


@route("POST", "/console/stations", Role.MANAGER, pool=offload.management)
def save_stations(context: RequestContext) -> Response:
    sent = {k.removeprefix(_FIELD): v for k, v in request.form.items() if k.startswith(_FIELD)}
    current = _routing(context)
    wanted = forms.merge(convert({"stations": sent}, Routing), current).settled().stations

    def save(editor: Editor) -> None:
        """A category that is left alone goes on following its role."""
        for id, station in current.stations.items():
            if wanted.get(id, station) is not station:
                editor.edit_category(id, CategoryEdit(station=wanted[id]))

    context.edit(save)
    return see("/console/stations", "Saved. Rounds that were sent already stay where they are.")


def _routing(context: RequestContext) -> Routing:
    config = context.config
    return Routing({c.id: routing.station_for(config, c) for c in config.menu.categories})
