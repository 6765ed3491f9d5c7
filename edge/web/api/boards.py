"""What drive-thru boards and tills call."""

import hashlib
from typing import Annotated, Generic

import gevent
import msgspec
from msgspec import Meta, Raw

from edge.access.model import Role
from edge.app.appliance import Appliance
from edge.core import limits
from edge.core.decoding import Id, StatedTime, Strict
from edge.menu.model.allergens import excluded_by
from edge.sales.model.uploads import Celsius, Exclusions, OrderUpload, Weather
from edge.suggesting.lanes import LaneView
from edge.suggesting.service import Ask, Suggestion
from edge.weather.model import Reading
from edge.web.api.tablets import Record, Results
from edge.web.http import metrics, offload
from edge.web.http.answers import Tagged
from edge.web.http.routes import RequestContext, route


class Car(Strict, frozen=True):
    """An order's id, and its items so far in the order of adding."""

    order: Id
    basket: Annotated[tuple[Id, ...], Meta(max_length=limits.BASKET_ITEMS)]
    exclude: Exclusions | None = None


class SuggestionRequest(Car, frozen=True):
    lane: Id | None = None
    at: StatedTime | None = None
    weather: Weather | None = None
    temperature_c: Celsius | None = None


class OrderBatch(Strict, Generic[Record], frozen=True):
    orders: Annotated[list[Record], Meta(max_length=limits.BATCH_RECORDS)]
    sent_at: StatedTime | None = None


@route("POST", "/v1/suggestions", Role.BOARD, Role.TABLET)
def post_suggestions(context: RequestContext, body: SuggestionRequest) -> Suggestion:
    """Three items to offer next."""
    at = body.at.value if body.at else None
    tablet = context.device.id if context.device.role is Role.TABLET else None
    outside = Reading(body.weather, body.temperature_c)
    ask = Ask(body.order, body.basket, at, outside, tablet, excluded_by(body.exclude))
    return _warm(context).suggester.suggest(ask)


@route("PUT", "/v1/lanes/<lane>", Role.BOARD)
def put_lane(context: RequestContext, lane: Id, body: Car) -> LaneView:
    """The till says what the car has ordered so far."""
    return _warm(context).lanes.fill(lane, body.order, body.basket, excluded_by(body.exclude))


@route("GET", "/v1/lanes/<lane>", Role.BOARD)
def get_lane(context: RequestContext, lane: Id) -> Tagged[LaneView]:
    """The lane's order, basket and suggestions: all that a board needs to poll."""
    view = _warm(context).lanes.view(lane)
    return Tagged(hashlib.sha256(msgspec.json.encode(view)).hexdigest()[:24], lambda: view)


@route("POST", "/v1/orders", Role.BOARD, documented_body=OrderBatch[OrderUpload])
def post_orders(context: RequestContext, body: OrderBatch[Raw]) -> Results:
    """Store finished orders, exactly once, and clear their lanes."""
    take = context.appliance.take_orders
    results = take(context.device, body.orders, body.sent_at, offload.written)
    return Results(metrics.note_results("order", results))


def _warm(context: RequestContext) -> Appliance:
    """Just after a start, a moment's wait is better than an answer from the fallbacks."""
    while context.appliance.is_worth_waiting_for:
        gevent.sleep(0.02)
    return context.appliance
