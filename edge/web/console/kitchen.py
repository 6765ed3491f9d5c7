"""The screen of the kitchen, of the bar, or of both."""

from functools import lru_cache
from typing import Annotated

from flask import Response, get_template_attribute, render_template
from markupsafe import Markup
from msgspec import Meta, Struct

from edge.access.model import Role
from edge.core.decoding import convert
from edge.kitchen.model.cards import Card
from edge.kitchen.screens import Tap
from edge.menu.model.rules import Station
from edge.web.console import live
from edge.web.console.browser import see
from edge.web.http import offload
from edge.web.http.routes import RequestContext, Serial, route

_MOST_CARDS = 600


class Which(Struct):
    station: Station | None = None


class Pressed(Struct):
    """One form holds every card, so a button's value names its card."""

    tap: Annotated[str, Meta(pattern=r"^\S+ \S+ \S+$")]
    station: Station | None = None


class Tapped(Struct):
    serial: Serial
    station: Station
    tap: Tap


@route("GET", "/console/kitchen", Role.STAFF, pool=offload.live)
def kitchen(context: RequestContext, form: Which) -> Response:
    appliance, station = context.appliance, form.station
    printers, unsaved = appliance.printing.printers, appliance.floor.unsaved_warnings

    def render(version: str) -> str:
        screen, now = appliance.screens.screen(station), appliance.clock.now()
        cards = [
            _rendered(card, max(int((now - card.asked_at).total_seconds()) // 60, 0), not station)
            for card in screen.waiting[:_MOST_CARDS]
        ]
        return render_template(
            "console/kitchen.html",
            version=version,
            station=station,
            cards=cards,
            waiting=len(screen.waiting),
            served=screen.served,
            printers=printers,
            unsaved_warnings=appliance.floor.unsaved_warnings,  # building may have found more
        )

    alerts = tuple(printer for printer in printers if printer.trouble)
    return live.page(render, appliance.screens.version, alerts, len(unsaved))


@route("POST", "/console/kitchen", Role.STAFF, pool=offload.service)
def tap_card(context: RequestContext, form: Pressed) -> Response:
    card = convert(dict(zip(Tapped.__struct_fields__, form.tap.split(" "), strict=True)), Tapped)
    context.appliance.screens.tap(context.who, card.serial, card.station, card.tap)
    return see("/console/kitchen" + (f"?station={form.station}" if form.station else ""))


@lru_cache(maxsize=2 * _MOST_CARDS)
def _rendered(card: Card, minutes: int, names_station: bool) -> Markup:
    """Most cards are as they were at the last poll."""
    macro = get_template_attribute("console/kitchen_card.html", "card")
    return Markup(macro(card, minutes, names_station))
