"""What a till says of a lane, and what its board polls."""

import hashlib
from typing import Annotated

import msgspec
from msgspec import Meta, structs

from edge.access.model import Role
from edge.core import limits
from edge.core.decoding import Id, Strict, doc
from edge.core.errors import BadInput
from edge.lanes.model.lines import Car, TillLine, require_named
from edge.lanes.service import FORGOTTEN_AFTER_S, LaneView
from edge.menu.model.allergens import excluded_by
from edge.sales.model.uploads import Exclusions
from edge.web.api.boards import Basket, warm
from edge.web.http.answers import Tagged
from edge.web.http.routes import RequestContext, route

Lane = Annotated[Id, doc("The lane's id, such as 1. The till and its board use the same.")]
TillLines = Annotated[tuple[TillLine, ...], Meta(max_length=limits.RECORD_LINES)]
Sum = Annotated[int, Meta(ge=0, le=limits.RECORD_REVENUE)]
Seconds = Annotated[int, Meta(ge=1, le=FORGOTTEN_AFTER_S)]


class LaneOrder(Strict, frozen=True):
    """The whole order so far, as `lines` or as a `basket`."""

    order: Annotated[Id, doc("The order's number at the till.")]
    basket: Annotated[Basket | None, doc("An id, PLU or name a portion. Null: see lines.")] = None
    lines: Annotated[TillLines | None, doc("The till's own lines. Null: see basket.")] = None
    tax: Annotated[Sum | None, doc("The till's, in minor units. Null: not stated.")] = None
    total: Annotated[Sum | None, doc("The till's, with tax. Null: not stated.")] = None
    exclude: Exclusions | None = None
    valid_for_s: Annotated[
        Seconds | None, doc("Seconds to keep it. Null: 180 with lines, 900 with a basket.")
    ] = None

    def car(self) -> Car:
        if (self.basket and self.lines) or (self.basket is None and self.lines is None):
            raise BadInput("basket_or_lines", "give either a basket or lines", field="basket")
        if self.lines is None or self.basket:
            car = Car.of_basket(self.order, self.basket or ())
        else:
            require_named(self.lines)
            car = Car(self.order, self.lines)
        excluded = excluded_by(self.exclude)
        return structs.replace(car, tax=self.tax, total=self.total, excluded=excluded)


class Showing(Strict, frozen=True):
    upgrades: Annotated[bool, doc("Whether the caller can show a meal or a larger size.")] = False


class Leaving(Strict, frozen=True):
    order: Annotated[Id | None, doc("Only if this order is there. Null: whichever is.")] = None


@route("PUT", "/v1/lanes/<lane>", Role.BOARD)
def put_lane(context: RequestContext, lane: Lane, query: Showing, body: LaneOrder) -> LaneView:
    """The till says what the car has ordered so far. The answer is what the lane then shows."""
    appliance = warm(context)
    currency, matcher = appliance.settings.currency, appliance.till_items.matcher
    car = appliance.till_units.converted(body.car(), context.device.id, currency, matcher)
    appliance.lanes.fill(lane, car, body.valid_for_s)
    return appliance.lanes.view(lane, query.upgrades, is_for_the_till=True)


@route("GET", "/v1/lanes/<lane>", Role.BOARD)
def get_lane(context: RequestContext, lane: Lane, query: Showing) -> Tagged[LaneView]:
    """The lane's order, lines, total and suggestions: all that a board needs to poll."""
    view = warm(context).lanes.view(lane, query.upgrades)
    return Tagged(hashlib.sha256(msgspec.json.encode(view)).hexdigest()[:24], lambda: view)


@route("DELETE", "/v1/lanes/<lane>", Role.BOARD)
def delete_lane(context: RequestContext, lane: Lane, query: Leaving) -> LaneView:
    """Empty the lane without finishing its order."""
    lanes = warm(context).lanes
    lanes.clear(lane, query.order)
    return lanes.view(lane)
