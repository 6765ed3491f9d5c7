"""What drive-thru boards and tills call: suggestions, orders and the weather outside."""

from datetime import datetime, timedelta
from typing import Annotated, Generic

import gevent
from msgspec import Meta, Raw, Struct

from edge.access.model import Role
from edge.app.appliance import Appliance
from edge.core import limits
from edge.core.decoding import Id, StatedTime, Strict, doc
from edge.menu.model.allergens import excluded_by
from edge.sales.model.uploads import Celsius, Exclusions, OrderUpload, Weather
from edge.suggesting.service import Ask, Suggestion
from edge.weather import sql as weather_sql
from edge.weather.model import Reading, weather_word
from edge.web.api.tablets import Record, Results
from edge.web.http import metrics, offload
from edge.web.http.routes import ANY_ROLE, RequestContext, route

Basket = Annotated[tuple[Id, ...], Meta(max_length=limits.BASKET_ITEMS)]


class SuggestionRequest(Strict, frozen=True):
    """An order that is under way, and its circumstances."""

    order: Annotated[Id, doc("The order's number at the till. A tablet sends its session id.")]
    basket: Annotated[Basket, doc("Its items so far, by id, PLU or name, as they were added.")]
    exclude: Exclusions | None = None
    upgrades: Annotated[bool, doc("Whether an item may replace some in the basket.")] = False
    sent: Annotated[Basket, doc("The ids of those that it is too late to replace.")] = ()
    lane: Annotated[Id | None, doc("Accepted, but it changes nothing.")] = None
    at: Annotated[StatedTime | None, doc("When the order is made. Null means now.")] = None
    weather: Weather | None = None
    temperature_c: Celsius | None = None


class OrderBatch(Strict, Generic[Record], frozen=True):
    """Finished orders. A bad one is rejected alone."""

    orders: Annotated[list[Record], doc("The orders.", max_length=limits.BATCH_RECORDS)]
    sent_at: Annotated[StatedTime | None, doc("The device's clock at this attempt.")] = None


@route("POST", "/v1/suggestions", Role.BOARD, Role.TABLET)
def post_suggestions(context: RequestContext, body: SuggestionRequest) -> Suggestion:
    """Up to three items to offer next."""
    at = body.at.value if body.at else None
    tablet = context.device.id if context.device.role is Role.TABLET else None
    outside = Reading(body.weather, body.temperature_c)
    basket = context.appliance.till_items.matcher.ids(body.basket)
    excluded = excluded_by(body.exclude)
    ask = Ask(body.order, basket, at, outside, tablet, excluded, body.upgrades, body.sent)
    return warm(context).suggester.suggest(ask)


@route("POST", "/v1/orders", Role.BOARD, documented_body=OrderBatch[OrderUpload])
def post_orders(context: RequestContext, body: OrderBatch[Raw]) -> Results:
    """Store finished orders, exactly once, and clear their lanes."""
    take = context.appliance.take_orders
    results = take(context.device, body.orders, body.sent_at, offload.written)
    return Results(metrics.note_results("order", results))


def warm(context: RequestContext) -> Appliance:
    """Just after a start, a moment's wait is better than an answer from the fallbacks."""
    while context.appliance.is_worth_waiting_for:
        gevent.sleep(0.02)
    return context.appliance


class WeatherReport(Strict, frozen=True):
    """The weather outside."""

    weather: Weather | None = None
    temperature_c: Celsius | None = None
    valid_for_s: Annotated[int, doc("Seconds to keep it.", ge=1, le=24 * 3600)] = 3 * 3600


class CurrentWeather(Struct):
    """The last report. All its values are null once it has expired."""

    weather: Annotated[str | None, doc("One word, such as rain. Null if not reported.")]
    temperature_c: Annotated[float | None, doc("In degrees Celsius. Null if not reported.")]
    expires_at: Annotated[datetime | None, doc("When it expires. Null if there is none.")]


@route("PUT", "/v1/weather", Role.BOARD, Role.STAFF, pool=offload.management)
def put_weather(context: RequestContext, body: WeatherReport) -> CurrentWeather:
    """Replace the last report. It is for suggestions whose requests do not state it."""
    reading = Reading(weather_word(body.weather or "") or None, body.temperature_c)
    now, valid_for = context.appliance.clock.now(), timedelta(seconds=body.valid_for_s)
    with context.appliance.weather.change() as tx:
        weather_sql.set_current(tx, weather_sql.Current(reading, now, now + valid_for))
    return get_weather(context)


@route("GET", "/v1/weather", *ANY_ROLE)
def get_weather(context: RequestContext) -> CurrentWeather:
    """The report that is in force."""
    current = context.appliance.weather.current
    if current is None or current.at(context.appliance.clock.now()) == Reading():
        return CurrentWeather(None, None, None)
    return CurrentWeather(*current.reading, current.expires_at)
