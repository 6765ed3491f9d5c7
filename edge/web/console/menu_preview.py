"""The tablet's own page, at any day and hour. Nothing here writes, or counts as a device's call."""

from datetime import date, datetime
from typing import Annotated

from flask import Response, render_template, request
from msgspec import Meta, Struct

from edge.access.model import Role
from edge.core.errors import BadInput
from edge.menu.model.allergens import excluded_by
from edge.menu.model.availability import Availability
from edge.web.api.menu import Words, listing
from edge.web.api.tablets import ShownCategory, ShownSequence
from edge.web.http.answers import Tagged, answer_with
from edge.web.http.routes import RequestContext, route

FIRST_DAY, LAST_DAY = date(2000, 1, 1), date(2999, 12, 31)


class Moment(Struct):
    """On the restaurant's clock. What is left out is as it is now."""

    day: date | None = None
    time: Annotated[str, Meta(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]\Z")] | None = None
    exclude: Words = ""

    def local(self, context: RequestContext) -> datetime:
        now = context.config.settings.to_local(context.config.clock.now())
        if self.day and not FIRST_DAY <= self.day <= LAST_DAY:
            raise BadInput("far_day", "{day} is too far from today.", day=self.day)
        return datetime.fromisoformat(f"{self.day or now.date()} {self.time or f'{now:%H:%M}'}")

    def availability(self, context: RequestContext) -> Availability:
        config, excluded = context.config, excluded_by([self.exclude])
        if not (self.day or self.time):
            return config.availability(excluded=excluded)
        return config.cache.at(config.settings.to_utc(self.local(context)), excluded)


@route("GET", "/console/menu/preview", Role.MANAGER)
def preview(context: RequestContext, form: Moment) -> str:
    if not context.config.menu.items:
        return render_template("console/no_preview.html")
    days = FIRST_DAY, LAST_DAY
    return render_template("console/preview.html", moment=form.local(context), days=days)


@route("GET", "/console/menu/preview/menu.json", Role.MANAGER)
def menu(context: RequestContext, form: Moment) -> Response:
    return Response(*answer_with(listing(context, form.availability(context)), request))


@route("GET", "/console/menu/preview/sequence.json", Role.MANAGER)
def sequence(context: RequestContext, form: Moment) -> Response:
    """The owner's order, with the pins that hold then."""
    availability = form.availability(context)
    menu = availability.menu
    ranking = availability.pinned.applied(menu, menu.owners_ranking, availability.on_sale)
    items = [menu.listings[index].item for index in ranking.tolist()]
    shown = [
        ShownCategory(category.id, availability.to_show(category.id, items[span]))
        for category, span in zip(menu.categories, menu.spans, strict=True)
    ]
    tag = f"{menu.digest}-{availability.digest}-{hash(availability.pinned)}"
    return Response(*answer_with(Tagged(tag, lambda: ShownSequence(None, shown)), request))
